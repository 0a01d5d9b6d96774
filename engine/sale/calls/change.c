/* Amend, exchange and confirm_part.
 *
 * Why it is all or nothing. A change opens under a new generation, writes the spare line set, marks
 * added seats as joining and dropped ones as leaving, and takes each counter's net increase. One
 * commit then flips the line sets, and with them the meaning of every mark. Kept seats are not
 * touched. A thread that ends the hold gives back the set that is current. The changing thread
 * gives back the difference: the increase if it failed, and the decrease if it committed. */
#include "sale/calls/inspect.h"
#include "sale/calls/planner.h"
#include "sale/calls/precedence.h"
#include "sale/lifecycle/attempt.h"
#include "sale/lifecycle/expiry.h"

typedef struct edit {
    const hf_change *asked;
    record_state from, to;
    record *record;
    status opened;
    hf_hold hold; /* as it was */
    plan plan;
    charges charges;
    uint64_t returning; /* see hfi_return_begin */
    sorted_list added, dropped;
} edit;

static uint64_t mark(const edit *e, seat_kind kind)
{
    return seat_word(kind, status_generation(e->opened), word_index(e->hold.id));
}

static void list_difference(const sorted_list *of, const sorted_list *without, sorted_list *to)
{
    for (uint32_t i = 0; i < of->count; i++)
        if (!sorted_list_has(without, of->items[i]))
            to->items[to->count++] = of->items[i];
}

static void replace_all(const hf_sale *sale, const sorted_list *list, uint64_t from, uint64_t to)
{
    for (uint32_t i = 0; i < list->count; i++)
        (void)seat_replace(sale, list->items[i], from, to);
}

static void count_listed(const call *c, const sorted_list *list, int64_t sign)
{
    for (uint32_t i = 0; i < list->count; i++)
        count_seat(c, seat_area(c->sale, list->items[i]), sign);
}

static bool mark_seats(call *c, const edit *e)
{
    if (!take_seats(c, e->added.items, e->added.count, mark(e, JOINING), GENERAL))
        return false;
    /* If a dropped seat is no longer the hold's, the hold has ended, and the commit will fail. */
    replace_all(c->sale, &e->dropped, e->hold.id, mark(e, LEAVING));
    return true;
}

static hf_status flip_line_sets(const call *c, const edit *e)
{
    record *r = e->record;
    const uint32_t trees = trees_of_demand(c->sale, &e->plan.demand);
    if (e->to == HELD && trees)
        deadline_enter(c->sale, e->hold.id, trees, deadline_ms(deadline_load(r)));
    count_listed(c, &e->added, 1);
    const hf_status answer = commit_lines(c->sale, r, e->hold.id, e->opened,
                                          status_committed(e->opened, e->to), GENERAL);
    if (answer != HF_OK)
        count_listed(c, &e->added, -1);
    return answer;
}

static hf_status take_and_commit(call *c, edit *e)
{
    demand *d = &e->plan.demand;
    /* The record shows its pools before it takes units of them, for admin/clear_pool.c. */
    const uint32_t trees = LOAD(&e->record->trees, RELAXED) | trees_of_demand(c->sale, d);
    STORE(&e->record->trees, (uint16_t)trees, RELEASE);
    hf_status answer = HF_BUSY;
    demand_choose_sources(c, d);
    demand_reserve(c, d, GENERAL);
    if (mark_seats(c, e) && demand_complete(c, d, e->added.count != 0, GENERAL) &&
        hfi_channels_allow(c, &e->plan) && hfi_keeps_its_turn(c, &e->plan) &&
        hfi_charges_take(c, &e->charges)) {
        e->returning = hfi_return_begin(c->sale, call_now_ms(c));
        answer = flip_line_sets(c, e);
        if (answer == HF_OK)
            return HF_OK;
        hfi_charges_give(c, &e->charges, 1);
    }
    demand_undo(c, d, GENERAL);
    replace_all(c->sale, &e->added, mark(e, JOINING), SEAT_FREE);
    replace_all(c->sale, &e->dropped, mark(e, LEAVING), e->hold.id);
    return answer;
}

static void give_back_dropped(const call *c, edit *e)
{
    const cart *now = &e->plan.cart;
    if (e->from == SOLD)
        hfi_count_sold(c->sale, c->thread, e->plan.old_lines, e->hold.line_count, -1);
    if (e->to == SOLD)
        hfi_count_sold(c->sale, c->thread, now->lines, now->count, 1);
    count_listed(c, &e->dropped, -1);
    demand_give(c, &e->plan.demand, -1, GENERAL);
    hfi_charges_give(c, &e->charges, -1);
    replace_all(c->sale, &e->dropped, mark(e, LEAVING), SEAT_FREE);
    replace_all(c->sale, &e->added, mark(e, JOINING), e->hold.id);
}

static hf_status apply(call *c, edit *e, status seen)
{
    const cart *wanted = &e->plan.cart;
    record *r = e->record;
    const uint32_t spare = !status_set(seen);
    uint32_t chain;
    while (!chain_make(c, spare, wanted->lines, wanted->count, &chain))
        if (!expire_due(c, ALL_HOLDS, 1))
            return HF_FULL;
    const uint64_t outer = seat_work_begin(c);
    hf_status answer = HF_BUSY;
    e->opened = status_opened(seen);
    if (commit(r, seen, e->opened, CONTESTED)) {
        STORE(&r->opened_ms, call_now_ms(c), RELEASE);
        body_write_set(&r->body, spare, next_revision(e->hold.revision), wanted->lines,
                       wanted->count, chain);
        answer = take_and_commit(c, e);
        if (answer == HF_OK) {
            give_back_dropped(c, e);
            chain = body_chain(&r->body, !spare);
        }
        if (e->returning)
            hfi_return_end(c->sale, e->returning);
        hfi_change_close(c, word_index(e->hold.id));
    }
    chain_free(c, chain);
    seat_work_end(c, outer);
    return answer;
}

