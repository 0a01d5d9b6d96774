#include "text/unicode.h"

#include <utf8proc.h>

enum {
    NEXT_LINE = 0x85,
    NO_BREAK_SPACE = 0xa0,
    FIRST_ACCENT = 0x300,
    LAST_ACCENT = 0x36f,
    ZERO_WIDTH_SPACE = 0x200b,
    NARROW_NO_BREAK_SPACE = 0x202f,
    IDEOGRAPHIC_SPACE = 0x3000,
    BYTE_ORDER_MARK = 0xfeff,
};

size_t hfi_first_character(text from, int32_t *code)
{
    const utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)from.at, (utf8proc_ssize_t)from.size, code);
    return size > 0 ? (size_t)size : 0;
}

static bool is_ascii_space(int32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r');
}

static bool is_white_space(int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    return is_ascii_space(code) || code == NEXT_LINE || category == UTF8PROC_CATEGORY_ZS ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

/* The size of the first character if it is padding; otherwise 0. */
static size_t padding_size(text from, padding kind)
{
    if (is_ascii(from.at[0]))
        return is_ascii_space(from.at[0]);
    int32_t code;
    const size_t size = hfi_first_character(from, &code);
    if (size == 0 || code == ZERO_WIDTH_SPACE || code == BYTE_ORDER_MARK)
        return size;
    if (kind == PADDING_UNICODE)
        return is_white_space(code) ? size : 0;
    return code == NO_BREAK_SPACE || code == NARROW_NO_BREAK_SPACE || code == IDEOGRAPHIC_SPACE
               ? size
               : 0;
}

static text last_character(text whole)
{
    size_t start = whole.size - 1;
    while (start && (whole.at[start] & 0xc0) == 0x80)
        start--;
    return text_after(whole, start);
}

text hfi_trim(text padded, padding kind)
{
    for (size_t size; padded.size && (size = padding_size(padded, kind)) != 0;)
        padded = text_after(padded, size);
    while (padded.size) {
        const text last = last_character(padded);
        if (padding_size(last, kind) != last.size)
            break;
        padded.size -= last.size;
    }
    return padded;
}

/* All of Unicode's punctuation, and the symbols of ASCII, such as + and ~. */
static bool is_punctuation(int32_t code)
{
    const utf8proc_category_t category = utf8proc_category(code);
    const utf8proc_category_t last = code < 0x80 ? UTF8PROC_CATEGORY_SO : UTF8PROC_CATEGORY_PO;
    return category >= UTF8PROC_CATEGORY_PC && category <= last;
}

static bool is_left_out(int32_t code, name_form form)
{
    if (form < FORM_FOLDED)
        return false;
    return is_white_space(code) || (code >= FIRST_ACCENT && code <= LAST_ACCENT) ||
           (form == FORM_LETTERS && is_punctuation(code));
}

static bool is_all_ascii(text name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!is_ascii(name.at[i]))
            return false;
    return true;
}

text hfi_name_in_form(text name, name_form form, form_buffer *buffer)
{
    if (form < FORM_FOLDED && is_all_ascii(name))
        return name;
    const utf8proc_option_t options =
        UTF8PROC_COMPOSE | (form >= FORM_AS_PRINTED ? UTF8PROC_IGNORE : 0) |
        (form >= FORM_FOLDED ? UTF8PROC_COMPAT | UTF8PROC_CASEFOLD : 0);
    /* utf8proc_reencode needs one item more, for its terminator. */
    const utf8proc_ssize_t capacity = sizeof buffer->codes / sizeof *buffer->codes - 1;
    const utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)name.at, (utf8proc_ssize_t)name.size,
                           buffer->codes, capacity, options);
    if (count < 0 || count > capacity)
        return name;
    utf8proc_ssize_t kept = 0;
    for (utf8proc_ssize_t i = 0; i < count; i++) {
        const int32_t code = buffer->codes[i];
        const bool space =
            form == FORM_AS_PRINTED && utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
        if (!is_left_out(code, form))
            buffer->codes[kept++] = space ? ' ' : code;
    }
    const utf8proc_ssize_t size = utf8proc_reencode(buffer->codes, kept, UTF8PROC_COMPOSE);
    return size < 0 ? name : (text){(const char *)buffer->codes, (size_t)size};
}
