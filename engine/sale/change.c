/* Amend, exchange and confirm_part.
 *
 * Why it is all or nothing. A change opens under a fresh serial, writes the spare line set, marks
 * added seats as joining and dropped ones as leaving, and takes each counter's net increase. One
 * CAS then flips the line sets, and with them the meaning of every mark. Kept seats are not
 * touched. Whoever ends the hold gives back the set that is current; the changer gives back the
 * difference, which is the increase if it failed and the decrease if it committed. */
#include "sale/body.h"
#include "sale/expiry.h"
#include "sale/finish.h"
#include "sale/inspect.h"
#include "sale/plan.h"
#include "sale/seats.h"

typedef struct edit {
    const hf_change *asked;
    record_state from, to;
    record *record;
    status opened;
    hf_hold hold; /* as it was */
    const line *old_lines;
    plan plan;
    seat_list added, dropped;
} edit;

static uint64_t mark(const edit *e, seat_kind kind)
{
    return seat_word(kind, status_serial(e->opened), word_index(e->hold.id));
}

static void list_difference(const seat_list *of, const seat_list *without, seat_list *to)
{
    for (uint32_t i = 0; i < of->count; i++)
        if (!seat_list_has(without, of->seats[i]))
            to->seats[to->count++] = of->seats[i];
}

static void replace_all(const hf_sale *sale, const seat_list *list, uint64_t from, uint64_t to)
{
    for (uint32_t i = 0; i < list->count; i++)
        seat_replace(sale, list->seats[i], from, to);
}

static void tally_list(const call *c, const seat_list *list, int64_t sign)
{
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t scope = area_scope(c->sale->seat_area[list->seats[i]]);
        lane_add(c, &c->lane->tallies[scope].taken, sign);
    }
}

/* A dropped seat that is no longer the hold's means that the hold has ended: the commit will fail.
 */
static bool mark_seats(call *c, const edit *e)
{
    for (uint32_t i = 0; i < e->added.count; i++)
        if (!seat_take(c, e->added.seats[i], mark(e, JOINING)))
            return false;
    replace_all(c->sale, &e->dropped, e->hold.id, mark(e, LEAVING));
    return true;
}

static bool commit(const call *c, const edit *e)
{
    record *r = e->record;
    const uint32_t trees = trees_of_demand(c->sale, &e->plan.demand);
    if (e->to == HELD && trees) {
        const uint32_t before = LOAD(&r->trees, RELAXED);
        STORE(&r->trees, before | trees, SEQ_CST);
        deadline_enter(c->sale, e->hold.id, trees, deadline_ms(deadline_load(r)));
    }
    tally_list(c, &e->added, 1);
    if (status_swap(r, e->opened, status_committed(e->opened, e->to)))
        return true;
    tally_list(c, &e->added, -1);
    return false;
}

static bool take_and_commit(call *c, edit *e)
{
    demand *d = &e->plan.demand;
    demand_announce(c, d);
    if (mark_seats(c, e) && hfi_demand_take(c, d)) {
        if (demand_stands(c->sale, d) && commit(c, e))
            return true;
        hfi_demand_undo(c, d);
    }
    demand_withdraw(c, d);
    replace_all(c->sale, &e->added, mark(e, JOINING), SEAT_FREE);
    replace_all(c->sale, &e->dropped, mark(e, LEAVING), e->hold.id);
    return false;
}

static void tidy_committed(const call *c, edit *e)
{
    const cart *now = &e->plan.cart;
    if (e->from == SOLD)
        hfi_tally_sold(c, e->old_lines, e->hold.line_count, -1);
    if (e->to == SOLD)
        hfi_tally_sold(c, now->lines, now->count, 1);
    tally_list(c, &e->dropped, -1);
    hfi_demand_return(c, &e->plan.demand);
    replace_all(c->sale, &e->dropped, mark(e, LEAVING), SEAT_FREE);
    replace_all(c->sale, &e->added, mark(e, JOINING), e->hold.id);
}

/* 0 and HF_ANY_REVISION are not revisions. */
static uint32_t next_revision(uint32_t revision)
{
    return revision + 1 == HF_ANY_REVISION ? 1 : revision + 1;
}

static hf_status apply(call *c, edit *e, status seen)
{
    const cart *wanted = &e->plan.cart;
    record *r = e->record;
    const uint32_t spare = !status_set(seen);
    uint32_t chain;
    while (!chain_make(c, spare, wanted->lines, wanted->count, &chain))
        if (!retire_due(c, ALL_HOLDS, 1))
            return HF_FULL;
    const uint64_t outer = lane_begin(c);
    bool committed = false;
    e->opened = status_opened(seen);
    if (status_swap(r, seen, e->opened)) {
        STORE(&r->opened_ms, call_now_ms(c), RELEASE);
        body_write_set(&r->body, spare, next_revision(e->hold.revision), wanted->lines,
                       wanted->count, chain);
        committed = take_and_commit(c, e);
        if (committed) {
            tidy_committed(c, e);
            chain = body_chain(&r->body, !spare);
        }
        hfi_change_close(c, word_index(e->hold.id));
    }
    chain_free(c, chain);
    lane_end(c, outer);
    return committed ? HF_OK : HF_BUSY;
}

/* Works on a copy of the edit, since the arrays that it points that at are its own. */
static hf_status plan_and_apply(call *c, edit copy, status seen, hf_refusal *why)
{
    hf_sale *sale = c->sale;
    edit *e = &copy;
    plan *p = &e->plan;
    const uint32_t count = e->hold.line_count;
    line old_lines[count + 1];
    uint32_t own[count + 1], dropped[count + 1], added[p->cart.count + 1];
    need needs[most_needs(sale, count + p->cart.count)];
    body_read_lines(sale, &e->record->body, status_set(seen), old_lines, count);
    if (status_load(e->record).bits != seen.bits)
        return HF_BUSY;
    e->old_lines = old_lines;
    p->own = (seat_list){own, 0};
    for (uint32_t i = 0; i < count; i++)
        if (!line_is_pool(old_lines[i]))
            (void)seat_list_add(&p->own, line_seat(old_lines[i]));
    demand_start(&p->demand, sale, needs, e->hold.buyer, e->asked->flags);
    demand_add(&p->demand, sale, old_lines, count, -1);

    const hf_status answer = hfi_plan(c, p);
    *why = p->why;
    if (answer != HF_OK)
        return status_load(e->record).bits == seen.bits ? answer : HF_BUSY;
    e->added = (seat_list){added, 0};
    e->dropped = (seat_list){dropped, 0};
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
    if (!settle_granted(c, asked->id, &seen))
        return HF_GONE;
    if (status_state(seen) != e->from)
        return e->from == HELD ? HF_ALREADY_SOLD : HF_NOT_SOLD;
    e->record = record_of(c->sale, asked->id);
    e->hold = hfi_describe(c, e->record, seen);
    if (asked->revision != HF_ANY_REVISION && asked->revision != e->hold.revision)
        return status_load(e->record).bits == seen.bits ? HF_CHANGED : HF_BUSY;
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
    wanted->seats.seats = seats;

    call c = call_begin(sale);
    hf_status answer;
    uint32_t attempts = 0;
    do
        answer = hfi_cart_name(sale, wanted) ? try_once(&c, &e, out) : HF_INVALID;
    while (answer == HF_BUSY && hfi_try_again(&c, &attempts));
    return answer == HF_OK ? HF_OK : refuse(&c, answer, &e.plan.why, why);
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
