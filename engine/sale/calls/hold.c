/* Hold and buy: the fast path.
 *
 * A few named seats and pools need no planning. This file checks them, looks at the seats, picks a
 * shape (state/shape.h), and makes one attempt with the copy of lifecycle/attempt.h that is
 * compiled for it. It also refuses a seat that is plainly taken, and a plain shortage. Anything
 * else (a choice to make, a repeat, a lapsed hold, a lost race, a bad argument) goes to
 * hold_general.c with nothing taken. */
#include "sale/calls/hold.h"

#include "sale/calls/request.h"
#include "sale/calls/shortage.h"
#include "sale/lifecycle/attempt.h"

/* ---- granting ---- */

ALWAYS_INLINE bool asks_for_pool(const hf_line *asked, shape known)
{
    return known.pools && (!known.seats || asked->kind == HF_LINE_POOL);
}

/* Returns how many of the lines are seats. */
ALWAYS_INLINE uint32_t pack_lines(const hf_sale *sale, const hf_line *asked, uint32_t count,
                                  line *lines, uint32_t *seats, shape known)
{
    uint32_t seat_count = 0;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const hf_line *l = &asked[i];
        if (asks_for_pool(l, known)) {
            lines[i] = line_of_pool(l->id, l->units, l->tariff);
        } else {
            lines[i] = line_of_seat(l->id, seat_area(sale, l->id), l->tariff);
            seats[seat_count++] = l->id;
        }
    }
    return seat_count;
}

/* HF_BUSY, with nothing taken, if a wider shape or the general path has to answer. Only a part
 * has `terms`. */
ALWAYS_INLINE hf_status attempt_request(call *c, const hf_request *request, hf_hold *out,
                                        hf_refusal *why, record_state verb, const hold_terms *terms,
                                        shape known)
{
    hf_sale *sale = c->sale;
    const uint32_t count = known.lines ? known.lines : request->line_count;
    const uint64_t key = known.limits ? request->key : 0;
    const bool indexed = known.limits && is_indexed(sale, key);
    buyer_lookup buyer = {0};
    if (indexed) {
        buyer_lookup_start(sale, request->buyer, key, &buyer);
        prefetch_for_writing(buyer.home.bucket);
    }
    const uint64_t digest = !key            ? 0
                            : known.is_part ? terms->digest
                                            : request_digest(request->lines, count, verb);

    line lines[FAST_LINES];
    uint32_t seats[FAST_LINES];
    need needs[FAST_NEEDS];
    needs[0] = (need){0}; /* gcc cannot tell that it is read only if it was written */
    demand d = demand_new(needs);
    const uint32_t seat_count = pack_lines(sale, request->lines, count, lines, seats, known);
    if (known.simple_limits && UNLIKELY(!share_a_simple_tariff(sale, lines, count)))
        return HF_BUSY;
    if (known.limits && has_rules(sale) && !hfi_rules_allow(sale, request, c->now_ms))
        return HF_BUSY;
    demand_add(&d, sale, lines, count, 1, known);
    need last;
    const demand_fit fit = demand_look(c, &d, &last, known);
    if (UNLIKELY(fit == NEEDS_LEASE || (known.is_part && fit == FALLS_SHORT)))
        return HF_BUSY;
    if (UNLIKELY(fit == FALLS_SHORT))
        return hfi_refuse_shortage(sale, request, why, last.scope, last.units, c->now_ms);
    if (indexed) {
        if (!known.simple_limits)
            buyer_lookup_read(sale, &buyer);
        else if (UNLIKELY(!lookup_finds_nothing(sale, &buyer.home)))
            return HF_BUSY;
        const uint64_t limit = buyer_limit_for(sale, request->flags);
        if (UNLIKELY(buyer.key_id))
            return HF_BUSY;
        if (UNLIKELY(!buyer_has_room(&buyer, d.total.units, limit)))
            return known.is_part ? HF_BUSY
                                 : hfi_refuse_shortage(sale, request, why, BUYER_SCOPE,
                                                       d.total.units, c->now_ms);
        c->key_tag = key ? key_tag(&buyer) : 0;
    }

    claim wanted = {.hold = hold_asked(sale, request, verb, count),
                    .verb = verb,
                    .code = known.code,
                    .lines = lines,
                    .seats = seats,
                    .seat_count = seat_count,
                    .demand = &d,
                    .buyer = &buyer,
                    .flags = request->flags};
    wanted.hold.key = key;
    wanted.hold.request_digest = digest;
    const hf_status answer =
        attempt(c, &wanted, (committer){.context = known.is_part ? terms->step : NULL}, known);
    key_withdraw(c);
    if (UNLIKELY(answer != HF_OK)) {
        if (answer == HF_BUSY)
            call_count(c, STAT_RETRIES);
        return HF_BUSY;
    }
    *out = wanted.hold;
    lines_export(lines, count, request->granted);
    return HF_OK;
}

