holdfast_unit_test(table_test SOURCES calls_test.c time_test.c any_test.c model_test.c shared_test.c
                   replay_test.c LIBRARIES holdfast::holdfast)
holdfast_stress_test(table_stress SOURCES stress.c LIBRARIES holdfast::holdfast)
holdfast_test_program(table_kill system SOURCES kill.c LIBRARIES holdfast::holdfast)
if(NOT HOLDFAST_POSIX)
  holdfast_test_program(table_time_namespaces system SOURCES time_namespaces.c
                        LIBRARIES holdfast::holdfast)
endif()

if(TARGET holdfast-first)
  add_test(NAME first_program COMMAND holdfast-first)
  set_tests_properties(first_program PROPERTIES LABELS stress PASS_REGULAR_EXPRESSION
    "^(buyer .: bought 14C\nbuyer .: HF_TAKEN|buyer .: HF_TAKEN\nbuyer .: bought 14C)\n$")
endif()
