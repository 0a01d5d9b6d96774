/* Growing buffers in the server's memory, and a bounds-checked reader of what they hold. */
#ifndef HOLDFAST_VALKEY_BYTES_H
#define HOLDFAST_VALKEY_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct buffer {
    char *data;
    size_t size, room;
} buffer;

void buffer_free(buffer *out);
void put_bytes(buffer *out, const void *bytes, size_t size);
void put_text(buffer *out, const char *text);
void put_decimal(buffer *out, uint64_t value);

/* Seven bits a byte, lowest first; the top bit says that more follow. */
void put_number(buffer *out, uint64_t value);
/* Eight bytes, lowest first, for values that fill their width. */
void put_word(buffer *out, uint64_t value);
/* With its terminator. */
void put_name(buffer *out, const char *name);

/* After a failure every read gives zero or "", so callers check `failed` once, before they act. */
typedef struct reader {
    const char *next;
    size_t left;
    bool failed;
} reader;

uint64_t get_number(reader *in, uint64_t most);
uint32_t get_u32(reader *in);
uint64_t get_word(reader *in);
const char *get_name(reader *in);

#endif
