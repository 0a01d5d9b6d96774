# The module on real servers, driven by Node's test runner and ioredis.
find_program(NODE node)
find_program(REDIS_SERVER redis-server)
find_program(VALKEY_SERVER valkey-server)
if(NOT TARGET holdfast-valkey OR HOLDFAST_SANITIZE MATCHES thread)
  return()
elseif(NOT NODE OR NOT (REDIS_SERVER OR VALKEY_SERVER))
  message(STATUS "Skipping the module's tests: they need node, and redis-server or valkey-server")
  return()
endif()

set(environment HOLDFAST_MODULE=$<TARGET_FILE:holdfast-valkey>)
if(HOLDFAST_SANITIZE MATCHES address)
  # The server is not instrumented, so the sanitizer's runtime has to be loaded ahead of it.
  set(runtime libasan.so)
  if(CMAKE_C_COMPILER_ID MATCHES Clang)
    set(runtime libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  endif()
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${runtime}
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment HOLDFAST_PRELOAD=${runtime})
endif()

function(module_test server suite label)
  cmake_path(GET server FILENAME flavour)
  string(REPLACE -server _${suite} name ${flavour})
  add_test(NAME ${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${suite}.test.js)
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${environment};HOLDFAST_SERVER=${server}")
endfunction()

foreach(server IN ITEMS ${REDIS_SERVER} ${VALKEY_SERVER})
  # A server with its allocator built in cannot run under the sanitizer's.
  if(NOT server OR (HOLDFAST_SANITIZE AND NOT server STREQUAL REDIS_SERVER))
    continue()
  endif()
  foreach(suite commands notices storage replication)
    module_test(${server} ${suite} system)
  endforeach()
  if(NOT HOLDFAST_SANITIZE)
    module_test(${server} cluster slow)
  endif()
endforeach()
