/* The section for what the waiting list has beside its entries, which are among the holds. Of
 * several lists that stand in a call's way, a refusal names the first, so their order is saved. */
#include "sale/stock/waiting.h"

#include "sale/image/sections.h"
#include "sale/seating/cart.h"

void hfi_save_waiting(call *c, writer *to)
{
    const hf_sale *sale = c->sale;
    const uint32_t last_turn = sale->waiting ? LOAD(&sale->waiting->last_turn, RELAXED) : 0;
    if (!last_turn)
        return;
    put(to, 4, last_turn);
    for (uint32_t list = 0; list < lists_end(sale); list++)
        if (list_awaited(sale, list))
            put(to, 8, list_awaited(sale, list));
}

hf_status hfi_load_waiting(loading *job, reader *from)
{
    const hf_sale *sale = job->call.sale;
    if (!bytes_left(from))
        return HF_OK;
    const uint32_t last_turn = get_u32(from);
    if (!sale->waiting || !last_turn || last_turn == LAST_OF_ALL)
        return DAMAGED(job, "the sale cannot have given out %u turns", last_turn);
    STORE(&sale->waiting->last_turn, last_turn, RELAXED);
    /* On an edited map, the entries make their lists anew. */
    if (is_edited(&job->numbers))
        (void)get_bytes(from, bytes_left(from));
    for (uint32_t list = 0; bytes_left(from); list++) {
        const uint64_t awaited = get(from, 8);
        if (list == sale->waiting->capacity || awaited > AWAITED_MASK ||
            !hfi_can_be_awaited(sale, awaited_line(awaited)))
            return DAMAGED(job, "the sale cannot have had waiting list %u", list);
        STORE(&sale->waiting->lines[list], awaited, RELAXED);
        STORE(&sale->waiting->end, list + 1, RELAXED);
    }
    return HF_OK;
}
