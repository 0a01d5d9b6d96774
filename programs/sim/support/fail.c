#include "support/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void fail(int exit_status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("holdfast-sim: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    _Exit(exit_status); /* unlike exit, this does not flush half-written output */
}

void require_ok(hf_status status, const char *action)
{
    if (status != HF_OK)
        fail(EXIT_FAILURE, "cannot %s: %s", action, hf_status_name(status));
}

void *require_memory(void *memory)
{
    if (!memory)
        fail(EXIT_FAILURE, "out of memory");
    return memory;
}
