/* Hold and buy.
 *
 * Why it is all or nothing. An attempt takes its seats and units in the name of a PENDING record,
 * and is granted by one CAS to HELD or SOLD. A rival who finds the attempt overdue makes it DEAD
 * first and only then takes a seat, so an attempt that lost a seat cannot be granted. Whatever
 * happens, only the owner gives back the units and frees the record. */
#include "sale/hold.h"

#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/keys.h"
#include "sale/plan.h"
#include "sale/seats.h"

typedef struct attempt {
    plan plan;
    hf_hold hold; /* as it will be if granted */
    record_state verb;
    uint64_t due_ms;
    listing key; /* if the hold has one */
    bool missed; /* the key could not be listed */
} attempt;

/* Areas count the seats before the grant, so that nobody can subtract them first. */
static bool publish(const call *c, attempt *a, record *r)
{
    const cart *taken = &a->plan.cart;
    const status pending = status_new(word_serial(a->hold.id), PENDING);
    tally_seats(c, taken->lines, taken->count, 1);
    if (a->verb == HELD)
        deadline_enter(c->sale, a->hold.id, trees_of_demand(c->sale, &a->plan.demand), a->due_ms);
    if (status_swap(r, pending, status_with_state(pending, a->verb)))
        return true;
    tally_seats(c, taken->lines, taken->count, -1);
    return false;
}

/* Seats come before units, so that the loser of a seat never moves a gate. */
static bool take_and_publish(call *c, attempt *a, record *r)
{
    const seat_list *seats = &a->plan.cart.seats;
    demand *d = &a->plan.demand;
    uint32_t taken = 0;
    demand_announce(c, d);
    while (taken < seats->count && seat_take(c, seats->seats[taken], a->hold.id))
        taken++;
    if (taken == seats->count && hfi_demand_take(c, d)) {
        if (demand_stands(c->sale, d) && publish(c, a, r))
            return true;
        hfi_demand_undo(c, d);
    }
    demand_withdraw(c, d);
    while (taken)
        seat_replace(c->sale, seats->seats[--taken], a->hold.id, SEAT_FREE);
    return false;
}

static hf_status fill_record(call *c, attempt *a)
{
    const cart *wanted = &a->plan.cart;
    const hf_hold *hold = &a->hold;
    record *r = record_of(c->sale, hold->id);
    uint32_t chain;
    if (!chain_make(c, 0, wanted->lines, wanted->count, &chain))
        return HF_FULL;
    record_fill(r, hold, (int64_t)call_now_ms(c), wanted->lines, chain,
                trees_of_demand(c->sale, &a->plan.demand), a->due_ms);

    a->missed = hold->key && !hfi_listing_write(c, &a->key, hold->id);
    if (!a->missed) {
        if (take_and_publish(c, a, r))
            return HF_OK;
        if (hold->key)
            hfi_key_remove(c, hold->buyer, hold->key, hold->id);
    }
    chain_free(c, chain);
    return HF_BUSY;
}

static hf_status use_record(call *c, attempt *a)
{
    a->hold.id = record_take(c);
    if (!a->hold.id)
        return HF_FULL;
    const uint64_t outer = lane_begin(c);
    a->missed = false;
    const hf_status answer = fill_record(c, a);
    if (answer != HF_OK)
        record_free(c, word_index(a->hold.id), word_serial(a->hold.id));
    if (a->missed)
        key_count_miss(c->sale);
    lane_end(c, outer);
    return answer;
}

static hf_status take(call *c, attempt *a)
{
    a->due_ms = a->verb == HELD ? call_now_ms(c) + a->hold.ms_left : NEVER_MS;
    if (a->verb == HELD && a->due_ms >= NEVER_MS)
        return HF_CLOCK_RANGE;
    key_announce(c);
    hf_status answer = use_record(c, a);
    for (bool more = true; more && answer == HF_FULL; answer = use_record(c, a))
        more = retire_due(c, ALL_HOLDS, 1);
    return answer;
}

/* HF_BUSY for a lost race. */
static hf_status try_once(call *c, attempt *a, const hf_request *request, hf_hold *out)
{
    const cart *wanted = &a->plan.cart;
    const uint64_t misses = request->key ? key_misses(c->sale) : 0;
    if (request->key) {
        a->key = listing_find(c->sale, request->buyer, request->key);
        c->key_tag = key_tag(&a->key);
        const hf_status answer = hfi_key_answer(c, &a->key, request, a->hold.request_digest, out);
        if (answer == HF_OK)
            call_count(c, STAT_REPEATS);
        if (answer != HF_GONE)
            return answer;
    }
    if (request->granted && request->room < wanted->count) {
        out->line_count = wanted->count;
        return HF_NO_ROOM;
    }
    hf_status answer = hfi_plan(c, &a->plan);
    if (answer == HF_OK)
        answer = take(c, a);
    key_withdraw(c);
    if (answer != HF_OK)
        return request->key && hfi_key_contested(c->sale, &a->key, misses, answer) ? HF_BUSY
                                                                                   : answer;
    call_count(c, STAT_HOLDS);
    if (a->verb == SOLD)
        hfi_tally_sold(c, wanted->lines, wanted->count, 1);
    lines_export(wanted->lines, wanted->count, request->granted);
    *out = a->hold;
    return HF_OK;
}

hf_status hfi_hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why,
                   record_state verb)
{
    attempt a;
    cart *wanted = &a.plan.cart;
    if (!hfi_cart_measure(sale, request->lines, request->line_count, wanted))
        return HF_INVALID;
    line lines[wanted->count];
    uint32_t seats[wanted->count];
    need needs[most_needs(sale, wanted->count)];
    wanted->lines = lines;
    wanted->seats.seats = seats;
    a.plan.own = (seat_list){0};
    a.hold = hold_asked(sale, request, verb, wanted->count);
    a.hold.key = request->key;
    a.hold.request_digest = request->key ? hfi_request_digest(request, verb) : 0;
    a.verb = verb;

    call c = call_begin(sale);
    hf_status answer;
    uint32_t attempts = 0;
    do {
        if (!hfi_cart_name(sale, wanted))
            return HF_INVALID;
        demand_start(&a.plan.demand, sale, needs, request->buyer, request->flags);
        answer = try_once(&c, &a, request, out);
        key_withdraw(&c);
    } while (answer == HF_BUSY && hfi_try_again(&c, &attempts));
    return answer == HF_OK ? HF_OK : refuse(&c, answer, &a.plan.why, why);
}
