/* Idempotency keys: one hold for each (buyer, key), however many twins of a request arrive. */
#ifndef HOLDFAST_SALE_KEYS_H
#define HOLDFAST_SALE_KEYS_H

#include "sale/directory.h"

/* Of the verb and the lines as given. Hosts store it, so the formula never changes. */
uint64_t hfi_request_digest(const hf_request *request, record_state verb);

/* The answer to a repeat: HF_OK, HF_KEY_CONFLICT, HF_NO_ROOM, or HF_BUSY while a twin is at work.
 * HF_GONE if the key is free. */
hf_status hfi_key_answer(call *c, const listing *key, const hf_request *request, uint64_t digest,
                         hf_hold *out);

static inline uint64_t key_tag(const listing *key)
{
    return key->hash >> 16 | 1;
}

/* Says, until key_withdraw, that a record or units may be out of reach on account of the call's
 * key. Does nothing for a call with no key. */
static inline void key_announce(call *c)
{
    if (c->key_tag && !c->key_announced) {
        lane_add(c, &c->lane->key_in_flight, (int64_t)c->key_tag);
        c->key_announced = true;
    }
}

static inline void key_withdraw(call *c)
{
    if (c->key_announced) {
        /* Whoever sees the announcement gone also sees the key listed. */
        if (c->alone)
            STORE(&c->lane->key_in_flight, 0, RELEASE);
        else
            SUB(&c->lane->key_in_flight, c->key_tag, RELEASE);
        c->key_announced = false;
    }
}

/* For an attempt that could not list its key: after it has given all back, before key_withdraw. */
static inline void key_count_miss(hf_sale *sale)
{
    ADD(&sale->missed_listings, 1, SEQ_CST);
}

static inline uint64_t key_misses(const hf_sale *sale)
{
    return LOAD(&sale->missed_listings, SEQ_CST);
}

/* Whether a twin may have taken anything since `key` and `misses` were read, so that no refusal can
 * be trusted. */
bool hfi_key_contested(const hf_sale *sale, const listing *key, uint64_t misses, hf_status refusal);

/* Frees the key, unless it has passed to another hold. */
void hfi_key_remove(const call *c, uint64_t buyer, uint64_t key, hf_hold_id id);

#endif
