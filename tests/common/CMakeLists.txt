holdfast_unit_test(common SOURCES cli_test.c hall_test.c numbers_test.c
                   LIBRARIES holdfast::holdfast)
