#include "sale/buyers/duplicates.h"

static bool key_is_announced(const hf_sale *sale, const buyer_lookup *l, hf_status refusal)
{
    for (uint32_t i = 0, end = threads_end(sale); i < end; i++) {
        const thread_state *state = thread_at(sale, i);
        const uint64_t announced = state ? LOAD(&state->key_in_flight, SEQ_CST) : 0;
        if (announced == key_tag(l) || (i == NO_THREAD_NUMBER && announced && refusal == HF_FULL))
            return true;
    }
    return false;
}

bool hfi_duplicate_was_at_work(const hf_sale *sale, const buyer_lookup *l, uint64_t misses,
                               hf_status refusal)
{
    /* The refusal may rest on relaxed readings of a duplicate's seats or record. This acquires the
     * announcement and the entry that came before the duplicate's CAS on those. */
    fence_after_loads();
    /* A duplicate that has no entry has no seat that cannot be taken from it. */
    if (refusal != HF_TAKEN && (key_is_announced(sale, l, refusal) || key_misses(sale) != misses))
        return true;
    /* A duplicate that spilled its key and has left again has changed the buyer's entry, so that is
     * read last. */
    if (key_spills(l) && hfi_spilled_key_find(sale, l->home.buyer, l->key) != l->key_id)
        return true;
    return !lookup_is_current(&l->home);
}
