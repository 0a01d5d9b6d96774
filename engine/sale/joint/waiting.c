/* Joining a waiting list, a party's place, and offers. stock/waiting.h has the lists, and
 * calls/precedence.h what keeps others behind them. */
#include "sale/stock/waiting.h"

#include "sale/calls/hold_general.h"
#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/calls/request.h"
#include "sale/lifecycle/expiry.h"
#include "sale/state/body.h"

/* ---- joining ---- */

/* 0 if all have been given out. */
static uint32_t take_turn(const hf_sale *sale)
{
    uint32_t last = LOAD(&sale->waiting->last_turn, RELAXED);
    while (last + 1 < LAST_OF_ALL)
        if (CAS(&sale->waiting->last_turn, &last, last + 1, RELAXED, RELAXED))
            return last + 1;
    return 0;
}

static hf_status check_buyer(call *c, const hf_request *request, hf_refusal *why)
{
    need items[most_charges(c->sale, request->line_count)];
    const charges all = hfi_request_charges(c->sale, request, items);
    uint32_t scope;
    return hfi_check_charges(c, &all, why, &scope);
}

/* `turn` is 0 at first. Later tries keep it, so that how many a join takes shows in no answer. */
static hf_status try_to_join(call *c, const hf_request *request, uint32_t *turn, hf_hold *out,
                             hf_refusal *why)
{
    const hf_request empty = {
        .buyer = request->buyer, .key = request->key, .ttl_ms = request->ttl_ms};
    hold_terms terms = {.verb = HELD, .digest = awaited_pack(*request->lines, request->flags)};
    hf_status answer = hfi_answer_repeat(c, &empty, terms.digest, out);
    if (answer != HF_GONE || (answer = check_buyer(c, request, why)) != HF_OK)
        return answer;
    while (!hfi_waiting_has_list(c->sale, terms.digest))
        if (!expire_due(c, ALL_HOLDS, SIZE_MAX))
            return HF_FULL;
    terms.turn = *turn = *turn ? *turn : take_turn(c->sale);
    return terms.turn ? hfi_try_hold(c, &empty, &terms, out, why) : HF_FULL;
}

hf_status hf_sale_join(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why)
{
    if (!sale || !request || !out || !request_is_valid(sale, request, HELD) || !request->buyer ||
        request->line_count != 1 || !hfi_can_be_awaited(sale, *request->lines))
        return HF_INVALID;
    call c = call_begin(sale);
    hf_refusal cause;
    hf_status answer;
    uint32_t attempts = 0, turn = 0;
    do
        answer = try_to_join(&c, request, &turn, out, &cause);
    while (answer == HF_BUSY && hfi_try_again(&c, &attempts));
    if (answer == HF_OK && out->repeat)
        call_count(&c, STAT_REPEATS);
    return answer == HF_OK ? HF_OK : hfi_refuse(&c, answer, &cause, why);
}

/* ---- a party's place ---- */

/* 0 for one area, 1 for a category, 2 for any area. */
static uint32_t breadth(hf_line l)
{
    return l.id == HF_ANY_AREA ? 2 : l.kind != HF_LINE_POOL && l.kind != HF_LINE_BEST;
}

/* Two scopes share an area only if the broader has all of the narrower, so one area settles it. */
static bool scopes_overlap(const hf_sale *sale, hf_line a, hf_line b)
{
    const layout *venue = sale->layout;
    const hf_line narrow = breadth(a) < breadth(b) ? a : b, broad = breadth(a) < breadth(b) ? b : a;
    if (breadth(a) == breadth(b))
        return a.kind == b.kind && a.id == b.id;
    if (!breadth(narrow))
        return hfi_line_reaches(sale, broad, narrow.id);
    const span positions = venue->categories[narrow.id].segments;
    if (!kind_is_best(narrow.kind) || positions.first == positions.end)
        return false;
    const segment *best = &venue->segments[venue->segment_at[BY_CATEGORY][positions.first]];
    return hfi_line_reaches(sale, broad, seat_area(sale, best->seats.first));
}

hf_status hf_sale_get_place(hf_sale *sale, hf_hold_id id, uint32_t *place, hf_line *awaits)
{
    if (!sale)
        return HF_INVALID;
    call c = call_begin(sale);
    hf_hold waiting;
    const hf_status answer = hfi_inspect(&c, id, &waiting, NULL, 0);
    if (answer != HF_OK || waiting.state != HF_HOLD_WAITING)
        return answer != HF_OK ? answer : HF_INVALID;
    const hf_line awaited = awaited_line(waiting.request_digest);
    if (awaits)
        *awaits = awaited;
    if (!place)
        return HF_OK;
    *place = 1;
    for (uint32_t list = 0, end = lists_end(sale); list < end; list++) {
        const uint64_t other = list_awaited(sale, list);
        if (other && scopes_overlap(sale, awaited, awaited_line(other)))
            *place += hfi_list_count_before(sale, list, waiting.revision, call_now_ms(&c));
    }
    return HF_OK;
}

