/* Writing and reading little-endian numbers and terminated names. */
#ifndef HOLDFAST_SALE_IMAGE_BYTES_H
#define HOLDFAST_SALE_IMAGE_BYTES_H

#include "base/atomics.h"

#include <holdfast/venue.h>

#include <string.h>

/* `width` is a constant of at most 8, so each of these two compiles to a move or two. */
ALWAYS_INLINE uint64_t number_at(const uint8_t *at, size_t width)
{
    uint64_t value = 0;
    memcpy(&value, at, width);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

ALWAYS_INLINE void number_set(uint8_t *at, size_t width, uint64_t value)
{
    value = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
    memcpy(at, &value, width);
}

/* ---- writing ---- */

/* What does not fit is only counted, so a zeroed writer measures. */
typedef struct writer {
    uint8_t *bytes;
    uint64_t room, used;
} writer;

/* The place for the next `size` bytes, or NULL. */
ALWAYS_INLINE uint8_t *reserve(writer *to, uint64_t size)
{
    to->used += size;
    return to->bytes && to->used <= to->room ? to->bytes + (to->used - size) : NULL;
}

ALWAYS_INLINE void put(writer *to, size_t width, uint64_t value)
{
    uint8_t *at = reserve(to, width);
    if (at)
        number_set(at, width, value);
}

static inline void put_bytes(writer *to, const void *bytes, size_t size)
{
    uint8_t *at = reserve(to, size);
    if (at)
        memcpy(at, bytes, size);
}

static inline void put_name(writer *to, const char *name)
{
    put_bytes(to, name, strlen(name) + 1);
}

static inline void put_float(writer *to, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put(to, sizeof bits, bits);
}

/* ---- reading ---- */

/* Reading past the end gives zeros and sets `failed`, so one check can follow many reads. */
typedef struct reader {
    const uint8_t *at, *end;
    bool failed;
} reader;

static inline size_t bytes_left(const reader *from)
{
    return (size_t)(from->end - from->at);
}

static inline void reader_fail(reader *from)
{
    *from = (reader){from->end, from->end, true};
}

/* The next `size` bytes, or NULL. */
ALWAYS_INLINE const uint8_t *get_bytes(reader *from, uint64_t size)
{
    if (UNLIKELY(size > bytes_left(from))) {
        reader_fail(from);
        return NULL;
    }
    from->at += size;
    return from->at - size;
}

ALWAYS_INLINE uint64_t get(reader *from, size_t width)
{
    const uint8_t *at = get_bytes(from, width);
    return at ? number_at(at, width) : 0;
}

ALWAYS_INLINE uint32_t get_u32(reader *from)
{
    return (uint32_t)get(from, 4);
}

static inline bool get_bool(reader *from)
{
    const uint64_t value = get(from, 1);
    if (value > 1)
        reader_fail(from);
    return value == 1;
}

/* A count of the items that follow, each of `least_bytes` or more. It is never more than could. */
static inline uint32_t get_count(reader *from, size_t least_bytes)
{
    const uint32_t count = get_u32(from);
    if (count <= bytes_left(from) / least_bytes)
        return count;
    reader_fail(from);
    return 0;
}

/* It points into the image. */
static inline const char *get_name(reader *from)
{
    const size_t most =
        bytes_left(from) <= HF_VENUE_MAX_NAME ? bytes_left(from) : HF_VENUE_MAX_NAME + 1;
    const uint8_t *last = memchr(from->at, 0, most);
    if (last)
        return (const char *)get_bytes(from, (size_t)(last - from->at) + 1);
    reader_fail(from);
    return "";
}

static inline float get_float(reader *from)
{
    const uint32_t bits = get_u32(from);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
