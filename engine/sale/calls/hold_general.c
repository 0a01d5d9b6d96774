#include "sale/calls/hold_general.h"

#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/calls/precedence.h"
#include "sale/calls/request.h"
#include "sale/lifecycle/attempt.h"
#include "sale/lifecycle/expiry.h"

/* hfi_answer_repeat, where the key has led to `id`. */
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
    if (answer == HF_OK)
        out->repeat = true;
    return answer;
}

hf_status hfi_answer_repeat(call *c, const hf_request *request, uint64_t digest, hf_hold *out)
{
    if (!request->key)
        return HF_GONE;
    buyer_lookup l;
    buyer_lookup_start(c->sale, request->buyer, request->key, &l);
    hfi_buyer_lookup_read(c->sale, &l);
    return l.key_id ? answer_from_key(c, l.key_id, request, digest, out) : HF_GONE;
}

/* So that the hold's release can take the fast path. */
static shape_code shape_that_fits(const hf_sale *sale, const plan *p, uint64_t key)
{
    if (p->cart.count - 1 >= FAST_LINES || p->demand.count > FAST_NEEDS)
        return SHAPE_GENERAL;
    const bool limits = p->demand.count || is_indexed(sale, key) || sale->feed || sale->waiting;
    return limits ? SHAPE_SMALL : SHAPE_SEATS;
}

/* One try at a request. */
typedef struct holding {
    const hf_request *request;
    const hold_terms *terms;
    plan plan;
    buyer_lookup buyer; /* started, if is_indexed */
    claim claim;
} holding;

static hf_status commit_entry(call *c, const claim *wanted)
{
    const uint32_t index = word_index(wanted->hold.id);
    if (!hfi_waiting_enter(c->sale, index))
        return HF_BUSY;
    const hf_status answer = commit_hold(c, wanted, STATUS_WAITING, GENERAL);
    if (answer != HF_OK)
        hfi_waiting_leave(c->sale, index);
    return answer;
}

static hf_status commit_on_terms(call *c, void *context)
{
    holding *h = context;
    const claim *wanted = &h->claim;
    if (!wanted->hold.line_count)
        return commit_entry(c, wanted);
    if (c->sale->waiting && !hfi_keeps_its_turn(c, &h->plan))
        return HF_BUSY;
    if (!h->terms->step)
        return commit_hold(c, wanted, 0, GENERAL);
    const hf_hold_id id = wanted->hold.id;
    return hfi_step_add_new(h->terms->step, c, id, status_granted(id, wanted->verb, wanted->code))
               ? HF_OK
               : HF_BUSY;
}

/* An offer needs a record before it frees its entry's. If entries could take the last one, a long
 * list would stop all offers. So a party keeps a spare record in hand while it joins. */
static hf_status attempt_with_any_spare(call *c, holding *h)
{
    hf_hold_id spare = 0;
    if (!h->claim.hold.line_count) {
        key_announce(c);
        if (!(spare = record_take(c)))
            return HF_FULL;
        /* With an earlier entry's line in it, the spare would look like a party that is joining. */
        STORE(&record_of(c->sale, spare)->body.digest, 0, RELEASE);
    }
    const hf_status answer = attempt(c, &h->claim, (committer){commit_on_terms, h}, GENERAL);
    if (spare)
        record_free(c, word_index(spare), status_pending(spare));
    return answer;
}

static hf_status attempt_plan(call *c, holding *h)
{
    plan *p = &h->plan;
    claim *wanted = &h->claim;
    wanted->code = shape_that_fits(c->sale, p, wanted->hold.key);
    wanted->seat_count = p->cart.seats.count;
    (void)call_now_ms(c);
    for (bool more_are_due = true;; more_are_due = expire_due(c, ALL_HOLDS, 1)) {
        /* A hold that this call has expired may have shared the buyer's bucket. */
        if (c->expired && is_indexed(c->sale, wanted->hold.key) &&
            !lookup_is_current(&wanted->buyer->home))
            return HF_BUSY;
        demand_choose_sources(c, &p->demand);
        const hf_status answer = attempt_with_any_spare(c, h);
        if (answer != HF_FULL)
            return answer;
        const hf_status kept = hfi_free_kept_records(c->sale);
        if (kept == HF_BEHIND || (kept != HF_OK && !more_are_due))
            return kept;
    }
}

