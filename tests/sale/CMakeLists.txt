# The sale against a sequential model: on one thread, and under the deterministic scheduler.
if(HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

file(GLOB model CONFIGURE_DEPENDS model/*.c)
list(APPEND model hall.c operation.c)
holdfast_test_program(sale_model slow SOURCES ${model} generate.c model_test.c
                      LIBRARIES holdfast_static)

file(GLOB cases CONFIGURE_DEPENDS cases/*.c)
holdfast_test_program(sale_races slow LIBRARIES holdfast_scheduled
                      SOURCES ${model} ${cases} history.c race.c races_test.c script.c)
target_compile_definitions(sale_races PRIVATE CALL_LINES=8 HALL_SEATS=64)

# One program, run in parts so that the cores share them.
set_tests_properties(sale_races PROPERTIES ENVIRONMENT HOLDFAST_PART=private TIMEOUT 900 COST 40)
foreach(part overflow frozen weak made_up)
  add_test(NAME sale_races_${part} COMMAND sale_races)
  set_tests_properties(sale_races_${part} PROPERTIES ENVIRONMENT HOLDFAST_PART=${part}
                       LABELS "slow;scheduled" TIMEOUT 900 COST 20)
endforeach()
