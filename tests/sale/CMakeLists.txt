# The sale against a sequential model: on one thread, and under the deterministic scheduler.
if(HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

set(model hall.c model.c model_count.c model_lines.c operation.c)
holdfast_test_program(sale_model slow SOURCES ${model} generate.c model_test.c
                      LIBRARIES holdfast_static)

holdfast_test_program(sale_races slow LIBRARIES holdfast_scheduled
                      SOURCES ${model} cases.c cases_buyers.c cases_leases.c cases_pools.c
                              history.c race.c races_test.c script.c)
target_compile_definitions(sale_races PRIVATE CALL_LINES=8)

# One program, run in parts so that the cores share them.
set_tests_properties(sale_races PROPERTIES ENVIRONMENT HOLDFAST_PART=private TIMEOUT 900 COST 40)
foreach(part overflow frozen weak made_up)
  add_test(NAME sale_races_${part} COMMAND sale_races)
  set_tests_properties(sale_races_${part} PROPERTIES ENVIRONMENT HOLDFAST_PART=${part}
                       LABELS "slow;scheduled" TIMEOUT 900 COST 20)
endforeach()
