#include "text/unicode.h"

size_t hfi_character_size(const char *at, const char *end)
{
    const unsigned char first = (unsigned char)*at;
    if (first < 0x80)
        return 1;
    const size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (first < 0xc2 || first > 0xf4 || (size_t)(end - at) < size)
        return 0;
    uint32_t code = first & 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
    return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : size;
}

/* The bytes of padding at one end of a text. */
static size_t padding_size(text padded, bool at_end)
{
    /* No-break, narrow, zero-width and ideographic spaces, and the mark of a file joined on. */
    static const text wide[] = {LITERAL("\u00a0"), LITERAL("\u202f"), LITERAL("\u200b"),
                                LITERAL("\u3000"), LITERAL("\ufeff")};
    if (padded.size == 0)
        return 0;
    const unsigned char c = (unsigned char)padded.at[at_end ? padded.size - 1 : 0];
    if (c < 0x80)
        return c == ' ' || (c >= '\t' && c <= '\r');
    for (size_t i = 0; i < sizeof wide / sizeof *wide; i++)
        if (padded.size >= wide[i].size &&
            starts_with(text_after(padded, at_end ? padded.size - wide[i].size : 0), wide[i]))
            return wide[i].size;
    return 0;
}

text hfi_trim(text padded)
{
    for (size_t size; (size = padding_size(padded, false)) != 0;)
        padded = text_after(padded, size);
    for (size_t size; (size = padding_size(padded, true)) != 0;)
        padded.size -= size;
    return padded;
}
