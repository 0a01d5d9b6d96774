#include "sale/lifecycle/records.h"

void hfi_record_list_as_free(hf_sale *sale, uint32_t index)
{
    /* A record that was taken through a hint may still be on the free list. Then this swap releases
     * its FREE status to take_listed, which tries the record only after it has cleared the flag. */
    if (!SWAP(&sale->records[index].on_free_list, true, ACQ_REL))
        hfi_free_list_push(&sale->record_supply.returned, index + 1);
}

static hf_hold_id take_listed(hf_sale *sale)
{
    for (uint32_t item; (item = hfi_free_list_pop(&sale->record_supply.returned));) {
        (void)SWAP(&sale->records[item - 1].on_free_list, false, ACQ_REL);
        const hf_hold_id id = record_try(sale, item - 1);
        if (id)
            return id;
    }
    return 0;
}

/* A thread with a private state takes several at once. It shows them as hints first, so that they
 * stay within reach if it stops. */
static hf_hold_id take_unused(const call *c)
{
    hf_sale *sale = c->sale;
    thread_state *own = c->thread;
    const uint32_t batch = c->is_private ? RECORD_HINTS : 1;
    uint32_t first = LOAD(&sale->record_supply.issued, ACQUIRE);
    while (first < sale->max_holds) {
        const uint32_t count = sale->max_holds - first < batch ? sale->max_holds - first : batch;
        for (uint32_t i = 0; i + 1 < count; i++)
            STORE(&own->hints[i], first + count - i, RELAXED);
        if (!CAS(&sale->record_supply.issued, &first, first + count, ACQ_REL, ACQUIRE))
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

static hf_hold_id take_from_other_threads(hf_sale *sale)
{
    for (uint32_t i = 1, end = threads_end(sale); i < end; i++) {
        const thread_state *other = thread_at(sale, i);
        for (uint32_t slot = 0; other && slot < RECORD_HINTS; slot++) {
            const uint32_t hint = LOAD(&other->hints[slot], ACQUIRE);
            if (!hint)
                break;
            const hf_hold_id id = record_try(sale, hint - 1);
            if (id)
                return id;
        }
    }
    return 0;
}

hf_hold_id hfi_record_find(hf_sale *sale, thread_state *thread)
{
    const call c = call_on(sale, thread);
    hf_hold_id id = take_listed(sale);
    if (!id)
        id = take_unused(&c);
    return id ? id : take_from_other_threads(sale);
}
