/* Slices of text, and the lines in them. */
#ifndef HOLDFAST_FORMATS_SLICE_H
#define HOLDFAST_FORMATS_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A slice of a longer text. No NUL follows it. */
typedef struct text {
    const char *at;
    size_t size;
} text;

/* The arguments of "%.*s" that quote the start of a text in a message. */
#define QUOTED(slice) (int)((slice).size < 40 ? (slice).size : 40), (slice).at

static inline text text_of(const char *string)
{
    return (text){string, strlen(string)};
}

static inline bool is_ascii(char c)
{
    return (unsigned char)c < 0x80;
}

/* Any byte of a character beyond ASCII counts as a letter. */
static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || !is_ascii(c);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline text text_after(text whole, size_t skipped)
{
    return (text){whole.at + skipped, whole.size - skipped};
}

#define LITERAL(string)                                                                            \
    {                                                                                              \
        string, sizeof(string) - 1                                                                 \
    }

static inline bool starts_with(text whole, text start)
{
    return whole.size >= start.size && memcmp(whole.at, start.at, start.size) == 0;
}

/* Takes the first line off `rest`, without its LF, CRLF or CR. */
text hfi_take_line(text *rest);

/* Counts the line breaks in a text. CRLF is one. */
uint32_t hfi_count_line_ends(text lines);

#endif
