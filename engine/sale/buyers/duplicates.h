/* Concurrent duplicates: calls that overlap and have the same buyer and key. A call must not be
 * refused over stock that its own duplicate is taking, so a keyed refusal counts only if no
 * duplicate was at work meanwhile. Otherwise the call tries again.
 *
 * A duplicate leaves one of three traces.
 *   1. It enters its key before it takes a seat or a unit, and removes it after giving them back.
 *      That changes the buyer index.
 *   2. Its thread announces the key for as long as it may keep something back without an entry: its
 *      record or its buyer's units before the entry is made, the stock of a lapsed hold that it is
 *      expiring, or its own stock after it was aborted and its key passed on.
 *   3. If it fails to enter its key, or the key has passed on, it could come or go between two
 *      looks at the announcements and change no entry. The sale counts those rare misses.
 *
 * The overflow state has only the sum of its threads' announcements. A duplicate there is
 * recognised if it is the only keyed call, and is assumed before an answer of HF_FULL. */
#ifndef HOLDFAST_SALE_BUYERS_DUPLICATES_H
#define HOLDFAST_SALE_BUYERS_DUPLICATES_H

#include "sale/buyers/buyers.h"

/* Never 0, and short enough that the sum of many does not wrap. */
ALWAYS_INLINE uint64_t key_tag(const buyer_lookup *l)
{
    return (l->home.hash + l->key * UINT64_C(0x9e3779b97f4a7c15)) >> 16 | 1;
}

/* Announces the call's key until key_withdraw. Does nothing for a call with no key. */
ALWAYS_INLINE void key_announce(call *c)
{
    if (c->key_tag && !c->key_announced) {
        if (c->is_private)
            STORE(&c->thread->key_in_flight, c->key_tag, RELAXED);
        else
            ADD(&c->thread->key_in_flight, c->key_tag, RELAXED);
        c->key_announced = true;
    }
}

ALWAYS_INLINE void key_withdraw(call *c)
{
    if (c->key_announced) {
        /* A thread that sees the announcement gone also sees the key's entry. */
        if (c->is_private)
            STORE(&c->thread->key_in_flight, 0, RELEASE);
        else
            SUB(&c->thread->key_in_flight, c->key_tag, RELEASE);
        c->key_announced = false;
    }
}

static inline uint64_t key_misses(const hf_sale *sale)
{
    return LOAD(&sale->key_misses, SEQ_CST);
}

/* Whether a duplicate may have caused `refusal`. `misses` and then `l` were read before its cause.
 */
bool hfi_duplicate_was_at_work(const hf_sale *sale, const buyer_lookup *l, uint64_t misses,
                               hf_status refusal);

#endif