/* ---- offers ---- */

typedef struct offering {
    call call;
    uint32_t ttl_ms;
    hf_hold *out;
    hf_line *lines;
    uint32_t room;
} offering;

/* The offer has its stock, and is a member of the step. The entry joins it last, so that a thread
 * that stops earlier does not pin it. */
static hf_status end_entry_with(offering *o, step *s, const hf_hold *offer, status entry_seen)
{
    call *c = &o->call;
    line lines[offer->line_count];
    body_read_lines(c->sale, &record_of(c->sale, offer->id)->body, 0, lines, offer->line_count);
    const successor nothing = {.due_ms = NEVER_MS};
    hf_status answer = o->lines && o->room < offer->line_count
                           ? HF_NO_ROOM
                           : hfi_step_add_live(s, c, offer->key, entry_seen, &nothing);
    answer = hfi_step_decide(s, c, answer);
    hfi_step_finish(s, answer == HF_OK);
    if (answer == HF_NO_ROOM)
        o->out->line_count = offer->line_count;
    if (answer == HF_OK) {
        *o->out = *offer;
        lines_export(lines, offer->line_count, o->lines);
    }
    return answer;
}

/* HF_NOT_FOUND if the party cannot be served now, and HF_GONE if this call has ended its entry. Two
 * threads that serve one party are concurrent duplicates, since both use the entry's id as the key.
 */
static hf_status offer_to(offering *o, waiter party)
{
    call *c = &o->call;
    status seen;
    if (!find_live_hold(c, party.id, &seen))
        return HF_BUSY;
    const record *r = record_of(c->sale, party.id);
    const hf_hold waiting = hfi_describe(c, r, seen);
    if (!status_is_still(r, seen))
        return HF_BUSY;
    const hf_line awaited = awaited_line(waiting.request_digest);
    const hf_request request = {.buyer = waiting.buyer,
                                .key = party.id,
                                .ttl_ms = o->ttl_ms,
                                .lines = &awaited,
                                .line_count = 1,
                                .flags = awaited_request_flags(waiting.request_digest)};
    step s = {.takes_stock = true};
    const hold_terms terms = {
        .verb = HELD, .digest = request_digest(&awaited, 1, HELD), .turn = party.turn, .step = &s};
    hf_hold offer;
    hf_refusal why;
    const uint64_t outer = seat_work_begin(c);
    hf_status answer = hfi_try_hold(c, &request, &terms, &offer, &why);
    if (answer == HF_OK)
        answer = offer.repeat ? HF_KEY_CONFLICT : end_entry_with(o, &s, &offer, seen);
    seat_work_end(c, outer);
    if (answer == HF_OVER_LIMIT || answer == HF_KEY_CONFLICT)
        return status_phase(seen) == IDLE && hfi_end_any(c, party.id, seen, RELEASED) ? HF_GONE
                                                                                      : HF_BUSY;
    const bool waits = answer == HF_SOLD_OUT || answer == HF_NO_RUN || answer == HF_RESTRICTED;
    return waits ? HF_NOT_FOUND : answer;
}

static hf_status offer_in_turn(offering *o)
{
    const hf_sale *sale = o->call.sale;
    (void)expire_due(&o->call, ALL_HOLDS, SIZE_MAX);
    const uint32_t lists = lists_end(sale);
    waiter firsts[lists + 1];
    for (uint32_t list = 0; list < lists; list++)
        firsts[list] = hfi_list_first(sale, list, call_now_ms(&o->call));
    for (;;) {
        waiter *earliest = NULL;
        for (waiter *w = firsts; w < firsts + lists; w++)
            if (w->id && (!earliest || w->turn < earliest->turn))
                earliest = w;
        const hf_status answer = earliest ? offer_to(o, *earliest) : HF_NOT_FOUND;
        if (!earliest || answer != HF_NOT_FOUND)
            return answer;
        earliest->id = 0;
    }
}

hf_status hf_sale_offer(hf_sale *sale, uint32_t ttl_ms, hf_hold *out, hf_line *lines, uint32_t room)
{
    if (!sale || !ttl_ms || !out)
        return HF_INVALID;
    if (!anyone_waits(sale))
        return HF_NOT_FOUND;
    offering o = {call_begin(sale), ttl_ms, out, lines, room};
    hf_status answer;
    uint32_t attempts = 0;
    do
        answer = offer_in_turn(&o);
    while (answer == HF_GONE || (answer == HF_BUSY && hfi_try_again(&o.call, &attempts)));
    return answer == HF_OK ? HF_OK : hfi_refuse(&o.call, answer, NULL, NULL);
}
