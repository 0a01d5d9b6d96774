pkg_check_modules(CRITERION QUIET IMPORTED_TARGET criterion)
if(CRITERION_FOUND)
  set(criterion PkgConfig::CRITERION)
else()
  message(STATUS "Skipping all but the core's tests: Criterion is missing")
  set(criterion portable_criterion)
endif()

set(HOLDFAST_REAL_VENUES ${PROJECT_SOURCE_DIR}/../shared/venues CACHE PATH
    "A folder of real seat maps; tests that need them are skipped without it")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Full optimization would cost the tests more time to compile than it saves them in running.
set(TEST_OPTIMIZATION $<$<CONFIG:Release,RelWithDebInfo>:-O1>)

# Under a sanitizer the tests spend their time in the engine, so it alone is worth optimizing.
if(HOLDFAST_SANITIZE AND CMAKE_BUILD_TYPE STREQUAL None)
  target_compile_options(holdfast_objects PRIVATE -O1)
endif()

# Builds the programs of all tests but those labelled slow or scheduled.
add_custom_target(quick_tests)

function(holdfast_test_program name label)
  cmake_parse_arguments(PARSE_ARGV 2 TEST "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             REAL_VENUES_DIR="${HOLDFAST_REAL_VENUES}")
  if(HOLDFAST_SANITIZE)
    target_compile_definitions(${name} PRIVATE SANITIZED)
  endif()
  target_compile_options(${name} PRIVATE ${TEST_OPTIMIZATION} -Wall)
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} holdfast::common Threads::Threads)
  add_test(NAME ${name} COMMAND ${name})
  if(holdfast_scheduled IN_LIST TEST_LIBRARIES)
    list(APPEND label scheduled)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS "${label}" TIMEOUT 300 SKIP_RETURN_CODE 77)
  if(NOT label MATCHES "slow|scheduled")
    add_dependencies(quick_tests ${name})
  elseif(CMAKE_CROSSCOMPILING_EMULATOR)
    # Emulation is several times slower. Deferring this overrides a limit that the caller sets.
    cmake_language(EVAL CODE
                   "cmake_language(DEFER CALL set_tests_properties ${name} PROPERTIES TIMEOUT 3600)")
  endif()
endfunction()

# A Criterion suite: holdfast_unit_test(name SOURCES ... LIBRARIES ...). Criterion's runner does
# not start reliably under ThreadSanitizer, so that build leaves these out.
function(holdfast_unit_test name)
  if(NOT HOLDFAST_SANITIZE MATCHES thread)
    holdfast_test_program(${name} unit ${ARGN})
    target_link_libraries(${name} PRIVATE ${criterion})
  endif()
endfunction()

# A plain program that runs real threads, in every build.
function(holdfast_stress_test name)
  holdfast_test_program(${name} stress ${ARGN})
endfunction()

if(HOLDFAST_EVERY_PART AND CRITERION_FOUND)
  # A folder builds its fuzzer if HAVE_LIBFUZZER is set, with FUZZER_FLAGS.
  set(FUZZER_FLAGS -fsanitize=fuzzer,address,undefined)
  if(CMAKE_C_COMPILER_ID MATCHES Clang AND NOT HOLDFAST_SANITIZE MATCHES thread)
    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS ${FUZZER_FLAGS})
    check_c_source_compiles(
      "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }"
      HAVE_LIBFUZZER)
    unset(CMAKE_REQUIRED_FLAGS)
    if(NOT HAVE_LIBFUZZER)
      message(STATUS "Skipping the fuzzers: they need clang's libFuzzer")
    endif()
  else()
    set(HAVE_LIBFUZZER OFF)
  endif()
  holdfast_add_parts(.)
else()
  # The core's tests are the folders named after one of the engine's (sale, sale_calls), those of
  # its feed and its images, and the two that support them.
  file(GLOB parts RELATIVE ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/engine/*)
  if(NOT HOLDFAST_CATALOG_FOUND)
    list(REMOVE_ITEM parts catalog)
  endif()
  foreach(part IN LISTS parts ITEMS feed image portable schedule)
    holdfast_add_parts(. ${part} ${part}_*)
  endforeach()
endif()

if(TARGET holdfast_scheduled AND TARGET portable_ucontext AND NOT HAVE_MAKECONTEXT)
  target_link_libraries(holdfast_scheduled PRIVATE portable_ucontext)
endif()