/* One copy of the steps, which leaves what it cannot answer to `otherwise`. The clock is read
 * first, so that nothing else has to be kept across that call. A thread's first call in a sale
 * finds no state of its own, and the general path makes one. */
#define FAST_PATH(name, verb, code, otherwise)                                                     \
    static NEVER_INLINE hf_status name(hf_sale *sale, const hf_request *request, hf_hold *out,     \
                                       hf_refusal *why)                                            \
    {                                                                                              \
        const uint64_t now_ms = (verb) == HELD ? timeline_now_ms(&sale->time) : sale_now_ms(sale); \
        thread_state *own = own_private_state(sale);                                               \
        call c = fast_call(sale, own, now_ms);                                                     \
        const hf_status answer =                                                                   \
            LIKELY(own) ? attempt_request(&c, request, out, why, verb, NULL, shape_of(code))       \
                        : HF_BUSY;                                                                 \
        return LIKELY(answer != HF_BUSY) ? answer : otherwise(sale, request, out, why);            \
    }

static hf_status hold_any(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return hfi_hold_general(sale, request, out, why, HELD);
}

static hf_status buy_any(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return hfi_hold_general(sale, request, out, why, SOLD);
}

FAST_PATH(hold_small, HELD, SHAPE_SMALL, hold_any)
FAST_PATH(hold_one_seat, HELD, SHAPE_ONE_SEAT, hold_small)
FAST_PATH(hold_two_seats, HELD, SHAPE_TWO_SEATS, hold_small)
FAST_PATH(hold_seats, HELD, SHAPE_SEATS, hold_small)
FAST_PATH(hold_one_pool, HELD, SHAPE_ONE_POOL, hold_small)
FAST_PATH(hold_limited_pair, HELD, SHAPE_LIMITED_PAIR, hold_small)
FAST_PATH(buy_small, SOLD, SHAPE_SMALL, buy_any)
FAST_PATH(buy_seats, SOLD, SHAPE_SEATS, buy_small)

/* ---- refusing ---- */

static NEVER_INLINE bool key_is_unused(const hf_sale *sale, const hf_request *request)
{
    buyer_lookup l;
    buyer_lookup_start(sale, request->buyer, request->key, &l);
    buyer_lookup_read(sale, &l);
    return !l.key_id;
}

/* Whether the seat that had `word` is blocked, or its hold is live. */
ALWAYS_INLINE bool word_is_plainly_taken(const hf_sale *sale, uint64_t word)
{
    if (UNLIKELY(word_kind(word) != PLAIN))
        return word_is_blocked(word);
    const record *r = record_of(sale, word);
    const uint64_t due_ms = live_until_ms(r, status_load(r), word);
    return due_ms == NEVER_MS || LIKELY(timeline_now_ms(&sale->time) < due_ms);
}

/* The seat of a line was found with `word`. The line and the verb share an argument, so that all
 * the arguments fit in registers.
 *
 * The key is looked up after the seat was read and before its hold is. A hold has its entry from
 * before it takes a seat until after it has ended. So if the key is unused and the hold is still
 * live, that hold is no duplicate of this request. */
