#include "sale/calls/precedence.h"

#include "sale/calls/planner.h"
#include "sale/lifecycle/expiry.h"
#include "sale/stock/channels.h"
#include "sale/stock/waiting.h"

#define NO_LINE UINT32_MAX

/* A call that has not waited for its turn, or has a later one. */
typedef struct rival {
    call *call;
    plan *plan;
    bool has_taken;
} rival;

static int64_t increase_in(const demand *d, uint32_t scope)
{
    if (scope == SALE_SCOPE)
        return d->total.units;
    const uint32_t at = hfi_needs_from(d->needs, d->count, scope);
    return at < d->count && d->needs[at].scope == scope ? d->needs[at].units : 0;
}

/* Whether the rival gains this line, and a party that waits for `awaited` could have had it. */
static bool gains_from(const rival *r, line l, hf_line awaited)
{
    const hf_sale *sale = r->call->sale;
    if (!hfi_line_reaches(sale, awaited, line_area(l)))
        return false;
    if (line_is_pool(l))
        return increase_in(&r->plan->demand, area_scope(line_area(l))) > 0;
    return !sorted_list_has(&r->plan->own, line_seat(l)) &&
           tariff_may_take(sale, awaited.tariff, line_seat(l));
}

static uint32_t first_line_in_scope(const rival *r, hf_line awaited)
{
    const cart *in = &r->plan->cart;
    for (uint32_t at = 0; at < in->count; at++)
        if (gains_from(r, in->lines[at], awaited))
            return at;
    return NO_LINE;
}

/* Whether the rival leaves a counter with less room than all the parties wait for. */
static bool runs_short(const rival *r, uint32_t scope)
{
    const hf_sale *sale = r->call->sale;
    const int64_t units = increase_in(&r->plan->demand, scope);
    while (units > 0) {
        const int64_t wanted = LOAD(&sale->waiting->units, SEQ_CST) + (r->has_taken ? 0 : units);
        if (hfi_counter_room(sale, scope, wanted) >= wanted)
            break;
        if (!expire_due(r->call, ALL_HOLDS, SIZE_MAX))
            return true;
    }
    return false;
}

/* The first line that uses up the capacity, or a quota of the party's tariff. */
static uint32_t first_line_on_a_short_counter(const rival *r, hf_line awaited)
{
    const hf_sale *sale = r->call->sale;
    const cart *in = &r->plan->cart;
    if (runs_short(r, SALE_SCOPE))
        return 0;
    for (span rest = sale->tariffs[awaited.tariff]; rest.first < rest.end; rest.first++) {
        const uint32_t scope = sale->tariff_scopes[rest.first];
        const bool is_short = runs_short(r, scope);
        for (uint32_t at = 0; is_short && at < in->count; at++)
            if (draws_on(sale, line_area(in->lines[at]), line_tariff(in->lines[at]), scope))
                return at;
    }
    return NO_LINE;
}

/* Plans the party's hold as if it were a change that gives up what the rival has taken. */
static bool party_fits(const rival *r, hf_line awaited)
{
    const hf_sale *sale = r->call->sale;
    const cart *taken = &r->plan->cart;
    const demand *counted = &r->plan->demand;
    plan p = {.flags = HF_IGNORE_BUYER_LIMIT};
    (void)hfi_cart_measure(sale, &awaited, 1, &p.cart);
    line lines[p.cart.count];
    uint32_t seats[p.cart.count], own[taken->count + 1];
    need needs[most_needs(sale, p.cart.count) + counted->count];
    p.cart.lines = lines;
    p.cart.seats.items = seats;
    p.own.items = own;
    p.demand = demand_new(needs);
    (void)hfi_cart_name(sale, &p.cart);
    if (r->has_taken) {
        for (const line *l = taken->lines; l < taken->lines + taken->count; l++)
            if (!line_is_pool(*l) && gains_from(r, *l, awaited))
                (void)sorted_list_add(&p.own, line_seat(*l));
        for (const need *n = counted->needs; n < counted->needs + counted->count; n++)
            if (n->units > 0)
                demand_add_need(&p.demand, n->scope, -n->units);
        p.demand.total.units = counted->total.units > 0 ? -counted->total.units : 0;
    }
    return hfi_plan(r->call, &p) == HF_OK;
}

static hf_refusal refusal_for(const cart *in, uint32_t at, hf_line awaited)
{
    const hf_refusal why = {hfi_cart_asked_at(in, at), HF_SCOPE_AREA, awaited.id, 0};
    if (awaited.kind == HF_LINE_BEST_IN_CATEGORY || awaited.kind == HF_LINE_POOL_IN_CATEGORY)
        return (hf_refusal){why.line, HF_SCOPE_CATEGORY, awaited.id, 0};
    return awaited.id == HF_ANY_AREA ? (hf_refusal){why.line, HF_SCOPE_SALE, 0, 0} : why;
}

/* A list's parties all wait for the same line, so only its first one is asked about. */
static hf_status ask_the_lists(const rival *r)
{
    call *c = r->call;
    const hf_sale *sale = c->sale;
    if (!r->plan->cart.count || !anyone_waits(sale))
        return HF_OK;
    const uint64_t now_ms = call_now_ms(c), returns = returns_begun(sale);
    const bool was_returning = hfi_return_is_under_way(sale, now_ms);
    bool some_did_not_fit = false;
    for (uint32_t list = 0, end = lists_end(sale); list < end; list++) {
        const uint64_t packed = list_awaited(sale, list);
        if (!packed)
            continue;
        const hf_line awaited = awaited_line(packed);
        const uint32_t in_scope = first_line_in_scope(r, awaited);
        const uint32_t at =
            in_scope != NO_LINE ? in_scope : first_line_on_a_short_counter(r, awaited);
        const waiter first = at != NO_LINE ? hfi_list_first(sale, list, now_ms) : (waiter){0};
        if (!first.id || first.turn >= r->plan->turn)
            continue;
        if ((sale->waiting->strict && in_scope != NO_LINE) || party_fits(r, awaited)) {
            r->plan->why = refusal_for(&r->plan->cart, at, awaited);
            return HF_RESTRICTED;
        }
        some_did_not_fit = true;
    }
    return some_did_not_fit && (was_returning || returns_begun(sale) != returns) ? HF_BUSY : HF_OK;
}

hf_status hfi_plan_in_turn(call *c, plan *p)
{
    const hf_status answer = hfi_plan(c, p);
    return answer == HF_OK ? ask_the_lists(&(rival){c, p, false}) : answer;
}

bool hfi_keeps_its_turn(call *c, plan *p)
{
    return ask_the_lists(&(rival){c, p, true}) == HF_OK;
}
