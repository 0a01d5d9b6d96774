/* From a file's bytes to UTF-8, and slices of that. */
#ifndef HOLDFAST_FORMATS_TEXT_H
#define HOLDFAST_FORMATS_TEXT_H

#include "report.h"

/* Not terminated. */
typedef struct text {
    const char *at;
    size_t size;
} text;

/* The arguments of "%.*s" that quote the start of a text in a message. */
#define QUOTED(slice) (int)((slice).size < 40 ? (slice).size : 40), (slice).at

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline text text_after(text whole, size_t skipped)
{
    return (text){whole.at + skipped, whole.size - skipped};
}

/* Gives valid UTF-8 without NULs or a byte-order mark. The caller frees *storage. */
bool hfi_decode(reading *job, text bytes, text *decoded, char **storage);

/* The bytes of the UTF-8 character at `at`; 0 if there is none. */
size_t hfi_character_size(const char *at, const char *end);

/* Without padding, visible or not. */
text hfi_trim(text padded);

/* Takes the first line off `rest`, without its LF, CRLF or CR. */
text hfi_take_line(text *rest);

/* The line ends in a text. */
uint32_t hfi_count_line_ends(text lines);

#endif
