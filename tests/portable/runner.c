/* Runs every test that criterion/criterion.h has registered, and fails if any does. */
#include "criterion/criterion.h"

#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

/* A test that calls exit(0) part way through has not passed. */
enum {
    PASSED = 42
};

static portable_test *tests;
static bool has_failed;

void portable_register(portable_test *test)
{
    test->next = tests;
    tests = test;
}

void portable_fail(const char *file, int line, const char *condition, const char *format, ...)
{
    has_failed = true;
    (void)fprintf(stderr, "%s:%d: not so: %s. ", file, line, condition);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
}

static portable_test settings_of(const char *suite)
{
    for (const portable_test *entry = tests; entry; entry = entry->next)
        if (!entry->body && strcmp(entry->suite, suite) == 0)
            return *entry;
    return (portable_test){0};
}

static bool passes(const portable_test *test)
{
    const pid_t child = fork();
    if (child == 0) {
        const portable_test suite = settings_of(test->suite);
        void (*const steps[])(void) = {suite.init, test->init, test->body, test->fini, suite.fini};
        alarm(test->timeout ? test->timeout : suite.timeout);
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
            if (steps[i])
                steps[i]();
        exit(has_failed ? EXIT_FAILURE : PASSED);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == PASSED;
}

int main(void)
{
    unsigned passed = 0, failed = 0;
    for (const portable_test *test = tests; test; test = test->next) {
        if (!test->body)
            continue;
        if (passes(test)) {
            passed++;
        } else {
            failed++;
            (void)fprintf(stderr, "FAILED: %s/%s\n", test->suite, test->name);
        }
    }
    (void)fprintf(stderr, "%u passed, %u failed\n", passed, failed);
    return failed || !passed;
}
