#ifndef TESTS_TABLE_REQUIRE_H
#define TESTS_TABLE_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>

/* Ends the process, from any thread. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            (void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);          \
            _Exit(1);                                                                              \
        }                                                                                          \
    } while (0)

#endif
