/* The short way through hold, buy and release, for the commonest carts.
 *
 * A cart is simple if it is a few named seats or one pool line, and no key, buyer limit, quota or
 * capacity bears on it. These are the steps of hold.c and finish.c with nothing to sum, choose or
 * look up. Whatever else turns up (a lapsed hold, a lost race, a bad argument) is left, with
 * nothing taken, to the full way. */
#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/finish.h"
#include "sale/hold.h"
#include "sale/seats.h"

enum {
    SIMPLE_LINES = INLINE_LINES + CHUNK_LINES
};

/* Not an answer for the caller. */
#define GO_THE_FULL_WAY HF_BUSY

typedef struct simple_cart {
    bool pooled;
    uint32_t count;
    uint32_t units;
    line *lines;
} simple_cart;

ALWAYS_INLINE bool tariff_is_simple(const hf_sale *sale, uint32_t tariff)
{
    return tariff < sale->tariff_count &&
           (LIKELY(!sale->most_quotas) || sale->tariffs[tariff].first == sale->tariffs[tariff].end);
}

ALWAYS_INLINE bool seats_are_simple(const hf_sale *sale, const hf_line *asked, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const hf_line *l = &asked[i];
        if (l->kind != HF_LINE_SEAT || l->units != 1 || l->flags || l->id >= sale->seat_count ||
            !tariff_is_simple(sale, l->tariff))
            return false;
        for (uint32_t before = 0; before < i; before++)
            if (asked[before].id == l->id)
                return false;
    }
    return true;
}

ALWAYS_INLINE bool pool_is_simple(const hf_sale *sale, const hf_line *l)
{
    return l->units && !l->flags && l->id < sale->layout->area_count &&
           sale->layout->areas[l->id].pooled && tariff_is_simple(sale, l->tariff);
}

ALWAYS_INLINE hf_status look_at_seats(call *c, const hf_line *asked, uint32_t count,
                                      hf_refusal *why)
{
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t word = LOAD(&c->sale->seats[asked[i].id], ACQUIRE);
        if (LIKELY(word == SEAT_FREE))
            continue;
        const record *r = record_of(c->sale, word);
        if (word_kind(word) != PLAIN || !hold_stands(c, r, status_load(r), word))
            return GO_THE_FULL_WAY;
        call_count(c, (statistic)HF_TAKEN);
        if (why)
            *why = (hf_refusal){.line = i};
        return HF_TAKEN;
    }
    return HF_OK;
}

ALWAYS_INLINE void free_seats(const hf_sale *sale, const line *lines, uint32_t count, hf_hold_id id)
{
    for (uint32_t i = 0; i < count; i++)
        seat_replace(sale, line_seat(lines[i]), id, SEAT_FREE);
}

ALWAYS_INLINE bool take_stock(hf_sale *sale, const simple_cart *cart, hf_hold_id id)
{
    if (cart->pooled)
        return hfi_gate_take(sale, area_scope(line_area(cart->lines[0])), cart->units);
    for (uint32_t i = 0; i < cart->count; i++) {
        uint64_t word = SEAT_FREE;
        if (UNLIKELY(!seat_swap(sale, line_seat(cart->lines[i]), &word, id))) {
            free_seats(sale, cart->lines, i, id);
            return false;
        }
    }
    return true;
}

ALWAYS_INLINE void return_stock(const call *c, const simple_cart *cart, hf_hold_id id)
{
    if (cart->pooled) {
        gate_give(c->sale, area_scope(line_area(cart->lines[0])), cart->units);
        return;
    }
    tally_seats(c, cart->lines, cart->count, -1);
    free_seats(c->sale, cart->lines, cart->count, id);
}

ALWAYS_INLINE uint32_t trees_of_cart(const simple_cart *cart)
{
    return cart->pooled ? 1U << tree_of_scope(area_scope(line_area(cart->lines[0]))) : 0;
}

