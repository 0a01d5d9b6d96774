pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
if(NOT CRITERION_FOUND)
  message(STATUS "Skipping the tests: Criterion is missing")
  return()
endif()

set(HOLDFAST_REAL_VENUES ${PROJECT_SOURCE_DIR}/../shared/venues CACHE PATH
    "A folder of real seat maps; tests that need them are skipped without it")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

function(holdfast_test_program name label)
  cmake_parse_arguments(PARSE_ARGV 2 TEST "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             REAL_VENUES_DIR="${HOLDFAST_REAL_VENUES}")
  target_compile_options(${name} PRIVATE -O1 -Wall)
  target_link_libraries(${name} PRIVATE ${TEST_LIBRARIES} holdfast::common Threads::Threads)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

# A Criterion suite: holdfast_unit_test(name SOURCES ... LIBRARIES ...). Criterion's runner does
# not start reliably under ThreadSanitizer, so that build leaves these out.
function(holdfast_unit_test name)
  if(NOT HOLDFAST_SANITIZE MATCHES thread)
    holdfast_test_program(${name} unit ${ARGN})
    target_link_libraries(${name} PRIVATE PkgConfig::CRITERION)
  endif()
endfunction()

# A plain program that runs real threads, in every build.
function(holdfast_stress_test name)
  holdfast_test_program(${name} stress ${ARGN})
endfunction()

holdfast_add_parts(.)
