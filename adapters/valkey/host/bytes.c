#include "host/bytes.h"

#include "host/server.h"

#include <endian.h>
#include <string.h>

enum {
    MAX_VARINT_BYTES = 10,
    MAX_DIGITS = 20,
};

void buffer_free(buffer *out)
{
    server.Free(out->data);
    *out = (buffer){0};
}

/* Grows the buffer if needed, and returns where the next `size` bytes go. */
static inline char *reserve(buffer *out, size_t size)
{
    if (out->capacity - out->size < size) {
        out->capacity = out->size + size + out->size / 2 + 256;
        out->data = server.Realloc(out->data, out->capacity);
    }
    return out->data + out->size;
}

void put_bytes(buffer *out, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    memcpy(reserve(out, size), bytes, size);
    out->size += size;
}

void put_text(buffer *out, const char *text)
{
    put_bytes(out, text, strlen(text));
}

void put_decimal(buffer *out, uint64_t value)
{
    char digits[MAX_DIGITS];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    put_bytes(out, digits + first, sizeof digits - first);
}

void put_long_varint(buffer *out, uint64_t value)
{
    char *next = reserve(out, MAX_VARINT_BYTES);
    for (; value >= 0x80; value >>= 7)
        *next++ = (char)(value | 0x80);
    *next++ = (char)value;
    out->size = (size_t)(next - out->data);
}

void put_fixed64(buffer *out, uint64_t value)
{
    const uint64_t stored = htole64(value);
    put_bytes(out, &stored, sizeof stored);
}

void put_string(buffer *out, const char *name)
{
    put_bytes(out, name, strlen(name) + 1);
}

void put_sized(buffer *out, const void *bytes, size_t size)
{
    put_varint(out, size);
    put_bytes(out, bytes, size);
}

void keep_on_one_line(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ')
            *text = ' ';
}

static uint64_t fail(reader *in)
{
    in->failed = true;
    in->left = 0;
    return 0;
}

static const char *take(reader *in, size_t size)
{
    const char *taken = in->next;
    in->next += size;
    in->left -= size;
    return taken;
}

uint64_t get_varint(reader *in, uint64_t most)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->left; shift += 7) {
        const uint8_t byte = (uint8_t)*take(in, 1);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value <= most ? value : fail(in);
    }
    return fail(in);
}

uint32_t get_u32(reader *in)
{
    return (uint32_t)get_varint(in, UINT32_MAX);
}

uint64_t get_fixed64(reader *in)
{
    uint64_t stored;
    if (in->left < sizeof stored)
        return fail(in);
    memcpy(&stored, take(in, sizeof stored), sizeof stored);
    return le64toh(stored);
}

const char *get_string(reader *in)
{
    const char *end = in->left ? memchr(in->next, 0, in->left) : NULL;
    if (end)
        return take(in, (size_t)(end - in->next) + 1);
    fail(in);
    return "";
}

const char *get_sized(reader *in, size_t *size)
{
    const uint64_t wanted = get_varint(in, UINT64_MAX);
    *size = (size_t)(wanted <= in->left ? wanted : fail(in));
    return take(in, *size);
}

uint32_t get_count(reader *in, uint32_t most)
{
    return (uint32_t)get_varint(in, most);
}

bool get_flag(reader *in)
{
    return get_varint(in, 1);
}
