/* A small sale to put in a catalog, whose memory is counted. */
#ifndef TESTS_CATALOG_SALES_H
#define TESTS_CATALOG_SALES_H

#include "support/check.h"

#include <holdfast/catalog.h>

#include <stdatomic.h>

static _Atomic long blocks_in_use;

static inline void *count_allocate(void *context, size_t size)
{
    (void)context;
    blocks_in_use++;
    return calloc(1, size);
}

static inline void count_release(void *context, void *memory, size_t size)
{
    (void)context, (void)size;
    blocks_in_use--;
    free(memory);
}

/* The caller destroys the venue. */
static inline hf_sale_options small_sale(hf_venue **venue)
{
    CHECK(hf_venue_create(venue) == HF_OK);
    CHECK(hf_venue_add_area(*venue, &(hf_area){.pooled = true, .units = 100}, NULL) == HF_OK);
    return (hf_sale_options){.venue = *venue,
                             .max_holds = 64,
                             .max_lines = 2,
                             .allocator = {count_allocate, count_release}};
}

static inline hf_sale *new_sale(void)
{
    hf_venue *venue;
    hf_sale *sale;
    const hf_sale_options options = small_sale(&venue);
    CHECK(hf_sale_create(&options, &sale, NULL) == HF_OK);
    hf_venue_destroy(venue);
    return sale;
}

static inline bool sells_and_refunds(hf_sale *sale)
{
    const hf_line line = {.kind = HF_LINE_POOL, .units = 1};
    hf_hold hold;
    hf_status status;
    do
        status = hf_sale_buy(sale, &(hf_request){.lines = &line, .line_count = 1}, &hold, NULL);
    while (status == HF_BUSY);
    return status == HF_OK && hf_sale_cancel(sale, hold.id, hold.revision) == HF_OK;
}

#endif
