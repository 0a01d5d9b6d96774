holdfast_stress_test(bundle_stress SOURCES stress.c LIBRARIES holdfast)

if(NOT HOLDFAST_SANITIZE MATCHES thread)
  holdfast_test_program(bundle_races slow LIBRARIES holdfast_scheduled
    SOURCES race.c races_test.c verdict.c ../sale/hall.c ../sale/operation.c ../sale/script.c)
  target_compile_definitions(bundle_races PRIVATE CALL_LINES=8)
endif()
