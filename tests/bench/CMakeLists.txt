if(NOT TARGET holdfast-bench)
  return()
endif()

holdfast_unit_test(bench_test SOURCES rivals_test.c check_test.c statistics_test.c
                   LIBRARIES bench_objects)
holdfast_stress_test(bench_rivals_stress SOURCES rivals_stress.c LIBRARIES bench_objects)

function(bench_program_test name label)
  add_test(NAME bench_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh ${name}
           $<TARGET_FILE:holdfast-bench> ${PROJECT_SOURCE_DIR}/examples/venues/arena.csv)
  set_tests_properties(bench_${name} PROPERTIES LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

bench_program_test(bad_options system)
bench_program_test(report system)
bench_program_test(charts system)
bench_program_test(sweeps system)
bench_program_test(one_screen slow)
bench_program_test(unguarded system)
bench_program_test(hot_entry system)
bench_program_test(contention stress)
bench_program_test(every_workload slow)
