# The sale against a sequential model: on one thread, and under the deterministic scheduler.
if(HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

set(model call.c hall.c model.c model_count.c model_lines.c)
holdfast_test_program(sale_model slow SOURCES ${model} generate.c model_test.c
                      LIBRARIES holdfast_static)

holdfast_test_program(sale_races slow LIBRARIES holdfast_scheduled
                      SOURCES ${model} cases.c history.c race.c races_test.c script.c)
target_compile_definitions(sale_races PRIVATE CALL_LINES=8)
set_tests_properties(sale_races PROPERTIES TIMEOUT 900 COST 60)
