/* A sale for one thread at a time, written for speed: the rival that goes under one mutex.
 *
 * It gives Holdfast's answers for hold, confirm, release, cancel and count: all or nothing over
 * seats, pools, quotas and the capacity, with a counter a scope, lazy expiry, a limit a buyer and
 * idempotency keys. It allocates only at creation. A hold has at most MAX_CART lines. */
#ifndef BENCH_SALE_SEQUENTIAL_H
#define BENCH_SALE_SEQUENTIAL_H

#include "sale/calls.h"

enum {
    MAX_DRAWS = 16
};

/* A hold's total on one counter. */
typedef struct draw {
    uint32_t counter;
    uint32_t units;
} draw;

/* A request, checked and summed. */
typedef struct cart {
    uint64_t buyer, key, digest;
    uint32_t buyer_bucket, key_bucket;
    uint32_t units;
    uint16_t seat_count, draw_count;
    uint32_t seats[MAX_CART];
    draw draws[MAX_DRAWS];
} cart;

typedef struct sequential sequential;

/* The options' tariffs may draw on at most 4 quotas each. */
sequential *sequential_create(const hf_sale_options *options);
void sequential_destroy(sequential *s);

/* Reads only what never changes, so it needs no lock. */
hf_status sequential_prepare(const sequential *s, const hf_request *request, cart *out);

hf_status sequential_hold(sequential *s, const cart *wanted, uint32_t ttl_ms, uint64_t now_ms,
                          hf_hold *out);
hf_status sequential_confirm(sequential *s, hf_hold_id id, uint64_t now_ms);
hf_status sequential_release(sequential *s, hf_hold_id id, uint64_t now_ms);
hf_status sequential_cancel(sequential *s, hf_hold_id id, uint64_t now_ms);

/* Of an area or a quota. */
hf_count sequential_count(sequential *s, hf_scope scope, uint32_t id, uint64_t now_ms);
hf_seat_state sequential_seat_state(const sequential *s, uint32_t seat, uint64_t now_ms);

#endif
