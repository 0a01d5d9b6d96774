/* A sale for one thread at a time, written for speed: the engine that goes under a guard.
 *
 * It gives Holdfast's answers for hold, confirm, release, cancel and count: all or nothing over
 * seats, pools, quotas and the capacity, with a counter for each scope, lazy expiry, a buyer limit
 * and idempotency keys. It allocates only at creation. A hold has at most MAX_CART lines. */
#ifndef BENCH_SALE_RIVALS_SEQUENTIAL_H
#define BENCH_SALE_RIVALS_SEQUENTIAL_H

#include "sale/rivals/cart.h"
#include "sale/rivals/verbs.h"

typedef struct sequential sequential;

/* A request, checked, summed and hashed. */
typedef struct sequential_request {
    uint32_t buyer_bucket, key_bucket;
    uint32_t ttl_ms;
    cart cart;
} sequential_request;

typedef struct sequential_grant {
    hf_hold_id id;
    hf_hold_state state;
    bool repeat;
} sequential_grant;

sequential *sequential_create(const hf_sale_options *options);
void sequential_destroy(sequential *s);

/* Reads only what never changes, so it needs no guard. With `prefetch`, it starts to fetch the
 * cache lines that the hold will write. */
hf_status sequential_prepare(const sequential *s, const hf_request *request, bool prefetch,
                             sequential_request *out);

hf_status sequential_hold(sequential *s, const sequential_request *request, uint64_t now_ms,
                          sequential_grant *out);
hf_status sequential_apply_verb(sequential *s, hf_hold_id id, hold_verb verb, uint64_t now_ms);

/* Of an area, a quota, or a sale that has a capacity. */
hf_count sequential_count(sequential *s, hf_scope scope, uint32_t id, uint64_t now_ms);
hf_seat_state sequential_seat_state(const sequential *s, uint32_t seat, uint64_t now_ms);

#endif
