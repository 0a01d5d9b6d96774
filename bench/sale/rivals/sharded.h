/* The data of a sale with many small locks, which striped.c uses. No word is written by every call:
 *
 * - Seats come in stripes. A stripe is a cache line, with its lock in it.
 * - Each bucket of the buyer index has its own lock, and chains the records of its buyers' holds.
 * - Each thread has a shard: a lock, the records that it made, their deadlines, and a lease on some
 *   units of each counter. It takes a counter's lock only to renew a lease.
 *
 * Locks are taken in this order: shards, a bucket, stripes (ascending), the counters. */
#ifndef BENCH_SALE_RIVALS_SHARDED_H
#define BENCH_SALE_RIVALS_SHARDED_H

#include "locks/spinlock.h"
#include "sale/rivals/cart.h"
#include "sale/rivals/deadlines.h"

enum {
    SHARD_BITS = 6,
    SHARDS = 1 << SHARD_BITS, /* threads past these share */
    STRIPE_SEATS = 14,
};

/* A lock that also counts how often it was taken: it is odd while held. */
typedef _Atomic uint32_t versioned_lock;

#define SEAT_SOLD UINT32_MAX

/* A seat is 0 if free, SEAT_SOLD, or its hold's deadline. Only taking a free seat needs the lock.
 */
typedef struct stripe {
    alignas(64) versioned_lock lock;
    _Atomic uint32_t seats[STRIPE_SEATS];
} stripe;

typedef struct bucket {
    versioned_lock lock;
    uint32_t first; /* records are numbered from 1; 0 is none */
} bucket;

/* Its shard's lock guards it. While it is in a chain, the bucket's lock guards `next`, and `id` and
 * `cart` do not change. */
typedef struct record {
    alignas(CACHE_LINE) deadline_entry deadline;
    hf_hold_id id; /* generation:32 | shard:6 | number:26 */
    uint32_t next; /* on the shard's free list, or in its buyer's chain */
    hf_seat_state state;
    cart cart;
} record;

typedef struct shard {
    alignas(CACHE_LINE) spinlock lock;
    uint32_t free_record;
    deadline_list deadlines;
    uint32_t *leased; /* by counter: units that no other shard can grant */
    struct sharded_sale *sale;
} shard;

typedef struct sharded_sale {
    sale_rules rules;
    uint32_t bucket_mask;
    stripe *stripes;
    bucket *buckets;
    record *records;

    alignas(CACHE_LINE) spinlock counters_lock;
    uint32_t *unleased; /* by counter */
    _Atomic uint32_t records_used, connections;
    _Atomic uint64_t retries;

    shard shards[SHARDS];
} sharded_sale;

/* A variant's hooks. A thread's connection is its shard. */
void *sharded_create(const void *options);
void sharded_destroy(void *store);
void *sharded_open(void *store);
uint64_t sharded_retries(void *store);

ALWAYS_INLINE _Atomic uint32_t *stripe_seat(stripe *stripes, uint32_t seat)
{
    return &stripes[seat / STRIPE_SEATS].seats[seat % STRIPE_SEATS];
}

#endif
