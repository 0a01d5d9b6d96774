/* The part of Criterion's interface that the core's suites use, for systems that have no Criterion:
 * Debian builds it for neither musl nor a cross compiler. As there, each test runs in a process of
 * its own. A suite that needs more than this fails to compile, and the macro belongs here then. */
#ifndef TESTS_PORTABLE_CRITERION_H
#define TESTS_PORTABLE_CRITERION_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A test, or with no name and no body, the settings of a suite. */
typedef struct portable_test {
    const char *suite, *name;
    void (*body)(void);
    void (*init)(void);
    void (*fini)(void);
    unsigned timeout; /* seconds; 0: none */
    struct portable_test *next;
} portable_test;

void portable_register(portable_test *test);

/* Marks the running test as failed. */
void portable_fail(const char *file, int line, const char *condition, const char *format, ...);

#define PORTABLE_REGISTER(id, ...)                                                                 \
    __attribute__((constructor)) static void register_##id(void)                                   \
    {                                                                                              \
        static portable_test test = {__VA_ARGS__};                                                 \
        portable_register(&test);                                                                  \
    }

#define TestSuite(group, ...) PORTABLE_REGISTER(group, .suite = #group, __VA_ARGS__)

#define Test(group, title, ...)                                                                    \
    static void test_##group##_##title(void);                                                      \
    PORTABLE_REGISTER(group##_##title, .suite = #group, .name = #title,                            \
                      .body = test_##group##_##title, __VA_ARGS__)                                 \
    static void test_##group##_##title(void)

/* Each check may end with a printf format and its arguments. A failed expectation lets the test go
 * on, and a failed assertion ends it. */
#define PORTABLE_CHECK(condition, then, ...)                                                       \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            portable_fail(__FILE__, __LINE__, #condition, "" __VA_ARGS__);                         \
            (then);                                                                                \
        }                                                                                          \
    } while (0)

#define cr_assert(condition, ...) PORTABLE_CHECK(condition, _Exit(EXIT_FAILURE), __VA_ARGS__)
#define cr_assert_fail(...) cr_assert(false, __VA_ARGS__)
#define cr_assert_not(condition, ...) cr_assert(!(condition), __VA_ARGS__)
#define cr_assert_eq(a, b, ...) cr_assert((a) == (b), __VA_ARGS__)
#define cr_assert_neq(a, b, ...) cr_assert((a) != (b), __VA_ARGS__)
#define cr_assert_lt(a, b, ...) cr_assert((a) < (b), __VA_ARGS__)
#define cr_assert_leq(a, b, ...) cr_assert((a) <= (b), __VA_ARGS__)
#define cr_assert_gt(a, b, ...) cr_assert((a) > (b), __VA_ARGS__)
#define cr_assert_geq(a, b, ...) cr_assert((a) >= (b), __VA_ARGS__)
#define cr_assert_null(a, ...) cr_assert((a) == NULL, __VA_ARGS__)
#define cr_assert_not_null(a, ...) cr_assert((a) != NULL, __VA_ARGS__)
#define cr_assert_str_eq(a, b, ...) cr_assert(strcmp(a, b) == 0, __VA_ARGS__)

#define cr_expect(condition, ...) PORTABLE_CHECK(condition, (void)0, __VA_ARGS__)
#define cr_expect_not(condition, ...) cr_expect(!(condition), __VA_ARGS__)
#define cr_expect_eq(a, b, ...) cr_expect((a) == (b), __VA_ARGS__)
#define cr_expect_neq(a, b, ...) cr_expect((a) != (b), __VA_ARGS__)
#define cr_expect_lt(a, b, ...) cr_expect((a) < (b), __VA_ARGS__)
#define cr_expect_leq(a, b, ...) cr_expect((a) <= (b), __VA_ARGS__)
#define cr_expect_gt(a, b, ...) cr_expect((a) > (b), __VA_ARGS__)
#define cr_expect_geq(a, b, ...) cr_expect((a) >= (b), __VA_ARGS__)
#define cr_expect_str_eq(a, b, ...) cr_expect(strcmp(a, b) == 0, __VA_ARGS__)

#endif
