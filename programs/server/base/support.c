#include "base/support.h"

#include <holdfast/clock.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *must(void *allocated)
{
    if (!allocated) {
        report("out of memory");
        abort();
    }
    return allocated;
}

void *must_allocate(size_t size)
{
    return must(malloc(size ? size : 1));
}

uint64_t monotonic_ms(void)
{
    return hf_clock_now_ms((hf_clock){0});
}

int64_t wall_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void report(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "holdfast-server: %s\n", line);
}

bool fail(hf_error *error, const char *format, ...)
{
    if (!failed(error)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool failed(const hf_error *error)
{
    return error->message[0] != '\0';
}
