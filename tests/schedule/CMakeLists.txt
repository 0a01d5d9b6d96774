# The engine's own sources under the deterministic scheduler (schedule.h). ThreadSanitizer has
# nothing to find on one thread, and cannot follow the changes of stack.
if(HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

file(GLOB_RECURSE engine CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/engine/*.c)
list(FILTER engine EXCLUDE REGEX /engine/catalog/)
add_library(holdfast_scheduled STATIC ${engine} explore.c fiber.c run.c weak_memory.c)
target_compile_definitions(holdfast_scheduled PUBLIC HOLDFAST_SCHEDULED)
target_include_directories(holdfast_scheduled PUBLIC ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(holdfast_scheduled PRIVATE ${TEST_OPTIMIZATION} -g1 -Wall -U_FORTIFY_SOURCE)
# Fixed addresses let addr2line read a replay.
target_link_options(holdfast_scheduled INTERFACE -no-pie)

holdfast_test_program(schedule_self unit SOURCES self_test.c LIBRARIES holdfast_scheduled)
holdfast_test_program(weak_races unit SOURCES weak_races.c LIBRARIES holdfast_scheduled)
holdfast_test_program(table_races slow SOURCES table_races.c LIBRARIES holdfast_scheduled)
