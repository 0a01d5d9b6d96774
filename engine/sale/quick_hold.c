/* The short way through hold and buy. */
#include "sale/hold.h"
#include "sale/keys.h"
#include "sale/quick.h"

/* What a request has in the directory. Steps are given NULL where it is known to have nothing. */
typedef struct names {
    listing key;   /* if key.key is not 0 */
    listing buyer; /* if the sale has a buyer limit */
    uint64_t digest, buyer_limit;
} names;

/* Its seats may be tried whether it got them or not. */
static NEVER_INLINE void abandon(hf_sale *sale, lane *own, hf_hold_id id, uint32_t counters)
{
    call c = call_on_private_lane(sale, own);
    hfi_quick_give_back(sale, own, id, counters);
    record_free(&c, word_index(id), word_serial(id));
    lane_end(&c, 0);
    call_count(&c, STAT_RETRIES);
}

ALWAYS_INLINE uint32_t trees_of(const hf_sale *sale, const simple_cart *cart)
{
    uint32_t trees = 0;
    for (uint32_t i = 0; i < cart->gate_count; i++)
        trees |= 1U << tree_of_scope(sale, cart->gates[i]);
    return trees;
}

ALWAYS_INLINE bool take_and_publish(const call *c, const simple_cart *cart, names *n, hf_hold_id id,
                                    record_state verb, uint32_t trees, uint64_t due_ms)
{
    hf_sale *sale = c->sale;
    uint32_t gates = 0; /* taken; once the buyer is counted too, all there could be */
    tally_cart(c, cart, 1);
    const bool missed = n && n->key.key && !hfi_listing_write(COPY_OF(c), &n->key, id);
    const bool seated = !missed && swap_seats(sale, cart->lines, cart->seat_count, SEAT_FREE, id) ==
                                       cart->seat_count;
    while (seated && gates < cart->gate_count &&
           hfi_gate_take(sale, cart->gates[gates], cart->units))
        gates++;
    if (LIKELY(seated && gates == cart->gate_count) &&
        (!n || !sale->buyer_limit ||
         hfi_buyer_add(COPY_OF(c), &n->buyer, cart->units, n->buyer_limit))) {
        gates = UINT32_MAX;
        fence_after_rmw();
        if (verb == HELD)
            deadline_enter(sale, id, trees, due_ms);
        const status pending = status_new(word_serial(id), PENDING);
        const status granted = {status_with_state(pending, verb).bits | STATUS_SIMPLE};
        if (LIKELY(capacity_mode_load(sale) != LATE_CAPACITY &&
                   status_swap(record_of(sale, id), pending, granted)))
            return true;
    }
    abandon(sale, c->lane, id, gates);
    if (missed)
        key_count_miss(sale);
    return false;
}

ALWAYS_INLINE bool grant(call *c, const hf_request *request, const simple_cart *cart, names *n,
                         record_state verb, hf_hold *out)
{
    hf_sale *sale = c->sale;
    hf_hold hold = hold_asked(sale, request, verb, cart->count);
    const uint64_t due_ms = verb == HELD ? c->now_ms + hold.ms_left : NEVER_MS;
    uint32_t chain;
    if (UNLIKELY((verb == HELD && due_ms >= NEVER_MS) ||
                 !chain_make(c, 0, cart->lines, cart->count, &chain)))
        return false;
    if (UNLIKELY(!(hold.id = record_take(c)))) {
        chain_free(c, chain);
        return false;
    }
    const uint32_t trees = trees_of(sale, cart) | (n ? 1U << ALL_HOLDS : 0);
    if (n) {
        hold.key = n->key.key;
        hold.request_digest = n->digest;
    }
    (void)lane_begin(c);
    record_fill(record_of(sale, hold.id), &hold, (int64_t)c->now_ms, cart->lines, chain, trees,
                due_ms);
    if (UNLIKELY(!take_and_publish(c, cart, n, hold.id, verb, trees, due_ms)))
        return false;
    lane_end(c, 0);
    call_count(c, STAT_HOLDS);
    *out = hold;
    if (verb == SOLD)
        hfi_tally_sold(COPY_OF(c), cart->lines, cart->count, 1);
    lines_export(cart->lines, cart->count, request->granted);
    return true;
}

ALWAYS_INLINE void pack_seats(const hf_sale *sale, const hf_line *asked, uint32_t count,
                              line *lines)
{
    const uint32_t *areas = sale->seat_area;
    UNROLLED
    for (uint32_t i = 0; i < count; i++)
        lines[i] = line_of_seat(asked[i].id, areas[asked[i].id], asked[i].tariff);
}

