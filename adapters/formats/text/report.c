#include "text/report.h"

#include <stdarg.h>
#include <string.h>

static void make_printable(char *message)
{
    const char *end = message + strlen(message);
    for (char *at = message; at < end;) {
        int32_t code;
        const size_t size = hfi_first_character((text){at, (size_t)(end - at)}, &code);
        if (size == 0 || code < ' ' || (code >= 0x7f && code < 0xa0))
            *at++ = '?';
        else
            at += size;
    }
}

void hfi_record_error(reading *job, const char *format, ...)
{
    if (job->status != HF_OK)
        return;
    job->status = HF_INVALID;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(job->error.message, sizeof job->error.message, format, arguments);
    va_end(arguments);
    make_printable(job->error.message);
}

void hfi_note(const reading *job, const char *format, ...)
{
    if (!job->options.note)
        return;
    char note[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    make_printable(note);
    job->options.note(job->options.note_context, note);
}
