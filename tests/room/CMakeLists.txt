holdfast_unit_test(room_test SOURCES room_test.c model_test.c model.c LIBRARIES holdfast)
holdfast_stress_test(room_stress SOURCES stress.c LIBRARIES holdfast)
if(NOT HOLDFAST_SANITIZE MATCHES thread)
  holdfast_unit_test(room_audit SOURCES audit_test.c txn_test.c LIBRARIES holdfast_static)
  target_include_directories(room_audit PRIVATE ${PROJECT_SOURCE_DIR}/engine)
  holdfast_test_program(room_schedules unit SOURCES schedules.c model.c
                        LIBRARIES holdfast_scheduled)
  target_compile_definitions(room_schedules PRIVATE MODEL_MAX_VISITORS=4)
endif()