/* It takes a copy of the edit, because it points the copy at arrays on its own stack. */
static hf_status plan_and_apply(call *c, edit copy, status seen, hf_refusal *why)
{
    hf_sale *sale = c->sale;
    edit *e = &copy;
    plan *p = &e->plan;
    const uint32_t count = e->hold.line_count;
    line old_lines[count + 1];
    uint32_t own[count + 1], dropped[count + 1], added[p->cart.count + 1];
    need needs[most_needs(sale, count + p->cart.count)];
    need charged[most_charges(sale, count + p->cart.count)];
    body_read_lines(sale, &e->record->body, status_set(seen), old_lines, count);
    if (!status_is_still(e->record, seen))
        return HF_BUSY;
    p->old_lines = old_lines;
    p->old_count = count;
    p->own = (sorted_list){own, 0};
    for (uint32_t i = 0; i < count; i++)
        if (!line_is_pool(old_lines[i]))
            (void)sorted_list_add(&p->own, line_seat(old_lines[i]));
    p->demand = demand_new(needs);
    demand_add(&p->demand, sale, old_lines, count, -1, GENERAL);
    p->buyer = e->hold.buyer;
    p->flags = e->asked->flags;
    p->turn = LAST_OF_ALL;

    const hf_status answer = hfi_plan_in_turn(c, p);
    *why = p->why;
    if (answer != HF_OK)
        return status_is_still(e->record, seen) ? answer : HF_BUSY;
    e->charges = hfi_plan_charges(sale, p, charged);
    e->added = (sorted_list){added, 0};
    e->dropped = (sorted_list){dropped, 0};
    list_difference(&p->cart.seats, &p->own, &e->added);
    list_difference(&p->own, &p->cart.seats, &e->dropped);
    return apply(c, e, seen);
}

/* HF_BUSY for a lost race. */
static hf_status try_once(call *c, edit *e, hf_hold *out)
{
    const hf_change *asked = e->asked;
    const cart *wanted = &e->plan.cart;
    status seen;
    if (!find_live_hold(c, asked->id, &seen))
        return HF_GONE;
    if (status_state(seen) != e->from)
        return e->from == HELD ? HF_ALREADY_SOLD : HF_NOT_SOLD;
    if (!takes_changes(seen))
        return HF_INVALID;
    e->record = record_of(c->sale, asked->id);
    e->hold = hfi_describe(c, e->record, seen);
    if (asked->revision != HF_ANY_REVISION && asked->revision != e->hold.revision)
        return status_is_still(e->record, seen) ? HF_CHANGED : HF_BUSY;
    if (asked->granted && asked->room < wanted->count) {
        out->line_count = wanted->count;
        return HF_NO_ROOM;
    }
    const hf_status answer =
        status_phase(seen) == IDLE ? plan_and_apply(c, *e, seen, &e->plan.why) : HF_BUSY;
    if (answer != HF_OK)
        return answer;
    call_count(c, STAT_CHANGES);
    lines_export(wanted->lines, wanted->count, asked->granted);
    *out = e->hold;
    out->revision = next_revision(e->hold.revision);
    out->line_count = wanted->count;
    if (e->to == SOLD) {
        out->state = HF_HOLD_SOLD;
        out->ms_left = 0;
    }
    return HF_OK;
}

static hf_status change_lines(hf_sale *sale, const hf_change *change, hf_hold *out, hf_refusal *why,
                              record_state from, record_state to)
{
    edit e = {.asked = change, .from = from, .to = to};
    cart *wanted = &e.plan.cart;
    if (!sale || !change || !out || !change->revision || change->flags > HF_IGNORE_BUYER_LIMIT ||
        (to == SOLD && !change->line_count) ||
        !hfi_cart_measure(sale, change->lines, change->line_count, wanted))
        return HF_INVALID;
    line lines[wanted->count + 1];
    uint32_t seats[wanted->count + 1];
    wanted->lines = lines;
    wanted->seats.items = seats;

    call c = call_begin(sale);
    hf_status answer;
    uint32_t attempts = 0;
    do
        answer = hfi_cart_name(sale, wanted) ? try_once(&c, &e, out) : HF_INVALID;
    while (answer == HF_BUSY && hfi_try_again(&c, &attempts));
    return answer == HF_OK ? HF_OK : hfi_refuse(&c, answer, &e.plan.why, why);
}

hf_status hf_sale_amend(hf_sale *sale, const hf_change *change, hf_hold *out, hf_refusal *why)
{
    return change_lines(sale, change, out, why, HELD, HELD);
}

hf_status hf_sale_exchange(hf_sale *sale, const hf_change *change, hf_hold *out, hf_refusal *why)
{
    return change_lines(sale, change, out, why, SOLD, SOLD);
}

hf_status hf_sale_confirm_part(hf_sale *sale, const hf_change *change, hf_hold *out,
                               hf_refusal *why)
{
    return change_lines(sale, change, out, why, HELD, SOLD);
}
