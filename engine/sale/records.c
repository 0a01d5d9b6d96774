#include "sale/records.h"

void hfi_record_stack(hf_sale *sale, uint32_t index)
{
    /* A record taken through a hint may still be on the stack. Then this releases its FREE status
     * to take_stacked, which tries it only after clearing the flag. */
    if (!SWAP(&sale->records[index].stacked, 1, ACQ_REL))
        hfi_slab_give(&sale->record_slab, index + 1);
}

static hf_hold_id take_stacked(hf_sale *sale)
{
    for (uint32_t item; (item = hfi_slab_pop(&sale->record_slab));) {
        (void)SWAP(&sale->records[item - 1].stacked, 0, ACQ_REL);
        const hf_hold_id id = record_try(sale, item - 1);
        if (id)
            return id;
    }
    return 0;
}

/* A private lane takes several at once. It shows them as hints first, so that they stay within
 * reach if its thread stops. */
static hf_hold_id take_unused(const call *c)
{
    hf_sale *sale = c->sale;
    lane *own = c->lane;
    const uint32_t batch = c->alone ? SHELF_ITEMS : 1;
    uint32_t first = LOAD(&sale->record_slab.issued, ACQUIRE);
    while (first < sale->max_holds) {
        const uint32_t count = sale->max_holds - first < batch ? sale->max_holds - first : batch;
        for (uint32_t i = 0; i + 1 < count; i++)
            STORE(&own->hints[i], first + count - i, RELAXED);
        if (!CAS(&sale->record_slab.issued, &first, first + count, ACQ_REL, ACQUIRE))
            continue;
        if (count > 1)
            own->hint_count = count - 1;
        hf_hold_id id = record_try(sale, first);
        if (id || (id = record_take_hinted(c)))
            return id;
        first += count;
    }
    return 0;
}

static hf_hold_id take_from_other_lanes(hf_sale *sale)
{
    for (uint32_t i = 1, used = LOAD(&sale->lanes_used, SEQ_CST); i < used; i++)
        for (uint32_t slot = 0; slot < SHELF_ITEMS; slot++) {
            const uint32_t hint = LOAD(&lane_at(sale, i)->hints[slot], ACQUIRE);
            if (!hint)
                break;
            const hf_hold_id id = record_try(sale, hint - 1);
            if (id)
                return id;
        }
    return 0;
}

hf_hold_id hfi_record_find(const call *c)
{
    hf_hold_id id = take_stacked(c->sale);
    if (!id)
        id = take_unused(c);
    return id ? id : take_from_other_lanes(c->sale);
}
