/* The hash map under the buyer index: from (buyer, name) to an entry. buyers.h says what they mean.
 *
 * Why it is correct. A bucket's chain of entries is never edited. An update copies the entries
 * ahead of the one that it changes, and swaps the bucket's link. So every update takes effect at
 * one CAS, and a reading is good if the link is the same afterwards. Buckets are chosen by a hash
 * under the sale's secret, so that nobody can aim at one. */
#ifndef HOLDFAST_SALE_BUYERS_ENTRIES_H
#define HOLDFAST_SALE_BUYERS_ENTRIES_H

#include "sale/state/thread.h"

/* All zero if there is no entry. */
typedef struct entry_value {
    uint64_t key;
    hf_hold_id id; /* of the hold that has `key` */
    uint64_t units;
    uint32_t keyed_holds;
    bool spilled;
} entry_value;

static inline bool value_is_empty(entry_value value)
{
    return !(value.id | value.units | value.keyed_holds);
}

/* The names of a buyer's entries, apart from 0 and the keys. Such an entry uses only `units`, which
 * a key's does not, so a key that has the same name simply shares it. */
static inline uint64_t name_of_tariff(uint32_t tariff)
{
    return ~(uint64_t)tariff;
}

static inline uint64_t name_of_node(uint32_t level, uint32_t node)
{
    return ~((uint64_t)(level + 1) << 32 | node);
}

/* A name, and what was last read under it. */
typedef struct lookup {
    uint64_t buyer, name, hash;
    _Atomic uint64_t *bucket;
    uint64_t link;
    entry_value value;
    uint32_t item;  /* its entry, or 0 */
    uint32_t depth; /* how many entries come before that one */
    uint32_t rest;  /* the entry after it */
} lookup;

/* Finds the bucket, and reads nothing. */
ALWAYS_INLINE void lookup_start(const hf_sale *sale, uint64_t buyer, uint64_t name, lookup *l)
{
    l->buyer = buyer;
    l->name = name;
    l->hash = pair_hash(&sale->secret, buyer, name);
    l->bucket = &sale->buckets[l->hash & sale->bucket_mask];
}

ALWAYS_INLINE bool lookup_is_current(const lookup *l)
{
    return LOAD(l->bucket, SEQ_CST) == l->link;
}

ALWAYS_INLINE entry_value entry_load(const entry *e)
{
    entry_value value = {.key = LOAD(&e->key, ACQUIRE)};
    value.id = LOAD(&e->id, ACQUIRE);
    value.units = LOAD(&e->units, ACQUIRE);
    value.keyed_holds = LOAD(&e->keyed_holds, ACQUIRE);
    value.spilled = LOAD(&e->spilled, ACQUIRE);
    return value;
}

/* False if the bucket changed meanwhile. */
ALWAYS_INLINE bool lookup_try_read(const hf_sale *sale, lookup *l)
{
    /* Acquires the entries that lookup_write released. */
    l->link = LOAD(l->bucket, SEQ_CST);
    l->depth = 0;
    for (l->item = link_item(l->link); l->item; l->item = l->rest, l->depth++) {
        const entry *e = heap_item(sale, l->item);
        l->rest = LOAD(&e->next, ACQUIRE);
        if (LOAD(&e->buyer, ACQUIRE) == l->buyer && LOAD(&e->name, ACQUIRE) == l->name) {
            l->value = entry_load(e);
            return lookup_is_current(l);
        }
        if (!lookup_is_current(l))
            return false;
    }
    l->value = (entry_value){0};
    l->depth = 0;
    l->rest = link_item(l->link);
    return true;
}

ALWAYS_INLINE void lookup_read(const hf_sale *sale, lookup *l)
{
    while (UNLIKELY(!lookup_try_read(sale, l))) {
    }
}

/* Reads a lookup that is otherwise zeroed, and keeps the reading only if there is no entry. The
 * compiler then knows all of it but the link. */
ALWAYS_INLINE bool lookup_finds_nothing(const hf_sale *sale, lookup *l)
{
    lookup reading = *l;
    lookup_read(sale, &reading);
    l->link = reading.link;
    l->rest = link_item(reading.link);
    return !reading.item;
}

lookup hfi_lookup(const hf_sale *sale, uint64_t buyer, uint64_t name);

ALWAYS_INLINE thread_cache *entry_cache(const call *c)
{
    return c->is_private ? &c->thread->entries : NULL;
}

/* A new entry ahead of `next`, or 0. There are enough spare entries for the calls in flight, so
 * this fails only while about a thousand threads are inside lookup_write. */
ALWAYS_INLINE uint32_t entry_new(const call *c, uint64_t buyer, uint64_t name, entry_value value,
                                 uint32_t next)
{
    const uint32_t item = item_take(c->sale, &c->sale->entry_supply, entry_cache(c));
    if (UNLIKELY(!item))
        return 0;
    entry *e = heap_item(c->sale, item);
    STORE(&e->next, next, RELEASE);
    STORE(&e->buyer, buyer, RELEASE);
    STORE(&e->name, name, RELEASE);
    STORE(&e->key, value.key, RELEASE);
    STORE(&e->id, value.id, RELEASE);
    STORE(&e->units, value.units, RELEASE);
    STORE(&e->keyed_holds, value.keyed_holds, RELEASE);
    STORE(&e->spilled, value.spilled, RELEASE);
    return item;
}

/* Copies the `count` entries from `from` on, and puts them ahead of `next`. Returns the first, or 0
 * if entries ran out or the chain has changed. */
uint32_t hfi_entries_copy(hf_sale *sale, thread_state *thread, uint32_t from, uint32_t count,
                          uint32_t next);

void hfi_entries_free(hf_sale *sale, thread_state *thread, uint32_t first, uint32_t count);

/* Sets the value, or removes the entry if it is empty. False if the bucket has changed since it was
 * read. */
ALWAYS_INLINE bool lookup_write(const call *c, const lookup *l, entry_value value)
{
    const uint32_t old_first = link_item(l->link);
    uint32_t first = l->rest, made = l->depth;
    if (UNLIKELY(made) && !(first = hfi_entries_copy(c->sale, c->thread, old_first, made, first)))
        return false;
    bool complete = true;
    if (!value_is_empty(value)) {
        const uint32_t item = entry_new(c, l->buyer, l->name, value, first);
        complete = item != 0;
        first = complete ? item : first;
        made += complete;
    }
    uint64_t link = l->link;
    if (UNLIKELY(!complete || !CAS(l->bucket, &link, link_after(link, first), SEQ_CST, RELAXED))) {
        hfi_entries_free(c->sale, c->thread, first, made);
        return false;
    }
    if (UNLIKELY(l->depth))
        hfi_entries_free(c->sale, c->thread, old_first, l->depth);
    if (l->item)
        item_free(c->sale, &c->sale->entry_supply, entry_cache(c), l->item);
    return true;
}

#endif
