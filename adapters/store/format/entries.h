/* A list of feed entries as bytes: a batch, or a part of a checkpoint. docs/store.md gives the
 * layout. A list names the sales that it mentions, so it can be read after they are removed. */
#ifndef STORE_FORMAT_ENTRIES_H
#define STORE_FORMAT_ENTRIES_H

#include "base/vector.h"
#include "format/head.h"

#include <holdfast/group.h>

/* What a list says of a sale. */
typedef struct sale_label {
    uint64_t number; /* never used again in this file */
    uint64_t fingerprint;
    const char *name;
} sale_label;

/* Where a sale stands among those that a list mentions. Its writer keeps one for each sale. */
typedef struct mention {
    uint64_t list; /* it holds only for the list that has this serial */
    uint64_t index;
} mention;

typedef struct list_writer {
    vector bytes;
    uint64_t serial, sale_count, entry_count;
} list_writer;

/* A sale as a writer is told of it. */
typedef struct listed_sale {
    const sale_label *label;
    mention *mention;
} listed_sale;

/* Starts a new list over the last one. These two are false if memory runs out. */
bool hfi_store_list_start(list_writer *w, stamp time);
bool hfi_store_list_add(list_writer *w, const hf_feed_entry *entry, listed_sale sale,
                        listed_sale of_next_part);

/* The bytes stay the writer's. */
scanner hfi_store_list_finish(list_writer *w);

/* Zero it once. It can then read one list after another. */
typedef struct list_reader {
    scanner rest;
    stamp time;
    uint64_t count;
    vector sales;                   /* of sale_label, which point into the list */
    vector lines;                   /* of hf_line */
    const sale_label *of_next_part; /* after an HF_FEED_BUNDLE */
} list_reader;

void hfi_store_list_open(list_reader *r, scanner bytes);

/* Leaves the entry's sales NULL. The labels and the lines last until the next call.
 * HF_NOT_FOUND at the end, HF_CORRUPT, HF_NO_MEMORY. */
hf_status hfi_store_list_next(list_reader *r, hf_feed_entry *entry, const sale_label **sale);

void hfi_store_list_close(list_reader *r);

static inline bool kind_ends_hold(hf_feed_kind kind)
{
    return (kind >= HF_FEED_RELEASE && kind <= HF_FEED_NOTICE_GONE) || kind == HF_FEED_PASSED_ON ||
           kind == HF_FEED_CONSUME;
}

static inline bool kind_has_hold(hf_feed_kind kind)
{
    return (kind >= HF_FEED_HOLD && kind < HF_FEED_RELEASE) || kind_ends_hold(kind);
}

#endif
