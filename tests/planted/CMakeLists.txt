# Faults planted on purpose, to show that the checks which should catch them do.
add_test(NAME planted_includes_are_caught COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes_test.sh)
set_tests_properties(planted_includes_are_caught PROPERTIES LABELS system TIMEOUT 60)

# Faults that the sanitizers must turn into a failing exit, or their silence would prove nothing.
function(expect_report name label program report)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/must_fail.sh ${report}
           $<TARGET_FILE:${program}>)
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 60)
endfunction()

add_executable(leak EXCLUDE_FROM_ALL leak.c)
target_link_libraries(leak PRIVATE PkgConfig::CRITERION)
if(HOLDFAST_SANITIZE MATCHES address)
  set_target_properties(leak PROPERTIES EXCLUDE_FROM_ALL OFF)
  expect_report(planted_leak_is_caught unit leak "detected memory leaks")
endif()

add_executable(race EXCLUDE_FROM_ALL race.c)
target_link_libraries(race PRIVATE Threads::Threads)
if(HOLDFAST_SANITIZE MATCHES thread)
  set_target_properties(race PROPERTIES EXCLUDE_FROM_ALL OFF)
  expect_report(planted_race_is_caught stress race "data race")
endif()
