#include "sale/calls/hold_general.h"

#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/calls/request.h"
#include "sale/lifecycle/attempt.h"
#include "sale/lifecycle/expiry.h"

/* The answer to a repeat: HF_OK, HF_KEY_CONFLICT, HF_NO_ROOM, or HF_BUSY while a duplicate is at
 * work. HF_GONE if the key is free. `id` is what the key led to. */
static hf_status answer_from_key(call *c, hf_hold_id id, const hf_request *request, uint64_t digest,
                                 hf_hold *out)
{
    if (status_state(hfi_expire_if_due(c, id)) == PENDING)
        return HF_BUSY;
    hf_hold hold;
    if (hfi_inspect(c, id, &hold, NULL, 0) != HF_OK)
        return HF_GONE;
    if (hold.request_digest != digest)
        return HF_KEY_CONFLICT;
    const hf_status answer = hfi_inspect(c, id, out, request->granted, request->room);
    if (answer == HF_OK) {
        out->repeat = true;
        call_count(c, STAT_REPEATS);
    }
    return answer;
}

/* So that the hold's release can take the fast path. */
static shape_code shape_that_fits(const hf_sale *sale, const plan *p, uint64_t key)
{
    if (p->cart.count > FAST_LINES || p->demand.count > FAST_NEEDS)
        return SHAPE_GENERAL;
    return p->demand.count || is_indexed(sale, key) || sale->feed ? SHAPE_SMALL : SHAPE_SEATS;
}

static hf_status attempt_plan(call *c, plan *p, claim *wanted)
{
    wanted->code = shape_that_fits(c->sale, p, wanted->hold.key);
    wanted->seat_count = p->cart.seats.count;
    (void)call_now_ms(c);
    for (bool more_are_due = true;; more_are_due = expire_due(c, ALL_HOLDS, 1)) {
        /* A hold that this call has expired may have shared the buyer's bucket. */
        if (c->expired && is_indexed(c->sale, wanted->hold.key) &&
            !lookup_is_current(&p->buyer.home))
            return HF_BUSY;
        demand_choose_sources(c, &p->demand);
        const hf_status answer = attempt(c, wanted, GENERAL);
        if (answer != HF_FULL)
            return answer;
        const hf_status kept = hfi_free_kept_records(c->sale);
        if (kept == HF_BEHIND || (kept != HF_OK && !more_are_due))
            return kept;
    }
}

/* HF_BUSY for a lost race. */
static hf_status try_once(call *c, plan *p, claim *wanted, const hf_request *request, hf_hold *out)
{
    const uint64_t misses = request->key ? key_misses(c->sale) : 0;
    if (is_indexed(c->sale, request->key))
        hfi_buyer_lookup_read(c->sale, &p->buyer);
    if (request->key && p->buyer.key_id) {
        const hf_status answer =
            answer_from_key(c, p->buyer.key_id, request, wanted->hold.request_digest, out);
        if (answer != HF_GONE)
            return answer;
    }
    if (request->granted && request->room < p->cart.count) {
        out->line_count = p->cart.count;
        return HF_NO_ROOM;
    }
    hf_status answer = hfi_plan(c, p);
    if (answer == HF_OK)
        answer = attempt_plan(c, p, wanted);
    key_withdraw(c);
    if (answer == HF_OK) {
        lines_export(p->cart.lines, p->cart.count, request->granted);
        *out = wanted->hold;
    } else if (request->key && answer != HF_BUSY && answer != HF_BEHIND &&
               hfi_duplicate_was_at_work(c->sale, &p->buyer, misses, answer)) {
        return HF_BUSY;
    }
    return answer;
}

hf_status hfi_hold_general(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why,
                           record_state verb)
{
    plan p;
    if (!hfi_cart_measure(sale, request->lines, request->line_count, &p.cart))
        return HF_INVALID;
    line lines[p.cart.count];
    uint32_t seats[p.cart.count];
    need needs[most_needs(sale, p.cart.count)];
    p.cart.lines = lines;
    p.cart.seats.items = seats;
    p.own = (sorted_list){.items = seats};
    p.buyer_limit = buyer_limit_for(sale, request->flags);
    claim wanted = {.hold = hold_asked(sale, request, verb, p.cart.count),
                    .verb = verb,
                    .lines = lines,
                    .seats = seats,
                    .demand = &p.demand,
                    .buyer = &p.buyer};
    call c = call_begin(sale);
    call_count(&c, STAT_GENERAL_PATH);
    if (is_indexed(sale, request->key))
        buyer_lookup_start(sale, request->buyer, request->key, &p.buyer);
    if (request->key) {
        wanted.hold.key = request->key;
        wanted.hold.request_digest = request_digest(request->lines, request->line_count, verb);
        c.key_tag = key_tag(&p.buyer);
    }

    hf_status answer;
    uint32_t attempts = 0;
    do {
        if (!hfi_cart_name(sale, &p.cart))
            return HF_INVALID;
        p.demand = demand_new(needs);
        answer = try_once(&c, &p, &wanted, request, out);
        key_withdraw(&c);
    } while (answer == HF_BUSY && hfi_try_again(&c, &attempts));
    return answer == HF_OK ? HF_OK : hfi_refuse(&c, answer, &p.why, why);
}