static claim claim_for(const hf_sale *sale, holding *h)
{
    const hf_request *request = h->request;
    const cart *wanted = &h->plan.cart;
    claim made = {.hold = hold_asked(sale, request, h->terms->verb, wanted->count),
                  .verb = h->terms->verb,
                  .lines = wanted->lines,
                  .seats = wanted->seats.items,
                  .demand = &h->plan.demand,
                  .buyer = &h->buyer,
                  .flags = request->flags};
    made.hold.key = request->key;
    made.hold.request_digest = h->terms->digest;
    if (!wanted->count) {
        made.hold.state = HF_HOLD_WAITING;
        made.hold.revision = h->terms->turn;
        made.hold.ms_left = request->ttl_ms;
    }
    return made;
}

/* Whether to answer HF_BUSY in place of a refusal. An offer does not for a duplicate that has
 * stalled, since every later party would wait for that. */
static bool blames_a_duplicate(call *c, const holding *h, uint64_t misses, hf_status refusal)
{
    if (!hfi_duplicate_was_at_work(c->sale, &h->buyer, misses, refusal))
        return false;
    const bool is_offer = h->terms->step && h->terms->turn != LAST_OF_ALL;
    return !is_offer || !lookup_is_current(&h->buyer.home) ||
           !hfi_seat_work_stalled(c->sale, call_now_ms(c));
}

static hf_status plan_and_attempt(call *c, holding *h, hf_hold *out)
{
    const hf_request *request = h->request;
    plan *p = &h->plan;
    const uint64_t misses = request->key ? key_misses(c->sale) : 0;
    if (is_indexed(c->sale, request->key))
        hfi_buyer_lookup_read(c->sale, &h->buyer);
    if (request->key && h->buyer.key_id) {
        const hf_status answer =
            answer_from_key(c, h->buyer.key_id, request, h->terms->digest, out);
        if (answer != HF_GONE)
            return answer;
    }
    if (request->granted && request->room < p->cart.count) {
        out->line_count = p->cart.count;
        return HF_NO_ROOM;
    }
    h->claim = claim_for(c->sale, h);
    hf_status answer = c->sale->waiting ? hfi_plan_in_turn(c, p) : hfi_plan(c, p);
    if (answer == HF_OK)
        answer = h->terms->only_looks ? HF_BUSY : attempt_plan(c, h);
    key_withdraw(c);
    if (answer == HF_OK) {
        lines_export(p->cart.lines, p->cart.count, request->granted);
        *out = h->claim.hold;
    } else if (request->key && answer != HF_BUSY && answer != HF_BEHIND &&
               blames_a_duplicate(c, h, misses, answer)) {
        return HF_BUSY;
    }
    return answer;
}

hf_status hfi_try_hold(call *c, const hf_request *request, const hold_terms *terms, hf_hold *out,
                       hf_refusal *why)
{
    const hf_sale *sale = c->sale;
    holding h;
    plan *p = &h.plan;
    h.request = request;
    h.terms = terms;
    if (!hfi_cart_measure(sale, request->lines, request->line_count, &p->cart))
        return HF_INVALID;
    line lines[p->cart.count + 1];
    uint32_t seats[p->cart.count + 1];
    need needs[most_needs(sale, p->cart.count)];
    p->cart.lines = lines;
    p->cart.seats.items = seats;
    if (!hfi_cart_name(sale, &p->cart))
        return HF_INVALID;
    /* Field by field, since compilers zero a struct of this size with a slow string instruction. */
    p->demand = demand_new(needs);
    p->old_lines = NULL;
    p->old_count = 0;
    p->own = (sorted_list){.items = seats};
    p->buyer = request->buyer;
    p->flags = request->flags;
    p->turn = terms->turn;
    p->same_in = terms->same_in;
    p->same_as = terms->same_as;
    p->why = (hf_refusal){0};
    if (is_indexed(sale, request->key))
        buyer_lookup_start(sale, request->buyer, request->key, &h.buyer);
    c->key_tag = request->key ? key_tag(&h.buyer) : 0;
    const hf_status answer = plan_and_attempt(c, &h, out);
    key_withdraw(c);
    c->key_tag = 0;
    *why = p->why;
    return answer;
}

hf_status hfi_hold_general(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why,
                           record_state verb)
{
    const hold_terms terms = {
        .verb = verb,
        .digest = request->key ? request_digest(request->lines, request->line_count, verb) : 0,
        .turn = LAST_OF_ALL};
    call c = call_begin(sale);
    hf_refusal cause;
    hf_status answer;
    uint32_t attempts = 0;
    do
        answer = hfi_try_hold(&c, request, &terms, out, &cause);
    while (answer == HF_BUSY && hfi_try_again(&c, &attempts));
    if (answer != HF_INVALID)
        call_count(&c, STAT_GENERAL_PATH);
    if (answer == HF_OK && out->repeat)
        call_count(&c, STAT_REPEATS);
    return answer == HF_OK ? HF_OK : hfi_refuse(&c, answer, &cause, why);
}
