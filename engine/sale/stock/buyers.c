#include "sale/stock/buyers.h"

void hfi_buyer_lookup_read(const hf_sale *sale, buyer_lookup *l)
{
    buyer_lookup_read(sale, l);
}

hf_hold_id hfi_spilled_key_find(const hf_sale *sale, uint64_t buyer, uint64_t key)
{
    return hfi_lookup(sale, buyer, key).value.id;
}

bool hfi_spilled_key_replace(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                             hf_hold_id from, hf_hold_id to)
{
    const call c = call_on(sale, thread);
    for (;;) {
        const lookup l = hfi_lookup(sale, buyer, key);
        if (l.value.id != from)
            return false;
        if (lookup_write(&c, &l, (entry_value){.key = key, .id = to}))
            return true;
    }
}

void hfi_buyer_leave(hf_sale *sale, thread_state *thread, uint64_t buyer, uint64_t key,
                     hf_hold_id id, int64_t units)
{
    const call c = call_on(sale, thread);
    buyer_lookup l;
    buyer_lookup_start(sale, buyer, key, &l);
    buyer_leave(&c, &l, id, units);
}

bool hfi_buyer_add(const call *c, uint64_t buyer, int64_t units, uint64_t limit)
{
    if (!c->sale->buyer_limit || !units)
        return true;
    for (;;) {
        const lookup l = hfi_lookup(c->sale, buyer, 0);
        entry_value value = l.value;
        value.units += (uint64_t)units;
        if (units > 0 && value.units > limit)
            return false;
        if (lookup_write(c, &l, value))
            return true;
    }
}
