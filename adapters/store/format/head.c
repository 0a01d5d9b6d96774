#include "format/head.h"

#include <assert.h>

/* The head is stored as its fields in order, so changing the struct changes the format. */
static_assert(sizeof(head) == HEAD_BYTES, "every field of the head is a uint64_t");

enum {
    HEAD_WORDS = HEAD_BYTES / FIXED_BYTES
};

void hfi_store_encode_head(const head *h, uint8_t bytes[HEAD_BYTES])
{
    uint64_t words[HEAD_WORDS];
    memcpy(words, h, sizeof words);
    for (size_t i = 0; i < HEAD_WORDS; i++)
        bytes = put_fixed(bytes, words[i]);
}

bool hfi_store_decode_head(scanner bytes, head *h)
{
    uint64_t words[HEAD_WORDS];
    for (size_t i = 0; i < HEAD_WORDS; i++)
        words[i] = scan_fixed(&bytes);
    memcpy(h, words, sizeof words);
    return !bytes.bad && !scanner_left(&bytes);
}
