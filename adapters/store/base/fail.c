#include "base/fail.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hfi_store_explain(hf_error *error, const char *format, ...)
{
    if (!error)
        return;
    hf_error made = {{0}};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    *error = made;
}

void hfi_store_explain_errno(hf_error *error, const char *action, const char *path)
{
    enum {
        MOST_SHOWN = 150 /* of a long path, so that the cause still fits */
    };
    const char *cause = strerror(errno);
    const size_t length = strlen(path), cut = length > MOST_SHOWN ? length - MOST_SHOWN : 0;
    hfi_store_explain(error, "cannot %s %s%s: %s", action, cut ? "..." : "", path + cut, cause);
}
