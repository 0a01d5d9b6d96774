holdfast_unit_test(notices_sender SOURCES sender_test.c LIBRARIES holdfast_sender)
holdfast_stress_test(notices_race SOURCES race_test.c LIBRARIES holdfast_notices_scenario)

add_test(NAME notices_example COMMAND holdfast-notices)
set_tests_properties(notices_example PROPERTIES LABELS system TIMEOUT 60)
