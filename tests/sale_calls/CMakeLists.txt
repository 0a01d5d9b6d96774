holdfast_unit_test(sale_calls LIBRARIES holdfast
  SOURCES arguments.c holds.c limits.c memory.c restore.c seating.c)
holdfast_unit_test(sale_audit SOURCES audit.c LIBRARIES holdfast)
if(TARGET sale_audit)
  target_include_directories(sale_audit PRIVATE ${PROJECT_SOURCE_DIR}/engine)
endif()
holdfast_stress_test(sale_call_races SOURCES races.c LIBRARIES holdfast)
holdfast_stress_test(sale_stress SOURCES stress.c LIBRARIES holdfast)