static NEVER_INLINE hf_status refuse_seat(hf_sale *sale, const hf_request *request, hf_hold *out,
                                          hf_refusal *why, uint64_t word, uint32_t line_and_verb)
{
    thread_state *own = own_private_state(sale);
    if (UNLIKELY(!own || (request->key && !key_is_unused(sale, request)) ||
                 !word_is_plainly_taken(sale, word)))
        return hfi_hold_general(sale, request, out, why,
                                (record_state)(line_and_verb & STATE_MASK));
    const call c = call_on_private_state(sale, own);
    call_count(&c, STAT_TAKEN);
    if (why)
        *why = (hf_refusal){.line = line_and_verb >> 8};
    return HF_TAKEN;
}

/* ---- choosing the shape ---- */

ALWAYS_INLINE bool names_a_pool(const hf_sale *sale, const hf_line *l)
{
    return l->kind == HF_LINE_POOL && l->units && !l->flags && l->id < sale->layout->area_count &&
           sale->layout->areas[l->id].pooled;
}

/* Whether each line is valid and names a seat or, if `known` allows, a pool; and no seat is named
 * twice. Also finds the highest tariff, and whether any line is a pool. */
ALWAYS_INLINE bool lines_are_named(const hf_sale *sale, const hf_line *asked, uint32_t count,
                                   uint32_t *highest_tariff, bool *any_pool, shape known)
{
    uint32_t highest_seat = 0;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const hf_line *l = &asked[i];
        *highest_tariff = l->tariff > *highest_tariff ? l->tariff : *highest_tariff;
        if (UNLIKELY(!names_a_seat(sale, l))) {
            *any_pool = true;
            if (!known.pools || !names_a_pool(sale, l))
                return false;
            continue;
        }
        for (uint32_t before = 0; UNLIKELY(l->id <= highest_seat) && before < i; before++)
            if (asked[before].id == l->id && asked[before].kind == HF_LINE_SEAT)
                return false;
        highest_seat = l->id > highest_seat ? l->id : highest_seat;
    }
    return *highest_tariff < sale->tariff_count;
}

/* Whether the request has no key, and no quota, buyer index, feed or rule bears on this tariff or a
 * lower one. */
ALWAYS_INLINE bool has_no_limits(const hf_sale *sale, const hf_request *request, uint32_t tariff)
{
    return !request->key && tariff < LOAD(&sale->plain_tariffs, RELAXED);
}

static hf_status ask_for_any(hf_sale *sale, const hf_request *request, hf_hold *out,
                             hf_refusal *why, record_state verb);

/* `known` is a first guess: a shape of seats alone, or SHAPE_SMALL for any lines. */
ALWAYS_INLINE hf_status ask_for(hf_sale *sale, const hf_request *request, hf_hold *out,
                                hf_refusal *why, record_state verb, shape known)
{
    const hf_line *asked = request->lines;
    const uint32_t count = known.lines ? known.lines : request->line_count;
    uint32_t highest_tariff = 0;
    bool any_pool = false;
    if (UNLIKELY(count > FAST_LINES ||
                 !lines_are_named(sale, asked, count, &highest_tariff, &any_pool, known)))
        return (known.pools ? hfi_hold_general : ask_for_any)(sale, request, out, why, verb);

    const _Atomic uint64_t *seats = sale->seats;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t word =
            asks_for_pool(&asked[i], known) ? SEAT_FREE : LOAD(&seats[asked[i].id], ACQUIRE);
        if (word != SEAT_FREE)
            return refuse_seat(sale, request, out, why, word, i << 8 | verb);
    }

    if (LIKELY(!any_pool && has_no_limits(sale, request, highest_tariff)))
        return (verb == SOLD       ? buy_seats
                : known.lines == 2 ? hold_two_seats
                : known.lines == 1 ? hold_one_seat
                                   : hold_seats)(sale, request, out, why);
    if (UNLIKELY(most_needs(sale, count) > FAST_NEEDS))
        return hfi_hold_general(sale, request, out, why, verb);
    return (verb == SOLD       ? buy_small
            : known.lines == 2 ? hold_limited_pair
                               : hold_small)(sale, request, out, why);
}

static NEVER_INLINE hf_status ask_for_any(hf_sale *sale, const hf_request *request, hf_hold *out,
                                          hf_refusal *why, record_state verb)
{
    return ask_for(sale, request, out, why, verb, shape_of(SHAPE_SMALL));
}

