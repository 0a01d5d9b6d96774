/* A map from (buyer, key) to a value that is never 0. Under key 0 is the buyer's count of units;
 * under any other, the id of that key's hold.
 *
 * Why it is correct. A bucket's chain is immutable: an update copies the entries ahead of the one
 * it changes and swaps the bucket's link, so every update takes effect at one CAS, and a reading is
 * good if the link is the same afterwards. Buckets are chosen under the sale's secret.
 */
#ifndef HOLDFAST_SALE_DIRECTORY_H
#define HOLDFAST_SALE_DIRECTORY_H

#include "sale/lane.h"

/* A name, and what was last read under it. */
typedef struct listing {
    uint64_t buyer, key, hash;
    _Atomic uint64_t *bucket;
    uint64_t link;
    uint64_t value;             /* 0: absent */
    uint32_t item, depth, rest; /* its entry, how many come before, and the one after */
} listing;

void hfi_listing_read(const hf_sale *sale, listing *l);

ALWAYS_INLINE void listing_open(const hf_sale *sale, uint64_t buyer, uint64_t key, listing *l)
{
    l->buyer = buyer;
    l->key = key;
    l->hash = pair_hash(&sale->secret, buyer, key);
    l->bucket = &sale->buckets[l->hash & sale->bucket_mask];
    hfi_listing_read(sale, l);
}

static inline listing listing_find(const hf_sale *sale, uint64_t buyer, uint64_t key)
{
    listing l;
    listing_open(sale, buyer, key, &l);
    return l;
}

static inline bool listing_is_current(const listing *l)
{
    /* Acquires the entries that hfi_listing_write released. */
    return LOAD(l->bucket, SEQ_CST) == l->link;
}

/* Sets the value, or with 0 removes it. False if the bucket has changed since it was read. */
bool hfi_listing_write(const call *c, const listing *l, uint64_t value);

/* Adds `units`, which may be negative, to a buyer's count, unless an increase would pass `limit`.
 */
bool hfi_buyer_add(const call *c, listing *buyer, int64_t units, uint64_t limit);

#endif
