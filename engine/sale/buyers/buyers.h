/* The buyer index: each buyer's units and holds, and the hold that each idempotency key leads to.
 *
 * In a sale with no buyer limit and no index_buyers, each key has an entry, named by that key.
 *
 * Any other sale is `by_buyer`: each buyer has an entry, named 0. It counts the buyer's units and
 * has room for one hold and its key, so for most holds one CAS charges the buyer, lists the hold
 * and enters the key. A further hold goes into the buyer's set (buyer_holds.h), and its key spills
 * into an entry of its own, as above. So a box office with 100,000 holds under one buyer makes no
 * chain long. The buyer's entry is flagged before a key spills, and stays so until the buyer has no
 * keyed hold left. While it is flagged every new key spills, so no key is ever in both places. */
#ifndef HOLDFAST_SALE_BUYERS_BUYERS_H
#define HOLDFAST_SALE_BUYERS_BUYERS_H

#include "sale/buyers/buyer_holds.h"

#define NO_BUYER_LIMIT UINT64_MAX

/* What the index has for one request. */
typedef struct buyer_lookup {
    lookup home;       /* the buyer's entry or, unless by_buyer, the key's */
    uint64_t key;      /* 0: none */
    hf_hold_id key_id; /* the hold that had the key, which may have ended; or 0 */
} buyer_lookup;

ALWAYS_INLINE bool is_indexed(const hf_sale *sale, uint64_t key)
{
    return key || sale->by_buyer;
}

/* The limit for a request with those flags. */
ALWAYS_INLINE uint64_t buyer_limit_for(const hf_sale *sale, uint32_t flags)
{
    return flags & HF_IGNORE_BUYER_LIMIT || !sale->buyer_limit ? NO_BUYER_LIMIT : sale->buyer_limit;
}

/* Finds the bucket, and reads nothing. Only if is_indexed. */
ALWAYS_INLINE void buyer_lookup_start(const hf_sale *sale, uint64_t buyer, uint64_t key,
                                      buyer_lookup *l)
{
    lookup_start(sale, buyer, sale->by_buyer ? 0 : key, &l->home);
    l->key = key;
}

/* Whether the key has, or would get, an entry apart from the buyer's. */
ALWAYS_INLINE bool key_spills(const buyer_lookup *l)
{
    const entry_value *home = &l->home.value;
    return l->key && (home->id ? home->key != l->key : home->spilled);
}

hf_hold_id hfi_spilled_key_find(const hf_sale *sale, uint64_t buyer, uint64_t key);

ALWAYS_INLINE void buyer_lookup_read(const hf_sale *sale, buyer_lookup *l)
{
    lookup_read(sale, &l->home);
    if (LIKELY(!key_spills(l)))
        l->key_id = l->key ? l->home.value.id : 0;
    else
        l->key_id = l->home.value.spilled ? hfi_spilled_key_find(sale, l->home.buyer, l->key) : 0;
}

/* The same, not inlined. */
void hfi_buyer_lookup_read(const hf_sale *sale, buyer_lookup *l);

ALWAYS_INLINE bool buyer_has_room(const buyer_lookup *l, int64_t units, uint64_t limit)
{
    return l->home.value.units + (uint64_t)units <= limit;
}

/* For a hold that is not in its buyer's own entry. `key` is its spilled key, or 0. Entering is
 * false, with nothing done, if the key no longer leads to `key_id`. */
bool hfi_further_hold_enter(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                            hf_hold_id key_id, hf_hold_id id);
void hfi_further_hold_leave(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                            hf_hold_id id);

/* For a hold that has given all back and has no entry to remove; see duplicates.h. */
static inline void key_count_miss(hf_sale *sale)
{
    ADD(&sale->key_misses, 1, SEQ_CST);
}

/* Takes a hold's units off its buyer's count, and frees its key unless that has passed to another
 * hold. `l` has been started. */
ALWAYS_INLINE void buyer_leave(const call *c, buyer_lookup *l, hf_hold_id id, int64_t units)
{
    entry_value value;
    do {
        lookup_read(c->sale, &l->home);
        value = l->home.value;
        if (value.id == id) {
            value.id = 0;
        } else if (!l->home.name) {
            hfi_further_hold_leave(c->sale, c->thread, l->home.buyer, value.spilled ? l->key : 0,
                                   id);
        } else {
            key_count_miss(c->sale);
            return;
        }
        if (!l->home.name) {
            value.units -= (uint64_t)units;
            value.keyed_holds -= l->key != 0;
            value.spilled &= value.keyed_holds != 0;
        }
    } while (UNLIKELY(!lookup_write(c, &l->home, value)));
}

void hfi_buyer_leave(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                     hf_hold_id id, int64_t units);

/* Charges the buyer, and makes the key lead to `id`. The caller has seen in `l` that the buyer has
 * room and that the key is free. False, with nothing entered, if that reading is out of date. */
ALWAYS_INLINE bool buyer_enter(const call *c, const buyer_lookup *l, hf_hold_id id, int64_t units)
{
    entry_value value = l->home.value;
    const bool spills = key_spills(l);
    const bool at_home = l->key ? !spills : !value.id;
    if (LIKELY(at_home)) {
        value.key = l->key;
        value.id = id;
    }
    if (!l->home.name) {
        value.units += (uint64_t)units;
        value.keyed_holds += l->key != 0;
        value.spilled |= spills;
    }
    if (UNLIKELY(!lookup_write(c, &l->home, value)))
        return false;
    if (LIKELY(at_home) ||
        hfi_further_hold_enter(c->sale, c->thread, l->home.buyer, l->key, l->key_id, id))
        return true;
    hfi_buyer_leave(c->sale, c->thread, l->home.buyer, l->key, id, units);
    return false;
}

#endif
