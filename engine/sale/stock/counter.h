/* The bounded counter of a pool, a quota or the whole sale.
 *
 * The units taken are the counter's `direct` count plus every thread's own count. A counter is open
 * or closed, and each switch, like each new limit, starts a new epoch.
 *
 * Open, far from the limit. Each thread has a lease: a ceiling up to which it may raise its own
 * count, with plain stores. `leased` is never below the sum of all ceilings, and a lease is valid
 * only if its thread has seen that `direct` plus `leased` is within the limit, in this epoch.
 *
 * Closed, near the limit. No lease is valid. A thread adds up all the counts, and takes its units
 * by a CAS on `direct`. Ceilings play no part in that sum, so refusals are exact, and a thread that
 * stops with an unused lease keeps nothing off sale.
 *
 * Why a switch loses no unit. A thread raises its own count, passes a fence, and only then checks
 * that its lease is still valid. A thread in a closed epoch reads the counts after the closing CAS.
 * So either the first sees the new epoch and withdraws its units, or the second counts them. Apart
 * from such withdrawn units, the threads' counts only fall in a closed epoch, so a sum that is read
 * one thread at a time can only be too high.
 *
 * Consumed units stay in all these counts and in the limit, which are gross. Callers are told both
 * less `consumed`. So one addition lowers the limit and the count together, and voids no lease. */
#ifndef HOLDFAST_SALE_STOCK_COUNTER_H
#define HOLDFAST_SALE_STOCK_COUNTER_H

#include "sale/state/thread.h"
#include "sale/stock/pool_index.h"

/* gross limit:33 | no limit:1 | switches:28 | was ever open:1 | open:1. The low 30 bits are the
 * epoch. The gross limit wraps, but is always within 2^32 of the units consumed. */
typedef struct counter_mode {
    uint64_t bits;
} counter_mode;

enum {
    MODE_OPEN = 1,
    MODE_EVER_OPEN = 2, /* until then every thread's own count is 0 */
    MODE_SWITCH = 4,
    MODE_NO_LIMIT = 1 << 30,
    MODE_EPOCH_MASK = MODE_NO_LIMIT - 1,
    MODE_LIMIT_SHIFT = 31,
};

/* In the first epoch. */
static inline counter_mode mode_new(uint32_t limit, uint64_t consumed)
{
    return (counter_mode){limit == HF_NO_LIMIT ? MODE_NO_LIMIT
                                               : (consumed + limit) << MODE_LIMIT_SHIFT};
}

/* The gross limit less `consumed`, which is negative if more was consumed than the limit allowed.
 */
static inline int64_t mode_net(counter_mode mode, uint64_t consumed)
{
    if (mode.bits & MODE_NO_LIMIT)
        return HF_NO_LIMIT;
    return (int64_t)(mode.bits - (consumed << MODE_LIMIT_SHIFT)) >> MODE_LIMIT_SHIFT;
}

/* The limit as callers know it. */
static inline uint32_t mode_limit(counter_mode mode, uint64_t consumed)
{
    const int64_t net = mode_net(mode, consumed);
    return net > 0 ? (uint32_t)net : 0;
}

/* The epoch, with two more bits that change only when it does. */
static inline uint32_t mode_epoch(counter_mode mode)
{
    return (uint32_t)mode.bits;
}

ALWAYS_INLINE counter_mode mode_load(const counter *k)
{
    return (counter_mode){LOAD(&k->mode, SEQ_CST)};
}

static inline uint64_t consumed_load(const counter *k)
{
    return LOAD(&k->consumed, SEQ_CST);
}

static inline uint32_t counter_limit(const counter *k)
{
    const counter_mode mode = mode_load(k);
    return mode_limit(mode, consumed_load(k));
}

/* ---- on the thread's lease: no shared word is written ---- */

/* Only of a private state. */
ALWAYS_INLINE uint64_t own_taken(const counter_share *own)
{
    return LOAD_OWN(&own->taken);
}

ALWAYS_INLINE bool lease_is_valid(const call *c, uint32_t scope)
{
    return c->thread->shares[scope].epoch == mode_epoch(mode_load(&c->sale->counters[scope]));
}

ALWAYS_INLINE bool lease_covers(const call *c, uint32_t scope, int64_t units)
{
    const counter_share *own = &c->thread->shares[scope];
    return LIKELY(c->is_private && (int64_t)(own->ceiling - own_taken(own)) >= units) &&
           LIKELY(lease_is_valid(c, scope));
}

/* Counts units that the lease covers. They are the caller's only if the lease is still valid after
 * a fence. If it is not, the caller withdraws them by passing their negative. */
ALWAYS_INLINE void lease_use(const call *c, uint32_t scope, int64_t units)
{
    add_alone(&c->thread->shares[scope].taken, (uint64_t)units);
}

/* ---- in any mode ---- */

/* The units left, which may be negative. If that is at least `wanted`, the result may be any number
 * from `wanted` up to it. Writes nothing. */
int64_t hfi_counter_room(const hf_sale *sale, uint32_t scope, int64_t wanted);

/* Takes the units, and a new lease if the counter is open. False if there is no room. A success
 * includes a sequentially consistent read-modify-write. */
bool hfi_counter_take(hf_sale *sale, thread_state *thread, uint32_t scope, int64_t units);

void hfi_counter_give(hf_sale *sale, thread_state *thread, uint32_t scope, int64_t units);

/* Gives units back: to the thread's lease, unless that would then have too many to spare. */
ALWAYS_INLINE void counter_give(const call *c, uint32_t scope, int64_t units)
{
    counter_share *own = &c->thread->shares[scope];
    const uint64_t taken = c->is_private ? own_taken(own) - (uint64_t)units : 0;
    /* Releases what the last holder wrote to whoever next reads this count or a returned lease. */
    if (LIKELY(c->is_private && own->ceiling - taken <= own->most_spare))
        STORE(&own->taken, taken, RELEASE);
    else
        hfi_counter_give(c->sale, c->thread, scope, units);
}

/* All the units taken. For a seated area, which has no limit to keep, that is its taken seats. */
int64_t hfi_counter_taken(const hf_sale *sale, uint32_t scope);

/* True only if no units were taken at some instant of this call. While the counter is open, that
 * cannot be told, and the answer is false. */
bool hfi_counter_is_empty(const hf_sale *sale, uint32_t scope);

/* Each voids every lease. Adding is false, and changes nothing, if the limit would wrap. */
void hfi_counter_set_limit(hf_sale *sale, uint32_t scope, uint32_t limit);
bool hfi_counter_add_units(hf_sale *sale, uint32_t scope, int32_t units);

/* For taken units that will never be given back. */
void hfi_counter_consume(hf_sale *sale, uint32_t scope, int64_t units);

/* ---- for restore, which has the sale to itself ---- */

ALWAYS_INLINE int64_t counter_taken_at_rest(const hf_sale *sale, uint32_t scope)
{
    const counter *k = &sale->counters[scope];
    return mode_load(k).bits & MODE_EVER_OPEN
               ? hfi_counter_taken(sale, scope)
               : (int64_t)(LOAD(&k->direct, RELAXED) - consumed_load(k));
}

/* Takes the units whatever the limit. */
ALWAYS_INLINE void counter_force(hf_sale *sale, uint32_t scope, int64_t units)
{
    counter *k = &sale->counters[scope];
    if (UNLIKELY(mode_load(k).bits & MODE_OPEN))
        hfi_counter_set_limit(sale, scope, counter_limit(k));
    add_alone(&k->direct, (uint64_t)units);
    pool_index_note_take(sale, scope);
}

#endif