ALWAYS_INLINE bool grant_seats(call *c, const hf_request *request, uint32_t count,
                               record_state verb, hf_hold *out)
{
    line lines[SIMPLE_LINES];
    pack_seats(c->sale, request->lines, count, lines);
    const simple_cart cart = cart_without_gates(lines, count);
    return grant(c, request, &cart, NULL, verb, out);
}

ALWAYS_INLINE bool gates_have_room(const hf_sale *sale, const simple_cart *cart)
{
    for (uint32_t i = 0; i < cart->gate_count; i++) {
        const uint64_t word = LOAD(&sale->gates[cart->gates[i]].word, RELAXED);
        if ((uint64_t)gate_taken(word) + cart->units > gate_limit(word))
            return false;
    }
    return true;
}

ALWAYS_INLINE bool grant_pool(call *c, const hf_request *request, hf_hold *out)
{
    const hf_line *asked = request->lines;
    const line only = line_of_pool(asked->id, asked->units, asked->tariff);
    const uint32_t scope = area_scope(asked->id);
    const simple_cart cart = {
        .lines = &only, .count = 1, .units = asked->units, .gate_count = 1, .gates = &scope};
    return gates_have_room(c->sale, &cart) && grant(c, request, &cart, NULL, HELD, out);
}

/* False if the key is in use or the buyer has too much. */
ALWAYS_INLINE bool look_up(const hf_sale *sale, const hf_request *request, record_state verb,
                           uint32_t units, names *n)
{
    n->key.key = n->digest = 0;
    if (request->key) {
        listing_open(sale, request->buyer, request->key, &n->key);
        if (n->key.value)
            return false;
        n->digest = hfi_request_digest(request, verb);
    }
    n->buyer_limit = request->flags & HF_IGNORE_BUYER_LIMIT ? UINT64_MAX : sale->buyer_limit;
    if (!sale->buyer_limit)
        return true;
    listing_open(sale, request->buyer, 0, &n->buyer);
    return n->buyer.value + units <= n->buyer_limit;
}

ALWAYS_INLINE bool grant_gated(call *c, const hf_request *request, record_state verb, hf_hold *out)
{
    const hf_sale *sale = c->sale;
    const hf_line *asked = request->lines;
    const span quotas = sale->tariffs[asked->tariff];
    if (quotas.end - quotas.first > SIMPLE_QUOTAS || capacity_mode_load(sale) == LATE_CAPACITY)
        return false;
    for (uint32_t i = 1; sale->most_quotas && i < request->line_count; i++)
        if (asked[i].tariff != asked->tariff)
            return false;
    line lines[SIMPLE_LINES];
    gate_list gates;
    lines[0] = line_of_pool(asked->id, asked->units, asked->tariff);
    if (asked->kind == HF_LINE_SEAT)
        pack_seats(sale, asked, request->line_count, lines);
    const simple_cart cart = cart_with_gates(sale, lines, request->line_count, &gates);
    names n;
    if (!gates_have_room(sale, &cart) || !look_up(sale, request, verb, cart.units, &n))
        return false;
    c->key_tag = request->key ? key_tag(&n.key) : 0;
    key_announce(c);
    const bool granted = grant(c, request, &cart, &n, verb, out);
    key_withdraw(c);
    return granted;
}

/* One copy of the steps for each shape of cart, so that the compiler unrolls the small ones. The
 * clock is read before anything that would have to be kept across that call. */
#define QUICK_WAY(name, verb, steps)                                                               \
    static NEVER_INLINE hf_status name(hf_sale *sale, const hf_request *request, hf_hold *out,     \
                                       hf_refusal *why)                                            \
    {                                                                                              \
        const uint64_t now_ms = sale_now_ms(sale);                                                 \
        call c = call_on_private_lane(sale, lane_at(sale, own_lane_number()));                     \
        c.now_ms = now_ms;                                                                         \
        return LIKELY(c.lane->mode == LANE_PRIVATE && (steps))                                     \
                   ? HF_OK                                                                         \
                   : hfi_hold(sale, request, out, why, verb);                                      \
    }

QUICK_WAY(hold_one_seat, HELD, grant_seats(&c, request, 1, HELD, out))
QUICK_WAY(hold_two_seats, HELD, grant_seats(&c, request, 2, HELD, out))
QUICK_WAY(hold_more_seats, HELD, grant_seats(&c, request, request->line_count, HELD, out))
QUICK_WAY(hold_pool, HELD, grant_pool(&c, request, out))
QUICK_WAY(hold_gated, HELD, grant_gated(&c, request, HELD, out))
QUICK_WAY(buy_seats, SOLD, grant_seats(&c, request, request->line_count, SOLD, out))
QUICK_WAY(buy_gated, SOLD, grant_gated(&c, request, SOLD, out))

