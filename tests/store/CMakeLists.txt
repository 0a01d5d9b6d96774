if(NOT TARGET holdfast::store)
  return()
endif()

pkg_check_modules(STORE_TEST_SQLITE REQUIRED IMPORTED_TARGET sqlite3)
set(libraries holdfast::store PkgConfig::STORE_TEST_SQLITE)

holdfast_unit_test(store_test SOURCES sales_test.c time_test.c hook_test.c batches_test.c
                   files_test.c failing_disk_test.c format_test.c steps_test.c
                   support.c disk.c system_clock.c
                   LIBRARIES ${libraries})
foreach(name kills power_cuts threads)
  holdfast_stress_test(store_${name} SOURCES ${name}.c support.c disk.c LIBRARIES ${libraries})
endforeach()
target_sources(store_kills PRIVATE kill_steps.c)

add_test(NAME store_example COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example_test.sh
         $<TARGET_FILE:holdfast-durable>)
set_tests_properties(store_example PROPERTIES LABELS system)

if(TARGET holdfast-bench-store)
  add_test(NAME store_bench COMMAND holdfast-bench-store --folder ${CMAKE_CURRENT_BINARY_DIR}
           --repeats 1 --ms 10 --seats 10000)
  set_tests_properties(store_bench PROPERTIES LABELS slow)
endif()
