/* For plain test programs: an assertion for any thread and any build, and a scale for long loops.
 */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <stdio.h>
#include <stdlib.h>

/* Divides a long test's repetitions under a sanitizer, where each costs about ten times as much. */
#ifdef SANITIZED
#define FEWER 6
#else
#define FEWER 1
#endif

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : ((void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition),  \
                    abort()))

#endif
