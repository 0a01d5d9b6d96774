#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

const char *hf_status_name(hf_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(HF_OK),         NAME(HF_TAKEN),        NAME(HF_SOLD_OUT),     NAME(HF_NO_RUN),
        NAME(HF_OVER_LIMIT), NAME(HF_GONE),         NAME(HF_ALREADY_SOLD), NAME(HF_NOT_SOLD),
        NAME(HF_CHANGED),    NAME(HF_KEY_CONFLICT), NAME(HF_BUSY),         NAME(HF_FULL),
        NAME(HF_NO_ROOM),    NAME(HF_NOT_FOUND),    NAME(HF_INVALID),      NAME(HF_CLOCK_RANGE),
        NAME(HF_CORRUPT),    NAME(HF_NO_MEMORY),    NAME(HF_RESTRICTED),   NAME(HF_BEHIND),
        NAME(HF_IO),
    };
#undef NAME
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "HF_UNKNOWN";
}

hf_status hfi_fail(hf_error *error, hf_status status, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return status;
}