/* `at_and_verb` has, above the verb, the line whose seat was found with that word. */
static NEVER_INLINE hf_status refuse_seat(hf_sale *sale, const hf_request *request, hf_hold *out,
                                          hf_refusal *why, uint64_t word, uint32_t at_and_verb)
{
    const record_state verb = (record_state)(at_and_verb & STATE_MASK);
    const call c = call_on_private_lane(sale, lane_at(sale, own_lane_number()));
    if (UNLIKELY(request->key || word_kind(word) != PLAIN || c.lane->mode != LANE_PRIVATE))
        return hfi_hold(sale, request, out, why, verb);
    const record *r = record_of(sale, word);
    const uint64_t due_ms = standing_until_ms(r, status_load(r), word);
    if (due_ms != NEVER_MS && UNLIKELY(due_ms <= timeline_now_ms(&sale->time)))
        return hfi_hold(sale, request, out, why, verb);
    call_count(&c, (statistic)HF_TAKEN);
    if (why)
        *why = (hf_refusal){.line = at_and_verb >> 8};
    return HF_TAKEN;
}

/* Whether the request has no key, and no quota, capacity or buyer limit bears on this tariff or a
 * lower one. */
ALWAYS_INLINE bool draws_on_nothing(const hf_sale *sale, const hf_request *request, uint32_t tariff)
{
    return !request->key && tariff < sale->simple_tariffs &&
           capacity_mode_load(sale) == NO_CAPACITY;
}

ALWAYS_INLINE hf_status ask_for_seats(hf_sale *sale, const hf_request *request, hf_hold *out,
                                      hf_refusal *why, record_state verb, uint32_t count)
{
    const hf_line *asked = request->lines;
    uint32_t highest_seat = 0, highest_tariff = 0;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const hf_line *l = &asked[i];
        if (UNLIKELY(l->kind != HF_LINE_SEAT || l->units != 1 || l->flags ||
                     l->id >= sale->seat_count))
            return hfi_hold(sale, request, out, why, verb);
        for (uint32_t before = 0; UNLIKELY(l->id <= highest_seat) && before < i; before++)
            if (asked[before].id == l->id)
                return hfi_hold(sale, request, out, why, verb);
        highest_seat = l->id > highest_seat ? l->id : highest_seat;
        highest_tariff = l->tariff > highest_tariff ? l->tariff : highest_tariff;
    }

    if (UNLIKELY(highest_tariff >= sale->tariff_count))
        return hfi_hold(sale, request, out, why, verb);
    /* So that a grant waits for its two cache misses at once. */
    __builtin_prefetch(&sale->seat_area[asked->id]);
    const _Atomic uint64_t *seats = sale->seats;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t word = LOAD(&seats[asked[i].id], ACQUIRE);
        if (word != SEAT_FREE)
            return refuse_seat(sale, request, out, why, word, i << 8 | verb);
    }
    if (UNLIKELY(!draws_on_nothing(sale, request, highest_tariff)))
        return (verb == HELD ? hold_gated : buy_gated)(sale, request, out, why);
    return (verb == SOLD ? buy_seats
            : count == 2 ? hold_two_seats
            : count == 1 ? hold_one_seat
                         : hold_more_seats)(sale, request, out, why);
}

static NEVER_INLINE hf_status ask_for_more(hf_sale *sale, const hf_request *request, hf_hold *out,
                                           hf_refusal *why, record_state verb)
{
    const hf_line *l = request->lines;
    if (l->kind != HF_LINE_POOL && request->line_count <= SIMPLE_LINES)
        return ask_for_seats(sale, request, out, why, verb, request->line_count);
    if (request->line_count != 1 || !l->units || l->flags || l->id >= sale->layout->area_count ||
        !sale->layout->areas[l->id].pooled || l->tariff >= sale->tariff_count)
        return hfi_hold(sale, request, out, why, verb);
    return (verb == SOLD                                 ? buy_gated
            : draws_on_nothing(sale, request, l->tariff) ? hold_pool
                                                         : hold_gated)(sale, request, out, why);
}

ALWAYS_INLINE hf_status acquire(hf_sale *sale, const hf_request *request, hf_hold *out,
                                hf_refusal *why, record_state verb)
{
    if (UNLIKELY(!sale || !request || !out || !request_is_valid(sale, request, verb)))
        return HF_INVALID;
    const uint32_t count = request->line_count;
    if (UNLIKELY(request->granted && request->room < count))
        return hfi_hold(sale, request, out, why, verb);
    if (count == 2)
        return ask_for_seats(sale, request, out, why, verb, 2);
    if (count == 1 && request->lines->kind == HF_LINE_SEAT)
        return ask_for_seats(sale, request, out, why, verb, 1);
    return ask_for_more(sale, request, out, why, verb);
}

hf_status hf_sale_hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return acquire(sale, request, out, why, HELD);
}

hf_status hf_sale_buy(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    return acquire(sale, request, out, why, SOLD);
}
