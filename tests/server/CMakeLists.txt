if(NOT TARGET holdfast-server)
  return()
endif()
find_program(NODE node)
if(NODE)
  execute_process(COMMAND ${NODE} -p process.versions.node OUTPUT_VARIABLE node_version
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(NOT node_version VERSION_GREATER_EQUAL 18)
  message(STATUS "Skipping the server's tests: they need Node.js 18")
  return()
endif()

add_library(server_faulty_disk MODULE faulty_disk.c)
target_link_libraries(server_faulty_disk PRIVATE ${CMAKE_DL_LIBS})

set(environment SERVER=$<TARGET_FILE:holdfast-server> FAULTY_DISK=$<TARGET_FILE:server_faulty_disk>
                REAL_VENUES_DIR=${HOLDFAST_REAL_VENUES})
function(server_test name label)
  add_test(NAME server_${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  set_tests_properties(server_${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${environment}")
endfunction()

foreach(name access api disk limits misread_maps payments restart webhook)
  server_test(${name} system)
endforeach()
server_test(crash stress)
server_test(page slow)
