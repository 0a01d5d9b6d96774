/* The head: the one row that says which other rows the file must have. */
#ifndef STORE_FORMAT_HEAD_H
#define STORE_FORMAT_HEAD_H

#include "base/bytes.h"

/* One moment on two clocks. Store time is the store's clock made continuous over restarts: an open
 * takes it up from the last stamp, plus the downtime. It may wrap, so use only differences. */
typedef struct stamp {
    uint64_t store_ms, wall_ms;
} stamp;

/* A commit of a batch alone does not rewrite the head, which saves it a page. So `last_batch` and
 * `time` are overruled by any later batch. */
typedef struct head {
    uint64_t identity; /* random; a backup gets its own */
    uint64_t revision; /* rises each time the head is written */
    stamp time;
    uint64_t on_system_clock; /* 1 if the last run was */
    uint64_t sale_count, next_sale;
    uint64_t first_batch, last_batch;
    uint64_t acknowledged;
    /* The checkpoint: parts first_part to end_part - 1 are the state after this batch. */
    uint64_t checkpoint_batch, first_part, end_part;
} head;

enum {
    PAGE_BYTES = 4096, /* of the file */
    HEAD_ROW = 1,
    HEAD_BYTES = 13 * FIXED_BYTES,
};

void hfi_store_encode_head(const head *h, uint8_t bytes[HEAD_BYTES]);

/* False if the bytes are no head. */
bool hfi_store_decode_head(scanner bytes, head *h);

#endif
