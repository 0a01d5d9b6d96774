/* Numbers as bytes, the same on every machine: fixed ones take 8, least significant first, and
 * varints are LEB128. */
#ifndef STORE_BASE_BYTES_H
#define STORE_BASE_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    FIXED_BYTES = 8,
    MOST_VARINT_BYTES = 10,
};

/* The writers return the end of what they wrote. The caller has made room. */
static inline uint8_t *put_fixed(uint8_t *at, uint64_t value)
{
    value = htole64(value);
    memcpy(at, &value, FIXED_BYTES);
    return at + FIXED_BYTES;
}

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

/* With its terminator. */
static inline uint8_t *put_string(uint8_t *at, const char *text)
{
    return (uint8_t *)stpcpy((char *)at, text) + 1;
}

/* Bytes that are still to be read. Reading past the end gives zeros and sets `bad`. */
typedef struct scanner {
    const uint8_t *at, *end;
    bool bad;
} scanner;

static inline size_t scanner_left(const scanner *s)
{
    return (size_t)(s->end - s->at);
}

static inline uint64_t scan_fixed(scanner *s)
{
    uint64_t value;
    if (scanner_left(s) < FIXED_BYTES) {
        s->bad = true;
        return 0;
    }
    memcpy(&value, s->at, FIXED_BYTES);
    s->at += FIXED_BYTES;
    return le64toh(value);
}

static inline uint64_t scan_varint(scanner *s)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && s->at < s->end; shift += 7) {
        const uint8_t byte = *s->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    s->bad = true;
    return 0;
}

static inline uint32_t scan_varint32(scanner *s)
{
    const uint64_t value = scan_varint(s);
    s->bad |= value > UINT32_MAX;
    return (uint32_t)value;
}

static inline const char *scan_string(scanner *s)
{
    const uint8_t *start = s->at, *terminator = memchr(start, 0, scanner_left(s));
    if (!terminator) {
        s->bad = true;
        return "";
    }
    s->at = terminator + 1;
    return (const char *)start;
}

#endif
