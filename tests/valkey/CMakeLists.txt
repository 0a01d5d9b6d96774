# The module on real servers, driven by Node's test runner and ioredis, and a fuzzer of its decoder.
if(NOT TARGET holdfast-valkey OR HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

find_program(NODE node)
find_program(REDIS_SERVER redis-server)
find_program(VALKEY_SERVER valkey-server)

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

# Each suite runs on each kind of server that is installed. With none, the Redis ones are skipped.
# Valkey has its allocator built in, and so cannot run under a sanitizer's.
set(flavours)
if(VALKEY_SERVER AND NOT HOLDFAST_SANITIZE)
  list(APPEND flavours valkey)
endif()
if(REDIS_SERVER OR NOT flavours)
  list(PREPEND flavours redis)
endif()

set(missing)
if(NOT NODE OR (redis IN_LIST flavours AND NOT REDIS_SERVER))
  set(missing "they need node, and redis-server or valkey-server")
  message(STATUS "Skipping the module's tests: ${missing}")
endif()

function(module_test flavour suite label)
  set(name ${flavour}_${suite})
  string(TOUPPER ${flavour}_SERVER server)
  if(missing)
    add_test(NAME ${name} COMMAND sh -c "echo 'Skipped: ${missing}' && exit 77")
  else()
    add_test(NAME ${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${suite}.test.js)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${environment};HOLDFAST_SERVER=${${server}}")
endfunction()

foreach(flavour IN LISTS flavours)
  foreach(suite commands audiences steps notices storage replication stopped full)
    module_test(${flavour} ${suite} system)
  endforeach()
  if(NOT HOLDFAST_SANITIZE)
    module_test(${flavour} backlog slow)
    module_test(${flavour} cluster slow)
  endif()
endforeach()

if(NOT HAVE_LIBFUZZER)
  return()
endif()

# The decoder needs no server, apart from the few calls that fuzz.c stands in for.
set(module ${PROJECT_SOURCE_DIR}/adapters/valkey)
file(GLOB decoder CONFIGURE_DEPENDS ${module}/host/*.c ${module}/value/*.c)
add_executable(module_fuzz fuzz.c ${decoder})
target_include_directories(module_fuzz PRIVATE ${module})
target_compile_options(module_fuzz PRIVATE -g1 ${FUZZER_FLAGS} -fno-sanitize-recover=all)
target_link_options(module_fuzz PRIVATE ${FUZZER_FLAGS})
target_link_libraries(module_fuzz PRIVATE holdfast::holdfast_static)
file(GLOB seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds/*)
list(JOIN seeds , seeds)
add_test(NAME fuzz_module COMMAND module_fuzz -seed=1 -runs=5000 -max_len=2048 -seed_inputs=${seeds})
set_tests_properties(fuzz_module PROPERTIES LABELS unit TIMEOUT 300)
