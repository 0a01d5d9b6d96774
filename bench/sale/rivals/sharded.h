/* A sale with many small locks: its data, and the steps that the calls in striped.c share. No word
 * is written by every call:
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

/* A cart, with the place of its seats worked out. They are adjacent, so they lie in one stripe, or
 * run on into the next. */
typedef struct claim {
    uint64_t buyer, key, digest;
    stripe *stripe;
    uint32_t offset; /* of the first seat in that stripe */
    uint32_t seat_count, units, draw_count;
} claim;

/* Its shard's lock guards it. While it is in a chain, the bucket's lock guards `next`, and `id` and
 * `claim` do not change. */
typedef struct record {
    alignas(CACHE_LINE) deadline_entry deadline;
    hf_hold_id id; /* generation:32 | shard:6 | number:26 */
    uint32_t next; /* on the shard's free list, or in its buyer's chain */
    hf_seat_state state;
    claim claim;
    draw draws[MAX_DRAWS];
} record;

typedef struct shard {
    alignas(CACHE_LINE) spinlock lock;
    uint32_t free_record;
    deadline_list deadlines;
    uint32_t *leased; /* by counter: units that no other shard can grant */
    struct sharded_sale *sale;
} shard;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps reads apart from writes */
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

/* `offset` may run past `first` into the next stripe. */
ALWAYS_INLINE _Atomic uint32_t *stripe_seat(stripe *first, uint32_t offset)
{
    return offset < STRIPE_SEATS ? &first[0].seats[offset] : &first[1].seats[offset - STRIPE_SEATS];
}

static inline bool take_if_unchanged(versioned_lock *lock, uint32_t version)
{
    return version % 2 == 0 &&
           atomic_compare_exchange_strong_explicit(lock, &version, version + 1,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* Returns the version for release_lock. */
static inline uint32_t wait_for_lock(versioned_lock *lock)
{
    for (backoff b = {0};; backoff_wait(&b)) {
        const uint32_t version = atomic_load_explicit(lock, memory_order_relaxed);
        if (take_if_unchanged(lock, version))
            return version;
    }
}

static inline void release_lock(versioned_lock *lock, uint32_t version)
{
    atomic_store_explicit(lock, version + 2, memory_order_release);
}

/* NULL if neither a limit nor a key makes the buyer matter. */
static inline bucket *bucket_of(const sharded_sale *s, uint64_t buyer, uint64_t key)
{
    return key || s->rules.buyer_limit ? &s->buckets[buyer_bucket(buyer, s->bucket_mask)] : NULL;
}

static inline void set_seats(claim c, uint32_t value)
{
    for (uint32_t i = 0; i < c.seat_count; i++)
        atomic_store_explicit(stripe_seat(c.stripe, c.offset + i), value, memory_order_release);
}

/* The caller holds the lock of `home`, which made the record. */
static inline void end_hold(shard *home, record *r)
{
    const sharded_sale *s = home->sale;
    const uint32_t number = (uint32_t)(r - s->records);
    bucket *b = bucket_of(s, r->claim.buyer, r->claim.key);
    if (b) {
        const uint32_t version = wait_for_lock(&b->lock);
        uint32_t *link = &b->first;
        while (*link != number)
            link = &s->records[*link].next;
        *link = r->next;
        release_lock(&b->lock, version);
    }
    set_seats(r->claim, 0);
    for (uint32_t i = 0; i < r->claim.draw_count; i++)
        home->leased[r->draws[i].counter] += r->draws[i].units;
    if (r->state == HF_SEAT_HELD)
        deadlines_remove(&home->deadlines, &r->deadline);
    r->state = HF_SEAT_FREE;
    r->id += UINT64_C(1) << 32;
    r->next = home->free_record;
    home->free_record = number;
}

/* With every shard locked: ends the lapsed holds, and takes back the leases on the cart's counters.
 * Returns whether those counters then have room for the cart, which is exact. */
bool expire_and_recall(sharded_sale *s, const draw *draws, uint32_t draw_count, uint64_t now_ms);

/* Leases what is needed and a share of the rest, so leases shrink as a counter runs out. The caller
 * holds the lock of `home`. False if too few units are unleased. */
bool renew_lease(shard *home, draw needed);

#endif
