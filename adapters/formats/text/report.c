#include "text/report.h"

#include "text/unicode.h"

#include <stdarg.h>
#include <string.h>

static void make_printable(char *message)
{
    const char *end = message + strlen(message);
    for (char *at = message; at < end;) {
        const size_t size = hfi_character_size(at, end);
        const unsigned char first = (unsigned char)*at;
        const bool control =
            first < ' ' || first == 0x7f || (first == 0xc2 && (unsigned char)at[1] < 0xa0);
        if (size == 0 || control)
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
