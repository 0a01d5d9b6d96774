/* How a venue is stored. Only the files of this folder use it. */
#ifndef HOLDFAST_VENUE_STORE_H
#define HOLDFAST_VENUE_STORE_H

#include "base/hash.h"
#include "base/system.h"
#include "venue/layout.h"

#include <stdatomic.h>

typedef struct venue_area {
    hf_area shown; /* a seated area's units are its seats */
    uint32_t category;
} venue_area;

typedef struct venue_row {
    const char *name;
    uint32_t area;
    span seats;
} venue_row;

/* A growing array. `bytes` is the size that was allocated; the venue's counts say how much of it is
 * in use. */
typedef struct block {
    void *memory;
    size_t bytes;
} block;

/* Names are packed into chunks that never move. */
typedef struct text_chunk {
    struct text_chunk *previous;
    size_t bytes, used; /* both include this header */
} text_chunk;

struct hf_venue {
    hf_allocator allocator;
    size_t bytes; /* without the layout */
    uint32_t area_count, row_count, seat_count, category_count, name_count;
    block areas;      /* venue_area */
    block rows;       /* venue_row */
    block places;     /* hf_place, by seat */
    block seat_rows;  /* uint32_t, by seat */
    block categories; /* const char * */
    block names;      /* the hash table of names.c */
    text_chunk *text;
    hash_secret secret;
    uint64_t area_digest, seat_digest;

    /* These fields change even when the caller has a const venue. No step of a running sale touches
     * them, so they use C11 atomics directly, without the tests' scheduling hooks in
     * base/atomics.h. */
    _Atomic size_t references;
    system_mutex sealing;
    _Atomic(struct sealed_layout *) sealed;
};

/* The layout's arrays follow this struct in the same allocation, whose size is `bytes`. */
typedef struct sealed_layout {
    layout layout;
    size_t bytes;
} sealed_layout;

static inline venue_area *area_at(const hf_venue *venue, uint32_t area)
{
    return (venue_area *)venue->areas.memory + area;
}

static inline venue_row *row_at(const hf_venue *venue, uint32_t row)
{
    return (venue_row *)venue->rows.memory + row;
}

static inline hf_place *place_at(const hf_venue *venue, uint32_t seat)
{
    return (hf_place *)venue->places.memory + seat;
}

static inline uint32_t *seat_row_at(const hf_venue *venue, uint32_t seat)
{
    return (uint32_t *)venue->seat_rows.memory + seat;
}

static inline const char **category_at(const hf_venue *venue, uint32_t category)
{
    return (const char **)venue->categories.memory + category;
}

static inline const char *name_or_empty(const char *name)
{
    return name ? name : "";
}

static inline uint64_t venue_fingerprint(const hf_venue *venue)
{
    return digest_add(digest_add(0, venue->area_digest), venue->seat_digest);
}

/* Adding an area or a row first reserves all the memory that it needs, so that a failure changes
 * nothing. Each of these returns false if memory ran out. */
bool hfi_venue_reserve(hf_venue *venue, block *array, size_t count, size_t item_size);
bool hfi_venue_reserve_text(hf_venue *venue, size_t bytes);
bool hfi_venue_reserve_names(hf_venue *venue, uint32_t things);

/* Copies a name into memory that hfi_venue_reserve_text has reserved. */
const char *hfi_venue_keep_text(hf_venue *venue, const char *text);

/* Each enters what was just stored in the table of names, in slots that hfi_venue_reserve_names has
 * reserved. */
void hfi_venue_index_category(hf_venue *venue, uint32_t category);
void hfi_venue_index_area(hf_venue *venue, uint32_t area);
void hfi_venue_index_row(hf_venue *venue, uint32_t row);

#endif
