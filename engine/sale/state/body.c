#include "sale/state/body.h"

void hfi_chain_read(const hf_sale *sale, uint32_t first, line *lines, uint32_t count)
{
    uint32_t done = 0;
    for (uint32_t item = first; item;) {
        const chunk *from = heap_item(sale, item);
        for (uint32_t slot = 0; slot < CHUNK_LINES && done < count; slot++)
            lines[done++].bits = LOAD(&from->lines[slot], ACQUIRE);
        if (done == count)
            return;
        item = LOAD(&from->next, ACQUIRE);
    }
    /* The chain was freed and reused meanwhile, which the caller will find out. */
    while (done < count)
        lines[done++].bits = 0;
}

hf_hold hfi_body_describe(call *c, const body *b, uint32_t set)
{
    const int64_t age_ms = (int64_t)call_now_ms(c) - LOAD(&b->start_ms, ACQUIRE);
    hf_hold hold = {.venue_fingerprint = c->sale->fingerprint,
                    .age_ms = age_ms > 0 ? (uint64_t)age_ms : 0};
    hold.id = LOAD(&b->id, ACQUIRE);
    hold.revision = LOAD(&b->revision[set], ACQUIRE);
    hold.buyer = LOAD(&b->buyer, ACQUIRE);
    hold.key = LOAD(&b->key, ACQUIRE);
    hold.request_digest = LOAD(&b->digest, ACQUIRE);
    hold.line_count = body_line_count(b, set);
    return hold;
}
