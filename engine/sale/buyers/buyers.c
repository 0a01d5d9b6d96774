#include "sale/buyers/buyers.h"

void hfi_buyer_lookup_read(const hf_sale *sale, buyer_lookup *l)
{
    buyer_lookup_read(sale, l);
}

hf_hold_id hfi_spilled_key_find(const hf_sale *sale, uint64_t buyer, uint64_t key)
{
    return hfi_lookup(sale, buyer, key).value.id;
}

/* Makes a spilled key lead to `to`, or with 0 removes it. False if it does not lead to `from`. */
static bool replace_spilled_key(const call *c, uint64_t buyer, uint64_t key, hf_hold_id from,
                                hf_hold_id to)
{
    for (;;) {
        const lookup l = hfi_lookup(c->sale, buyer, key);
        if (l.value.id != from)
            return false;
        if (lookup_write(c, &l, (entry_value){.key = key, .id = to, .units = l.value.units}))
            return true;
    }
}

bool hfi_further_hold_enter(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                            hf_hold_id key_id, hf_hold_id id)
{
    const call c = call_on(sale, thread);
    if (key && !replace_spilled_key(&c, buyer, key, key_id, id))
        return false;
    hfi_buyer_holds_add(&c, buyer, word_index(id));
    return true;
}

void hfi_further_hold_leave(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                            hf_hold_id id)
{
    const call c = call_on(sale, thread);
    hfi_buyer_holds_remove(&c, buyer, word_index(id));
    if (key)
        (void)replace_spilled_key(&c, buyer, key, id, 0);
}

void hfi_buyer_leave(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                     hf_hold_id id, int64_t units)
{
    const call c = call_on(sale, thread);
    buyer_lookup l;
    buyer_lookup_start(sale, buyer, key, &l);
    buyer_leave(&c, &l, id, units);
}
