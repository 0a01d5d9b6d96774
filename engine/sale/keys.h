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

/* Says, with a `sign` of 1 and until -1, that a record may be in use for a key not yet listed. */
static inline void key_announce(const call *c, const listing *key, int64_t sign)
{
    lane_add(c, &c->lane->key_in_flight, sign * (int64_t)(key->hash >> 16 | 1));
}

/* Whether a twin may have taken anything since `key` was read, so that no refusal can be trusted.
 */
bool hfi_key_contested(const hf_sale *sale, const listing *key, hf_status refusal);

/* Frees the key, unless it has passed to another hold. */
void hfi_key_remove(const call *c, uint64_t buyer, uint64_t key, hf_hold_id id);

#endif
