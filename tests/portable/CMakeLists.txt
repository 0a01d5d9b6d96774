# What the core's tests need and some systems lack.

add_library(portable_criterion STATIC runner.c)
target_include_directories(portable_criterion PUBLIC .)
holdfast_test_program(portable_runner unit SOURCES self_test.c LIBRARIES portable_criterion)
set_tests_properties(portable_runner PROPERTIES PASS_REGULAR_EXPRESSION "1 passed, 4 failed")
add_test(NAME portable_runner_fails COMMAND portable_runner)
set_tests_properties(portable_runner_fails PROPERTIES LABELS unit WILL_FAIL ON)

include(CheckFunctionExists)
set(CMAKE_REQUIRED_QUIET ON)
check_function_exists(makecontext HAVE_MAKECONTEXT)
add_library(portable_ucontext STATIC EXCLUDE_FROM_ALL ucontext.c)