ALWAYS_INLINE bool take_and_publish(const call *c, const simple_cart *cart, hf_hold_id id,
                                    record_state verb, uint64_t due_ms)
{
    hf_sale *sale = c->sale;
    tally_sale(c, cart->units);
    if (LIKELY(take_stock(sale, cart, id))) {
        if (!cart->pooled)
            tally_seats(c, cart->lines, cart->count, 1);
        fence_after_rmw();
        if (verb == HELD)
            deadline_enter(sale, id, trees_of_cart(cart), due_ms);
        const status pending = status_new(word_serial(id), PENDING);
        const status granted = {status_with_state(pending, verb).bits | STATUS_SIMPLE};
        if (LIKELY(capacity_mode_load(sale) == NO_CAPACITY &&
                   status_swap(record_of(sale, id), pending, granted)))
            return true;
        return_stock(c, cart, id);
    }
    tally_sale(c, -(int64_t)cart->units);
    return false;
}

ALWAYS_INLINE hf_status grant(call *c, const hf_request *request, const simple_cart *cart,
                              record_state verb, hf_hold *out)
{
    hf_sale *sale = c->sale;
    const uint64_t now_ms = call_now_ms(c);
    hf_hold hold = hold_asked(sale, request, verb, cart->count);
    const uint64_t due_ms = verb == HELD ? now_ms + hold.ms_left : NEVER_MS;
    if (UNLIKELY((verb == HELD && due_ms >= NEVER_MS) || !(hold.id = record_take(c))))
        return GO_THE_FULL_WAY;
    uint32_t chain;
    const uint64_t outer = lane_begin(c);
    bool granted = chain_make(c, 0, cart->lines, cart->count, &chain);
    if (LIKELY(granted)) {

        record_fill(record_of(sale, hold.id), &hold, (int64_t)now_ms, cart->lines, chain,
                    trees_of_cart(cart), due_ms);
        granted = take_and_publish(c, cart, hold.id, verb, due_ms);
    }
    lane_end(c, outer);
    if (UNLIKELY(!granted)) {
        chain_free(c, chain);
        record_free(c, word_index(hold.id), word_serial(hold.id));
        call_count(c, STAT_RETRIES);
        return GO_THE_FULL_WAY;
    }
    call_count(c, STAT_HOLDS);
    if (verb == SOLD)
        hfi_tally_sold(COPY_OF(c), cart->lines, cart->count, 1);
    lines_export(cart->lines, cart->count, request->granted);
    *out = hold;
    return HF_OK;
}

ALWAYS_INLINE hf_status hold_seats(call *c, const hf_request *request, uint32_t count,
                                   record_state verb, hf_hold *out, hf_refusal *why)
{
    const hf_line *asked = request->lines;
    if (UNLIKELY(!seats_are_simple(c->sale, asked, count)))
        return GO_THE_FULL_WAY;
    const hf_status answer = look_at_seats(c, asked, count, why);
    if (answer != HF_OK)
        return answer;
    if (UNLIKELY(capacity_mode_load(c->sale) != NO_CAPACITY || c->sale->buyer_limit))
        return GO_THE_FULL_WAY;
    line lines[SIMPLE_LINES];
    for (uint32_t i = 0; i < count; i++)
        lines[i] = line_of_seat(asked[i].id, c->sale->seat_area[asked[i].id], asked[i].tariff);
    return grant(c, request, &(simple_cart){false, count, count, lines}, verb, out);
}

ALWAYS_INLINE hf_status hold_pool(call *c, const hf_request *request, record_state verb,
                                  hf_hold *out)
{
    const hf_line *l = request->lines;
    if (!pool_is_simple(c->sale, l) || capacity_mode_load(c->sale) != NO_CAPACITY ||
        c->sale->buyer_limit || hfi_gate_room(c->sale, area_scope(l->id)) < l->units)
        return GO_THE_FULL_WAY;
    line only = line_of_pool(l->id, l->units, l->tariff);
    return grant(c, request, &(simple_cart){true, 1, l->units, &only}, verb, out);
}

