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
foreach(mock faulty_disk slow_dns)
  add_library(server_${mock} MODULE ${mock}.c)
  target_link_libraries(server_${mock} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

set(environment SERVER=$<TARGET_FILE:holdfast-server> FAULTY_DISK=$<TARGET_FILE:server_faulty_disk>
                SLOW_DNS=$<TARGET_FILE:server_slow_dns> REAL_VENUES_DIR=${HOLDFAST_REAL_VENUES})
function(server_test name label)
  if(missing)
    add_test(NAME server_${name} COMMAND sh -c "echo 'Skipped: ${missing}' && exit 77")
  else()
    add_test(NAME server_${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
    set_tests_properties(server_${name} PROPERTIES ENVIRONMENT "${environment}")
  endif()
  set_tests_properties(server_${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

foreach(name access api browsers disk fuzz http limits me misread_maps payments restart settings
        webhook)
  server_test(${name} system)
endforeach()
foreach(name codes lookups operating proxy)
  server_test(${name} system)
endforeach()
server_test(crash stress)
server_test(page slow)

if(NOT TARGET holdfast-server OR NOT CMAKE_C_COMPILER_ID MATCHES Clang
   OR HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=fuzzer,address,undefined)
check_c_source_compiles(
  "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }" HAVE_LIBFUZZER)
if(NOT HAVE_LIBFUZZER)
  message(STATUS "Skipping the fuzzer of the server's parser: it needs clang's libFuzzer")
  return()
endif()

# Where llhttp is built from its sources, they are compiled again here, with coverage.
set(server ${PROJECT_SOURCE_DIR}/programs/server)
add_executable(server_parser_fuzz parser_fuzz.c ${server}/http/parser.c ${server}/base/support.c
               $<TARGET_PROPERTY:holdfast_llhttp,SOURCES>)
target_include_directories(server_parser_fuzz PRIVATE ${server})
target_compile_options(server_parser_fuzz PRIVATE -O1 -g ${CMAKE_REQUIRED_FLAGS}
                       -fno-sanitize-recover=all)
target_link_options(server_parser_fuzz PRIVATE ${CMAKE_REQUIRED_FLAGS})
target_link_libraries(server_parser_fuzz PRIVATE holdfast_llhttp holdfast::holdfast)
add_test(NAME server_parser_fuzz
         COMMAND server_parser_fuzz -seed=1 -runs=50000 -len_control=0 -max_len=512
                 -dict=${CMAKE_CURRENT_SOURCE_DIR}/parser_fuzz.dict)
set_tests_properties(server_parser_fuzz PROPERTIES LABELS unit TIMEOUT 300)
