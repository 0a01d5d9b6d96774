#include "text/decode.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static uint32_t line_of(const char *start, const char *at)
{
    return 1 + hfi_count_line_ends((text){start, (size_t)(at - start)});
}

static bool convert(reading *job, const char *encoding, text *content, char **storage)
{
    /* No byte of the encodings that we convert becomes more than three bytes of UTF-8. */
    size_t capacity = content->size * 3;
    *storage = malloc(capacity + 1);
    if (!*storage)
        return out_of_memory(job);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return REFUSE(job, "this system cannot decode %s; save the file as UTF-8", encoding);
    char *in = (char *)content->at, *out = *storage;
    const size_t result = iconv(converter, &in, &content->size, &out, &capacity);
    iconv_close(converter);
    if (result == (size_t)-1)
        return REFUSE(job, "line %u: this is not text in %s; save the file as UTF-8",
                      line_of(*storage, out), encoding);
    *content = (text){*storage, (size_t)(out - *storage)};
    hfi_note(job, "decoded as %s", encoding);
    return true;
}

/* Removes a byte-order mark and returns the encoding that it stands for; NULL if there is none. */
static const char *take_byte_order_mark(text *content)
{
    static const struct {
        text mark;
        const char *encoding;
    } marks[] = {
        {LITERAL("\xef\xbb\xbf"), "UTF-8"},    {LITERAL("\xff\xfe\0\0"), "UTF-32LE"},
        {LITERAL("\0\0\xfe\xff"), "UTF-32BE"}, {LITERAL("\xff\xfe"), "UTF-16LE"},
        {LITERAL("\xfe\xff"), "UTF-16BE"},
    };
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        if (starts_with(*content, marks[i].mark)) {
            *content = text_after(*content, marks[i].mark.size);
            return marks[i].encoding;
        }
    }
    return NULL;
}

/* Recognises UTF-16 without a byte-order mark: its separators and digits have a zero in every other
 * byte. NULL for anything else. */
static const char *unmarked_utf16(text content)
{
    const size_t sample = content.size < 4096 ? content.size : 4096;
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < sample; i++)
        zeros[i % 2] += content.at[i] == 0;
    if (zeros[1] > sample / 8 + zeros[0] * 4)
        return "UTF-16LE";
    return zeros[0] > sample / 8 + zeros[1] * 4 ? "UTF-16BE" : NULL;
}

/* Accepts valid UTF-8, and converts other bytes from Windows-1252. Text in that encoding seldom
 * contains a valid multi-byte character, so a file with at least as many of those as bad bytes is
 * refused as damaged UTF-8. So is one that was `marked` as UTF-8 by a byte-order mark. */
static bool decode_bytes(reading *job, bool marked, text *content, char **storage)
{
    const char *end = content->at + content->size, *first_bad = NULL;
    size_t good = 0, bad = 0;
    for (const char *at = content->at; at < end;) {
        int32_t code;
        const size_t size =
            is_ascii(*at) ? 1 : hfi_first_character((text){at, (size_t)(end - at)}, &code);
        good += size > 1;
        if (size == 0 && bad++ == 0)
            first_bad = at;
        at += size ? size : 1;
    }
    if (!bad)
        return true;
    if (marked || good >= bad)
        return REFUSE(job, "line %u: not valid UTF-8, unlike the rest of the file",
                      line_of(content->at, first_bad));
    return convert(job, "Windows-1252", content, storage);
}

static bool refuse_binary(reading *job, text content)
{
    const char *zero = memchr(content.at, 0, content.size);
    return !zero || REFUSE(job, "line %u has a NUL byte: this is not a text file",
                           line_of(content.at, zero));
}

bool hfi_decode(reading *job, text bytes, text *decoded, char **storage)
{
    *storage = NULL;
    *decoded = bytes;
    if (starts_with(bytes, (text)LITERAL("PK\3\4")) ||
        starts_with(bytes, (text)LITERAL("\xd0\xcf\x11\xe0")))
        return REFUSE(job, "this is a workbook or an archive; save the sheet as CSV");
    if (starts_with(bytes, (text)LITERAL("\x1f\x8b")))
        return REFUSE(job, "this file is compressed with gzip; unpack it first");
    const char *encoding = take_byte_order_mark(decoded);
    if (!encoding)
        encoding = unmarked_utf16(*decoded);
    if (encoding && strcmp(encoding, "UTF-8") != 0) {
        if (!convert(job, encoding, decoded, storage) || !refuse_binary(job, *decoded))
            return false;
    } else if (!refuse_binary(job, *decoded) ||
               !decode_bytes(job, encoding != NULL, decoded, storage)) {
        return false;
    }
    /* DOS ends a file with Ctrl-Z. */
    if (decoded->size && decoded->at[decoded->size - 1] == '\x1a')
        decoded->size--;
    return true;
}
