# The group and its feed. The sale's tests lend their halls, scripts and model.
set(replica replica.c replica_checks.c replica_steps.c ../sale/hall.c ../sale/operation.c)

holdfast_unit_test(feed_calls SOURCES entries.c members.c memory.c steps.c LIBRARIES holdfast)
holdfast_stress_test(feed_stress SOURCES ${replica} stress.c LIBRARIES holdfast)
target_compile_definitions(feed_stress PRIVATE CALL_LINES=2)

if(NOT HOLDFAST_SANITIZE MATCHES thread)
  file(GLOB model CONFIGURE_DEPENDS ../sale/model/*.c)
  holdfast_test_program(feed_model slow LIBRARIES holdfast
                        SOURCES ${replica} ../sale/generate.c ${model} model_test.c)
  holdfast_test_program(feed_races slow LIBRARIES holdfast_scheduled
                        SOURCES ${replica} ../sale/script.c account.c cases.c cases_steps.c race.c
                                races_test.c)
  target_compile_definitions(feed_races PRIVATE CALL_LINES=8)
  set_tests_properties(feed_races PROPERTIES TIMEOUT 900 COST 30)
endif()

if(TARGET holdfast-feed)
  add_test(NAME feed_example COMMAND holdfast-feed)
  set_tests_properties(feed_example PROPERTIES LABELS system TIMEOUT 60)
endif()
