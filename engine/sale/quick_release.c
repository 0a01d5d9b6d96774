/* The short way through release. */
#include "sale/finish.h"
#include "sale/keys.h"
#include "sale/quick.h"

void hfi_quick_give_back(hf_sale *sale, lane *own, hf_hold_id id, uint32_t counters)
{
    const call c = call_on_private_lane(sale, own);
    const body *b = &record_of(sale, id)->body;
    const uint32_t count = body_line_count(b, 0);
    line lines[SIMPLE_LINES];
    gate_list gates;
    lines[0].bits = 0;
    body_read_lines(sale, b, 0, lines, count);
    simple_cart cart = cart_with_gates(sale, lines, count, &gates);
    const uint64_t buyer = LOAD(&b->buyer, RELAXED), key = LOAD(&b->key, RELAXED);
    if (counters <= cart.gate_count) {
        cart.gate_count = counters;
    } else if (sale->buyer_limit) {
        listing units = listing_find(sale, buyer, 0);
        (void)hfi_buyer_add(COPY_OF(&c), &units, -(int64_t)cart.units, 0);
    }
    return_stock(&c, &cart, id);
    if (key)
        hfi_key_remove(COPY_OF(&c), buyer, key, id);
    chain_free(&c, body_chain(b, 0));
}

ALWAYS_INLINE void give_back_seats(const call *c, const body *b, hf_hold_id id, uint32_t count)
{
    line lines[SIMPLE_LINES];
    body_read_lines(c->sale, b, 0, lines, count);
    const simple_cart cart = cart_without_gates(lines, count);
    return_stock(c, &cart, id);
    if (count > INLINE_LINES)
        chain_free(c, body_chain(b, 0));
}

static NEVER_INLINE void give_back_more_seats(hf_sale *sale, lane *own, hf_hold_id id,
                                              uint32_t count)
{
    const call c = call_on_private_lane(sale, own);
    give_back_seats(&c, &record_of(sale, id)->body, id, count);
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
        /* Only a hold with a gate, a key or a counted buyer has a bit in `trees`. */
        const uint32_t bare_seats = LOAD(&r->trees, RELAXED) ? 0 : body_line_count(&r->body, 0);
        call_count(&c, STAT_ENDED);
        if (bare_seats == 2)
            give_back_seats(&c, &r->body, id, 2);
        else if (bare_seats == 1)
            give_back_seats(&c, &r->body, id, 1);
        else if (bare_seats)
            give_back_more_seats(sale, c.lane, id, bare_seats);
        else
            hfi_quick_give_back(sale, c.lane, id, UINT32_MAX);
        record_free(&c, word_index(id), word_serial(id));
    }
    lane_end(&c, 0);
    return LIKELY(ended) ? HF_OK : hfi_give_up(sale, id, revision, HELD);
}
