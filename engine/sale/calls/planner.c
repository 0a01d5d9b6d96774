#include "sale/calls/planner.h"

#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/occupancy.h"
#include "sale/seating/best_seats.h"
#include "sale/seating/pools.h"
#include "sale/stock/totals.h"

static hf_status look_at_named_seats(call *c, plan *p)
{
    for (uint32_t i = 0; i < p->cart.asked_count; i++) {
        const hf_line *l = &p->cart.asked[i];
        uint64_t word;
        if (l->kind == HF_LINE_SEAT && !sorted_list_has(&p->own, l->id) &&
            !seat_is_free(c, l->id, &word)) {
            p->why = (hf_refusal){.line = i};
            return HF_TAKEN;
        }
    }
    return HF_OK;
}

/* Expires due holds of the scope until it has room for `units`, and returns the room. */
static int64_t make_room(call *c, uint32_t scope, int64_t units)
{
    int64_t room = hfi_counter_room(c->sale, scope, units);
    for (bool more = true; more && room < units; room = hfi_counter_room(c->sale, scope, units))
        more = expire_due(c, c->sale->counters[scope].deadline_tree, 1);
    return room;
}

static hf_status check_counter(call *c, plan *p, uint32_t scope, int64_t units)
{
    const hf_sale *sale = c->sale;
    if (units <= 0)
        return HF_OK;
    const int64_t room = make_room(c, scope, units);
    if (room >= units)
        return HF_OK;
    (void)expire_due(c, ALL_HOLDS, SIZE_MAX);
    uint32_t at = 0;
    const line *lines = p->cart.lines;
    while (at + 1 < p->cart.count &&
           !draws_on(sale, line_area(lines[at]), line_tariff(lines[at]), scope))
        at++;
    p->why = (hf_refusal){.line = hfi_cart_asked_at(&p->cart, at),
                          .free = room > 0 ? (uint32_t)room : 0};
    p->why.scope = public_scope(sale, scope, &p->why.scope_id);
    return HF_SOLD_OUT;
}

static hf_status check_buyer(call *c, plan *p)
{
    const int64_t units = p->demand.total.units;
    if (p->buyer_limit == NO_BUYER_LIMIT || units <= 0)
        return HF_OK;
    uint64_t has = p->buyer.home.value.units;
    for (bool more = true; has + (uint64_t)units > p->buyer_limit;) {
        if (!more) {
            p->why =
                (hf_refusal){.free = has < p->buyer_limit ? (uint32_t)(p->buyer_limit - has) : 0};
            return HF_OVER_LIMIT;
        }
        more = expire_due(c, ALL_HOLDS, 1);
        has = hfi_lookup(c->sale, p->buyer.home.buyer, 0).value.units;
    }
    return HF_OK;
}

hf_status hfi_plan(call *c, plan *p)
{
    demand *d = &p->demand;
    hf_status answer = look_at_named_seats(c, p);
    if (answer != HF_OK)
        return answer;
    if (!p->cart.chooses)
        demand_add(d, c->sale, p->cart.lines, p->cart.count, 1, GENERAL);
    else if (!hfi_choose_seats(c, p))
        return HF_NO_RUN;
    else if (!hfi_choose_pools(c, p))
        return HF_SOLD_OUT;
    for (uint32_t i = 0; answer == HF_OK && i < d->count; i++)
        answer = check_counter(c, p, d->needs[i].scope, d->needs[i].units);
    if (answer == HF_OK)
        answer = check_counter(c, p, SALE_SCOPE, d->total.units);
    return answer == HF_OK ? check_buyer(c, p) : answer;
}

bool hfi_try_again(call *c, uint32_t *attempts)
{
    const bool counted = c->expired == 0;
    c->expired = 0;
    c->has_time = false;
    if (!counted)
        return true;
    call_count(c, STAT_RETRIES);
    if (++*attempts >= c->sale->max_attempts)
        return false;
    /* Lets the winner finish, so that the next look sees where it has left room. */
    back_off(*attempts);
    return true;
}

hf_status hfi_refuse(const call *c, hf_status answer, const hf_refusal *cause, hf_refusal *why)
{
    /* STAT_HOLDS is 0, and stands here for an answer that is not counted. */
    static const statistic counted[HF_FULL + 1] = {
        [HF_TAKEN] = STAT_TAKEN,
        [HF_SOLD_OUT] = STAT_SOLD_OUT,
        [HF_NO_RUN] = STAT_NO_RUN,
        [HF_OVER_LIMIT] = STAT_OVER_LIMIT,
        [HF_KEY_CONFLICT] = STAT_KEY_CONFLICT,
        [HF_BUSY] = STAT_BUSY,
        [HF_FULL] = STAT_FULL,
    };
    if (answer <= HF_FULL && counted[answer])
        call_count(c, counted[answer]);
    if (why && answer <= HF_OVER_LIMIT)
        *why = *cause;
    if (why && answer == HF_NO_RUN && why->scope != HF_SCOPE_NONE)
        why->free = hfi_scope_count(c->sale, why->scope, why->scope_id).free;
    return answer;
}
