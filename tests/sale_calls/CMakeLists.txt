holdfast_unit_test(sale_calls LIBRARIES holdfast
  SOURCES any_pool.c arguments.c clear_pool.c fast_path.c holds.c limits.c memory.c ranked.c
          replay.c restore.c seating.c small_sales.c)
holdfast_unit_test(sale_audit SOURCES audit.c LIBRARIES holdfast)
if(TARGET sale_audit)
  target_include_directories(sale_audit PRIVATE ${PROJECT_SOURCE_DIR}/engine)
endif()

# It loads the library itself, so it must not link it.
holdfast_stress_test(sale_late_load SOURCES late_load.c LIBRARIES ${CMAKE_DL_LIBS})
add_dependencies(sale_late_load holdfast)
target_include_directories(sale_late_load PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(sale_late_load PRIVATE LIBRARY_PATH="$<TARGET_FILE:holdfast>")
