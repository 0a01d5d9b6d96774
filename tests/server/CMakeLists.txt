find_program(NODE node)
if(NODE)
  execute_process(COMMAND ${NODE} -p process.versions.node OUTPUT_VARIABLE node_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

if(NOT node_version VERSION_GREATER_EQUAL 18)
  set(missing "Node.js 18 is missing")
elseif(NOT TARGET holdfast-server)
  set(missing "holdfast-server is not built")
endif()
if(missing)
  message(STATUS "Skipping the server's tests: ${missing}")
endif()

# Mocks that the tests preload into the server.
foreach(mock faulty_disk shifted_clock slow_dns)
  add_library(server_${mock} MODULE mocks/${mock}.c)
  target_link_libraries(server_${mock} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

set(environment SERVER=$<TARGET_FILE:holdfast-server> FAULTY_DISK=$<TARGET_FILE:server_faulty_disk>
                SHIFTED_CLOCK=$<TARGET_FILE:server_shifted_clock>
                SLOW_DNS=$<TARGET_FILE:server_slow_dns> REAL_VENUES_DIR=${HOLDFAST_REAL_VENUES})
function(server_test path label)
  get_filename_component(name ${path} NAME)
  if(missing)
    add_test(NAME server_${name} COMMAND sh -c "echo 'Skipped: ${missing}' && exit 77")
  else()
    add_test(NAME server_${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${path}.test.js)
    set_tests_properties(server_${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
  set_tests_properties(server_${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

foreach(path
        box_office/bundles box_office/channels box_office/codes box_office/lookups box_office/moves
        box_office/stock box_office/waiting
        http/fuzz http/http http/limits http/proxy
        operating/feed operating/operating operating/webhook
        selling/access selling/api selling/browsers selling/me selling/payments selling/provider
        selling/settings
        storage/changes storage/damage storage/disk storage/misread_maps storage/restart
        storage/versions)
  server_test(${path} system)
endforeach()
server_test(storage/crash stress)
server_test(page slow)
# It is many tests in one process, because they share a browser.
set_tests_properties(server_page PROPERTIES TIMEOUT 900)

if(NOT TARGET holdfast-server OR NOT HAVE_LIBFUZZER)
  return()
endif()

# Where llhttp is built from its sources, they are compiled again here, with coverage.
set(server ${PROJECT_SOURCE_DIR}/programs/server)
add_executable(server_parser_fuzz http/parser_fuzz.c ${server}/http/parser.c
               ${server}/base/support.c $<TARGET_PROPERTY:holdfast_llhttp,SOURCES>)
target_include_directories(server_parser_fuzz PRIVATE ${server})
target_compile_options(server_parser_fuzz PRIVATE -g1 ${FUZZER_FLAGS}
                       -fno-sanitize-recover=all)
target_link_options(server_parser_fuzz PRIVATE ${FUZZER_FLAGS})
target_link_libraries(server_parser_fuzz PRIVATE holdfast_llhttp holdfast::holdfast)
add_test(NAME server_parser_fuzz
         COMMAND server_parser_fuzz -seed=1 -runs=50000 -len_control=0 -max_len=512
                 -dict=${CMAKE_CURRENT_SOURCE_DIR}/http/parser_fuzz.dict)
set_tests_properties(server_parser_fuzz PROPERTIES LABELS unit TIMEOUT 300)
