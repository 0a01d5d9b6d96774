/* The short way through release. */
#include "sale/finish.h"
#include "sale/quick.h"

/* Also right under a capacity that came since, as it was the lanes that counted these units. */
ALWAYS_INLINE void give_back(const call *c, const body *b, hf_hold_id id, uint32_t count)
{
    line lines[SIMPLE_LINES];
    body_read_lines(c->sale, b, 0, lines, count);
    if (count == 1 && line_is_pool(lines[0]))
        return_stock(c, &(simple_cart){true, 1, line_units(lines[0]), lines}, id);
    else
        return_stock(c, &(simple_cart){false, count, count, lines}, id);
    if (count > INLINE_LINES)
        chain_free(c, body_chain(b, 0));
}

static NEVER_INLINE void give_back_more(hf_sale *sale, lane *own, hf_hold_id id, uint32_t count)
{
    const call c = call_on_private_lane(sale, own);
    give_back(&c, &record_of(sale, id)->body, id, count);
}

hf_status hf_sale_release(hf_sale *sale, hf_hold_id id, uint32_t revision)
{
    if (UNLIKELY(!sale || !id_is_possible(sale, id) ||
                 (revision != 1 && revision != HF_ANY_REVISION)))
        return hfi_give_up(sale, id, revision, HELD);
    const uint64_t now_ms = sale_now_ms(sale);
    call c = call_on_private_lane(sale, lane_at(sale, own_lane_number()));
    record *r = record_of(sale, id);
    const status held = {status_new(word_serial(id), HELD).bits | STATUS_SIMPLE};
    if (UNLIKELY(c.lane->mode != LANE_PRIVATE || status_load(r).bits != held.bits ||
                 deadline_ms(deadline_load(r)) <= now_ms))
        return hfi_give_up(sale, id, revision, HELD);
    c.now_ms = now_ms;
    (void)lane_begin(&c);
    const bool ended = status_swap(r, held, status_with_state(held, DEAD));
    if (LIKELY(ended)) {
        const uint32_t count = body_line_count(&r->body, 0);
        call_count(&c, STAT_ENDED);
        if (count == 2)
            give_back(&c, &r->body, id, 2);
        else if (count == 1)
            give_back(&c, &r->body, id, 1);
        else
            give_back_more(sale, c.lane, id, count);
        record_free(&c, word_index(id), word_serial(id));
    }
    lane_end(&c, 0);
    return LIKELY(ended) ? HF_OK : hfi_give_up(sale, id, revision, HELD);
}
