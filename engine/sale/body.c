#include "sale/body.h"

static shelf *own_shelf(const call *c)
{
    return c->alone ? &c->lane->chunks : NULL;
}

uint32_t hfi_chunks_write(const call *c, const line *lines, uint32_t count)
{
    uint32_t first = 0;
    while (count) {
        const uint32_t item = shelf_take(own_shelf(c), &c->sale->chunk_slab);
        if (!item) {
            hfi_chunks_free(c, first);
            return 0;
        }
        chunk *to = &c->sale->chunks[item];
        const uint32_t from = (count - 1) / CHUNK_LINES * CHUNK_LINES;
        for (uint32_t i = from; i < count; i++)
            STORE(&to->lines[i - from], lines[i].bits, RELEASE);
        STORE(&to->next, first, RELEASE);
        first = item;
        count = from;
    }
    return first;
}

void hfi_chunks_read(const hf_sale *sale, uint32_t first, line *lines, uint32_t count)
{
    const chunk *from = &sale->chunks[first];
    for (uint32_t i = 0, slot = 0; i < count; i++, slot++) {
        if (slot == CHUNK_LINES) {
            const uint32_t next = LOAD(&from->next, ACQUIRE);
            from = &sale->chunks[next];
            slot = 0;
        }
        lines[i].bits = LOAD(&from->lines[slot], ACQUIRE);
    }
}

void hfi_chunks_free(const call *c, uint32_t first)
{
    while (first) {
        const uint32_t next = LOAD(&c->sale->chunks[first].next, RELAXED);
        shelf_give(own_shelf(c), &c->sale->chunk_slab, first);
        first = next;
    }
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
