#include "sale/plan.h"

#include "sale/choose.h"
#include "sale/expiry.h"
#include "sale/seats.h"

static hf_status look_at_named_seats(call *c, plan *p)
{
    for (uint32_t i = 0; i < p->cart.asked_count; i++) {
        const hf_line *l = &p->cart.asked[i];
        uint64_t word;
        if (l->kind == HF_LINE_SEAT && !seat_list_has(&p->own, l->id) &&
            !seat_look(c, l->id, &word)) {
            p->why = (hf_refusal){.line = i};
            return HF_TAKEN;
        }
    }
    return HF_OK;
}

int64_t hfi_make_room(call *c, uint32_t scope, int64_t units)
{
    int64_t room = hfi_gate_room(c->sale, scope);
    for (bool more = true; more && room < units; room = hfi_gate_room(c->sale, scope))
        more = retire_due(c, tree_of_scope(c->sale, scope), 1);
    return room;
}

static bool line_draws_on(const hf_sale *sale, line l, uint32_t scope)
{
    const span quotas = sale->tariffs[line_tariff(l)];
    for (uint32_t i = quotas.first; i < quotas.end; i++)
        if (quota_scope(sale, sale->tariff_quotas[i]) == scope)
            return true;
    return scope == SALE_SCOPE || scope == area_scope(line_area(l));
}

static hf_status check_gate(call *c, plan *p, uint32_t scope, int64_t units)
{
    const hf_sale *sale = c->sale;
    if (units <= 0)
        return HF_OK;
    const int64_t room = hfi_make_room(c, scope, units);
    if (room >= units)
        return HF_OK;
    (void)retire_due(c, ALL_HOLDS, SIZE_MAX);
    uint32_t at = 0;
    while (at + 1 < p->cart.count && !line_draws_on(sale, p->cart.lines[at], scope))
        at++;
    const bool quota = scope >= quota_scope(sale, 0);
    p->why = (hf_refusal){
        .line = hfi_cart_asked_at(&p->cart, at),
        .scope = quota   ? HF_SCOPE_QUOTA
                 : scope ? HF_SCOPE_AREA
                         : HF_SCOPE_SALE,
        .scope_id = quota   ? scope - quota_scope(sale, 0)
                    : scope ? scope - area_scope(0)
                            : 0,
        .free = room > 0 ? (uint32_t)room : 0,
    };
    return HF_SOLD_OUT;
}

static hf_status check_buyer(call *c, plan *p)
{
    demand *d = &p->demand;
    if (!d->buyer || d->units <= 0)
        return HF_OK;
    listing *buyer = hfi_demand_buyer(c->sale, d);
    for (bool more = true; buyer->value + (uint64_t)d->units > d->buyer_limit;) {
        if (!more) {
            const bool any = buyer->value < d->buyer_limit;
            p->why = (hf_refusal){.free = any ? (uint32_t)(d->buyer_limit - buyer->value) : 0};
            return HF_OVER_LIMIT;
        }
        more = retire_due(c, ALL_HOLDS, 1);
        hfi_listing_read(c->sale, buyer);
    }
    return HF_OK;
}

hf_status hfi_plan(call *c, plan *p)
{
    demand *d = &p->demand;
    hf_status answer = look_at_named_seats(c, p);
    if (answer != HF_OK)
        return answer;
    if (p->cart.chooses)
        answer = hfi_choose(c, p);
    else
        demand_add(d, c->sale, p->cart.lines, p->cart.count, 1);
    for (uint32_t i = 0; answer == HF_OK && i < d->count; i++)
        answer = check_gate(c, p, d->needs[i].scope, d->needs[i].units);
    if (answer == HF_OK && capacity_mode_load(c->sale) != NO_CAPACITY)
        answer = check_gate(c, p, SALE_SCOPE, d->units);
    return answer == HF_OK ? check_buyer(c, p) : answer;
}

bool hfi_try_again(call *c, uint32_t *attempts)
{
    const bool counted = c->expired == 0;
    c->expired = 0;
    c->now_ms = UNREAD_MS;
    if (!counted)
        return true;
    call_count(c, STAT_RETRIES);
    if (++*attempts >= c->sale->max_attempts)
        return false;
    /* Lets the winner finish, so that the next look sees where it has left room. */
    back_off(*attempts);
    return true;
}