/* One copy of the steps for each shape of cart, so that the compiler unrolls the small ones. */
#define QUICK_WAY(name, verb, steps)                                                               \
    static NEVER_INLINE hf_status name(hf_sale *sale, const hf_request *request, hf_hold *out,     \
                                       hf_refusal *why, lane *own)                                 \
    {                                                                                              \
        call c = call_on_private_lane(sale, own);                                                  \
        const hf_status answer = steps;                                                            \
        return answer != GO_THE_FULL_WAY ? answer : hfi_hold(sale, request, out, why, verb);       \
    }

QUICK_WAY(hold_one_seat, HELD, hold_seats(&c, request, 1, HELD, out, why))
QUICK_WAY(hold_two_seats, HELD, hold_seats(&c, request, 2, HELD, out, why))
QUICK_WAY(hold_more_seats, HELD, hold_seats(&c, request, request->line_count, HELD, out, why))
QUICK_WAY(hold_one_pool, HELD, hold_pool(&c, request, HELD, out))
QUICK_WAY(buy_seats, SOLD, hold_seats(&c, request, request->line_count, SOLD, out, why))
QUICK_WAY(buy_one_pool, SOLD, hold_pool(&c, request, SOLD, out))

ALWAYS_INLINE hf_status acquire(hf_sale *sale, const hf_request *request, hf_hold *out,
                                hf_refusal *why, record_state verb)
{
    if (UNLIKELY(!sale || !request || !out || !request_is_valid(sale, request, verb)))
        return HF_INVALID;
    const uint32_t count = request->line_count;
    lane *own = lane_at(sale, own_lane_number());
    if (UNLIKELY(request->key || own->mode != LANE_PRIVATE || count > SIMPLE_LINES ||
                 (request->granted && request->room < count)))
        return hfi_hold(sale, request, out, why, verb);
    if (count == 1 && request->lines->kind == HF_LINE_POOL)
        return (verb == HELD ? hold_one_pool : buy_one_pool)(sale, request, out, why, own);
    return (verb == SOLD ? buy_seats
            : count == 2 ? hold_two_seats
            : count == 1 ? hold_one_seat
                         : hold_more_seats)(sale, request, out, why, own);
}

hf_status hf_sale_hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return acquire(sale, request, out, why, HELD);
}

hf_status hf_sale_buy(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return acquire(sale, request, out, why, SOLD);
}

ALWAYS_INLINE void give_back(const call *c, const body *b, hf_hold_id id, uint32_t count)
{
    line lines[count];
    body_read_lines(c->sale, b, 0, lines, count);
    const bool pooled = count == 1 && line_is_pool(lines[0]);
    const simple_cart cart = {pooled, count, pooled ? line_units(lines[0]) : count, lines};
    /* Also under a capacity that came since, as it was the lanes that counted these units. */
    tally_sale(c, -(int64_t)cart.units);
    return_stock(c, &cart, id);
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
    lane *own = lane_at(sale, own_lane_number());
    record *r = record_of(sale, id);
    const status held = {status_new(word_serial(id), HELD).bits | STATUS_SIMPLE};
    if (own->mode != LANE_PRIVATE || status_load(r).bits != held.bits)
        return hfi_give_up(sale, id, revision, HELD);
    call c = call_on_private_lane(sale, own);
    const uint64_t outer = lane_begin(&c);
    const bool ended = call_now_ms(&c) < deadline_ms(deadline_load(r)) &&
                       status_swap(r, held, status_with_state(held, DEAD));
    if (LIKELY(ended)) {
        const uint32_t count = body_line_count(&r->body, 0);
        call_count(&c, STAT_ENDED);
        if (count == 2)
            give_back(&c, &r->body, id, 2);
        else if (count == 1)
            give_back(&c, &r->body, id, 1);
        else
            give_back_more(sale, own, id, count);
        record_free(&c, word_index(id), word_serial(id));
    }
    lane_end(&c, outer);
    return LIKELY(ended) ? HF_OK : hfi_give_up(sale, id, revision, HELD);
}
