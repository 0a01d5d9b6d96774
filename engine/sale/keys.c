/* An attempt lists its key before it takes a seat or a unit, and removes it after giving them back.
 * So if a key's bucket has not changed since it was found free, no twin stood in the way, unless it
 * had taken only its record, was retiring a lapsed hold, or had been aborted and not yet given its
 * units back. For those times its lane announces the key. The shared lane has only the sum of its
 * announcements, so there a twin among other keyed calls is recognised only against HF_FULL.
 *
 * A twin whose own reading of the bucket was stale fails to list the key, and so would come and go
 * without a trace. The sale counts those misses, which are rare. */
#include "sale/keys.h"

#include "sale/expiry.h"
#include "sale/inspect.h"

uint64_t hfi_request_digest(const hf_request *request, record_state verb)
{
    uint64_t digest = verb == SOLD ? 2 : 1;
    for (uint32_t i = 0; i < request->line_count; i++) {
        const hf_line *l = &request->lines[i];
        digest = digest_add(digest, (uint64_t)l->id << 32 | l->units);
        digest = digest_add(digest, (uint64_t)l->tariff << 32 | l->flags << 8 | l->kind);
    }
    return digest;
}

hf_status hfi_key_answer(call *c, const listing *key, const hf_request *request, uint64_t digest,
                         hf_hold *out)
{
    const hf_hold_id id = key->value;
    if (!id)
        return HF_GONE;
    const record_state state = status_state(hfi_settle(c, id));
    if (state == PENDING)
        return HF_BUSY;
    hf_hold hold;
    if (hfi_inspect(c, id, &hold, NULL, 0) != HF_OK)
        return HF_GONE;
    if (hold.request_digest != digest)
        return HF_KEY_CONFLICT;
    const hf_status answer = hfi_inspect(c, id, out, request->granted, request->room);
    if (answer == HF_OK)
        out->repeat = true;
    return answer;
}

bool hfi_key_contested(const hf_sale *sale, const listing *key, uint64_t misses, hf_status refusal)
{
    /* The refusal may rest on relaxed readings of a twin's seats or record. This acquires the
     * announcement and the listing that came before the twin's CAS on those. */
    fence_after_loads();
    for (uint32_t i = 0;
         refusal != HF_TAKEN && refusal != HF_BUSY && i < LOAD(&sale->lanes_used, SEQ_CST); i++) {
        const uint64_t announced = LOAD(&lane_at(sale, i)->key_in_flight, SEQ_CST);
        if (announced == key_tag(key) || (i == SHARED_LANE && announced && refusal == HF_FULL))
            return true;
    }
    /* Such a twin took no seat. */
    if (refusal != HF_TAKEN && key_misses(sale) != misses)
        return true;
    return !listing_is_current(key);
}

void hfi_key_remove(const call *c, uint64_t buyer, uint64_t key, hf_hold_id id)
{
    listing l = listing_find(c->sale, buyer, key);
    while (l.value == id && !hfi_listing_write(c, &l, 0))
        hfi_listing_read(c->sale, &l);
}