static NEVER_INLINE hf_status ask_for_seats(hf_sale *sale, const hf_request *request, hf_hold *out,
                                            hf_refusal *why, record_state verb)
{
    return ask_for(sale, request, out, why, verb, shape_of(SHAPE_SEATS));
}

ALWAYS_INLINE hf_status hold_or_buy(hf_sale *sale, const hf_request *request, hf_hold *out,
                                    hf_refusal *why, record_state verb)
{
    if (UNLIKELY(!sale) || UNLIKELY(!request) || UNLIKELY(!request_is_valid(sale, request, verb)) ||
        UNLIKELY(!out))
        return HF_INVALID;
    const hf_line *first = request->lines;
    const uint32_t count = request->line_count;
    if (UNLIKELY(request->granted && request->room < count))
        return hfi_hold_general(sale, request, out, why, verb);
    if (count == 2)
        return ask_for(sale, request, out, why, verb, shape_of(SHAPE_TWO_SEATS));
    if (count == 1 && first->kind == HF_LINE_SEAT)
        return ask_for(sale, request, out, why, verb, shape_of(SHAPE_ONE_SEAT));
    if (count == 1 && verb == HELD && names_a_pool(sale, first) &&
        has_no_limits(sale, request, first->tariff))
        return hold_one_pool(sale, request, out, why);
    return (first->kind == HF_LINE_SEAT ? ask_for_seats : ask_for_any)(sale, request, out, why,
                                                                       verb);
}

hf_status hf_sale_hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return hold_or_buy(sale, request, out, why, HELD);
}

hf_status hf_sale_buy(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return hold_or_buy(sale, request, out, why, SOLD);
}

/* ---- a bundle's part ---- */

#define PART_PATH(name, code)                                                                      \
    static NEVER_INLINE bool name(const call *outer, const hf_request *request,                    \
                                  const hold_terms *terms)                                         \
    {                                                                                              \
        call c = fast_call(outer->sale, outer->thread, outer->now_ms);                             \
        c.seat_work = outer->seat_work;                                                            \
        hf_hold unwanted;                                                                          \
        return attempt_request(&c, request, &unwanted, NULL, HELD, terms, part_shape(code)) ==     \
               HF_OK;                                                                              \
    }

PART_PATH(part_of_one_seat, SHAPE_ONE_SEAT)
PART_PATH(part_of_two_seats, SHAPE_TWO_SEATS)
PART_PATH(part_of_limited_pair, SHAPE_LIMITED_PAIR)
PART_PATH(part_small, SHAPE_SMALL)

/* A shape of `known.lines` seats, or SHAPE_SMALL. */
ALWAYS_INLINE bool part_is_free(const hf_sale *sale, const hf_request *request,
                                uint32_t *highest_tariff, shape known)
{
    const hf_line *asked = request->lines;
    const uint32_t count = known.lines ? known.lines : request->line_count;
    bool any_pool = false;
    if (count != request->line_count || count > FAST_LINES ||
        !lines_are_named(sale, asked, count, highest_tariff, &any_pool, known))
        return false;
    UNROLLED
    for (uint32_t i = 0; i < count; i++)
        if (!asks_for_pool(&asked[i], known) &&
            LOAD(&sale->seats[asked[i].id], ACQUIRE) != SEAT_FREE)
            return false;
    return true;
}

bool hfi_hold_part(const call *c, const hf_request *request, const hold_terms *terms)
{
    const hf_sale *sale = c->sale;
    uint32_t tariff = 0;
    if (UNLIKELY(!c->is_private))
        return false;
    if (part_is_free(sale, request, &tariff, shape_of(SHAPE_TWO_SEATS)) &&
        (has_no_limits(sale, request, tariff) ? part_of_two_seats
                                              : part_of_limited_pair)(c, request, terms))
        return true;
    if (part_is_free(sale, request, &tariff, shape_of(SHAPE_ONE_SEAT)) &&
        has_no_limits(sale, request, tariff) && part_of_one_seat(c, request, terms))
        return true;
    return part_is_free(sale, request, &tariff, shape_of(SHAPE_SMALL)) &&
           most_needs(sale, request->line_count) <= FAST_NEEDS && part_small(c, request, terms);
}
