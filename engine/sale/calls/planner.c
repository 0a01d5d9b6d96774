#include "sale/calls/planner.h"

#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/occupancy.h"
#include "sale/seating/best_seats.h"
#include "sale/seating/pools.h"
#include "sale/stock/channels.h"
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

hf_status hfi_check_charges(call *c, const charges *all, hf_refusal *why, uint32_t *scope)
{
    for (const need *n = all->items; n < all->items + all->count; n++)
        for (bool more = true; n->units > 0; more = expire_due(c, ALL_HOLDS, 1)) {
            const int64_t room = hfi_charge_room(c->sale, all, n->scope);
            if (room >= n->units)
                break;
            if (!more) {
                *why = (hf_refusal){.free = room > 0 ? (uint32_t)room : 0};
                *scope = n->scope;
                return HF_OVER_LIMIT;
            }
        }
    return HF_OK;
}

charges hfi_plan_charges(const hf_sale *sale, const plan *p, need *items)
{
    charges all = charges_new(p->buyer, p->flags, items);
    hfi_charges_add(sale, &all, p->old_lines, p->old_count, -1);
    hfi_charges_add(sale, &all, p->cart.lines, p->cart.count, 1);
    return all;
}

static hf_status check_buyer(call *c, plan *p)
{
    if (!c->sale->needs_buyer || p->flags & HF_IGNORE_BUYER_LIMIT)
        return HF_OK;
    need items[most_charges(c->sale, p->old_count + p->cart.count)];
    const charges all = hfi_plan_charges(c->sale, p, items);
    uint32_t scope;
    const hf_status answer = hfi_check_charges(c, &all, &p->why, &scope);
    while (answer != HF_OK && scope != ALL_TARIFFS &&
           p->cart.asked[p->why.line].tariff != scope - 1)
        p->why.line++;
    return answer;
}

static bool seat_is_open(const hf_sale *sale, plan *p, uint32_t asked, uint32_t seat)
{
    if (tariff_may_take(sale, p->cart.asked[asked].tariff, seat) || sorted_list_has(&p->own, seat))
        return true;
    p->why = (hf_refusal){asked, HF_SCOPE_CHANNEL, seat_channel(sale, seat), 0};
    return false;
}

/* Before the choices are made, `lines` has only the named seats. */
static bool seats_are_open(call *c, plan *p, bool chosen)
{
    if (!has_rules(c->sale))
        return true;
    (void)hfi_merges_seal(c->sale, call_now_ms(c));
    const cart *in = &p->cart;
    for (uint32_t i = 0, at = 0; i < in->asked_count; i++) {
        const hf_line_kind kind = in->asked[i].kind;
        for (uint32_t end = at + line_width(&in->asked[i]); at < end; at++)
            if ((kind == HF_LINE_SEAT || (chosen && kind_is_best(kind))) &&
                !seat_is_open(c->sale, p, i, line_seat(in->lines[at])))
                return false;
    }
    return true;
}

bool hfi_channels_allow(call *c, plan *p)
{
    return seats_are_open(c, p, true);
}

hf_status hfi_plan(call *c, plan *p)
{
    demand *d = &p->demand;
    hf_status answer = look_at_named_seats(c, p);
    if (answer != HF_OK)
        return answer;
    if (!seats_are_open(c, p, false))
        return HF_RESTRICTED;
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
    static const statistic counted[HF_RESTRICTED + 1] = {
        [HF_TAKEN] = STAT_TAKEN,
        [HF_SOLD_OUT] = STAT_SOLD_OUT,
        [HF_NO_RUN] = STAT_NO_RUN,
        [HF_OVER_LIMIT] = STAT_OVER_LIMIT,
        [HF_KEY_CONFLICT] = STAT_KEY_CONFLICT,
        [HF_BUSY] = STAT_BUSY,
        [HF_FULL] = STAT_FULL,
        [HF_RESTRICTED] = STAT_RESTRICTED,
    };
    if (answer <= HF_RESTRICTED && counted[answer])
        call_count(c, counted[answer]);
    if (why && (answer <= HF_OVER_LIMIT || answer == HF_RESTRICTED))
        *why = *cause;
    if (why && answer == HF_NO_RUN && why->scope != HF_SCOPE_NONE)
        why->free = hfi_scope_count(c->sale, why->scope, why->scope_id).free;
    return answer;
}
