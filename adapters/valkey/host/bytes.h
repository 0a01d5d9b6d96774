/* Growing buffers in the server's memory, and a bounds-checked reader of what they hold. */
#ifndef HOLDFAST_VALKEY_BYTES_H
#define HOLDFAST_VALKEY_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct buffer {
    char *data;
    size_t size, capacity;
} buffer;

void buffer_free(buffer *out);
void put_bytes(buffer *out, const void *bytes, size_t size);
void put_text(buffer *out, const char *text);
void put_decimal(buffer *out, uint64_t value);

/* A variable-length integer: seven bits a byte, lowest first, with the top bit set on every byte
 * but the last. */
void put_long_varint(buffer *out, uint64_t value);
static inline void put_varint(buffer *out, uint64_t value)
{
    if (value < 0x80 && out->size < out->capacity)
        out->data[out->size++] = (char)value;
    else
        put_long_varint(out, value);
}

/* Eight bytes, little-endian. For ids and hashes, which a varint would make longer. */
void put_fixed64(buffer *out, uint64_t value);
/* Writes the text and its terminating zero byte. */
void put_string(buffer *out, const char *name);
/* Writes the size as a varint, and then the bytes. */
void put_sized(buffer *out, const void *bytes, size_t size);

/* Replaces control characters with spaces, for text that goes into an error reply or the log. */
void keep_on_one_line(char *text);

/* After a failure every read gives zero or "", so callers check `failed` once, before they act. */
typedef struct reader {
    const char *next;
    size_t left;
    bool failed;
} reader;

/* A value above `most` is a failure. */
uint64_t get_varint(reader *in, uint64_t most);
uint32_t get_count(reader *in, uint32_t most);
uint32_t get_u32(reader *in);
bool get_flag(reader *in);
uint64_t get_fixed64(reader *in);
const char *get_string(reader *in);
const char *get_sized(reader *in, size_t *size);

#endif
