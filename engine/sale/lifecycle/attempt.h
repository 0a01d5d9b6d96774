/* One attempt at a hold or a purchase. See state/shape.h for `known`.
 *
 * Why it is all or nothing. An attempt takes its seats and units in the name of a PENDING record,
 * and is granted by one commit to HELD or SOLD. A rival that finds the attempt overdue commits it
 * to DEAD first, and only then takes a seat, so an attempt that has lost a seat cannot be granted.
 * Whatever happens, only the owner gives back the units and frees the record. */
#ifndef HOLDFAST_SALE_LIFECYCLE_ATTEMPT_H
#define HOLDFAST_SALE_LIFECYCLE_ATTEMPT_H

#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/occupancy.h"
#include "sale/lifecycle/step.h"
#include "sale/stock/deadlines.h"

/* All that an attempt is to take. Whoever fills it in has looked, and found that it fits. */
typedef struct claim {
    hf_hold hold;      /* as it will be if granted; the attempt adds the id */
    record_state verb; /* HELD or SOLD */
    shape_code code;   /* a shape that fits the hold */
    const line *lines;
    const uint32_t *seats; /* in the order to take them */
    uint32_t seat_count;
    demand *demand;            /* with its sources chosen */
    const buyer_lookup *buyer; /* read, if is_indexed */
    uint32_t flags;            /* the request's */
} claim;

/* On the general path, this takes the place of commit_hold. Unless it answers HF_OK, all is given
 * back. It is kept out of the claim, which the fast path could otherwise not hold in registers. */
typedef struct committer {
    hf_status (*commit)(call *c, void *context);
    void *context; /* for the shape of a part, there is only this: its step */
} committer;

/* The general path has looked at the waiting lists itself. */
ALWAYS_INLINE bool keeps_the_rules(const call *c, const claim *wanted, shape known)
{
    if (!known.limits || !has_rules(c->sale))
        return true;
    return hfi_rules_still_allow(c->sale, wanted->hold.id, !is_general(known), c->now_ms);
}

/* Takes the entry, the seats and the units, and says how far it got. */
ALWAYS_INLINE progress take_stock(call *c, const claim *wanted, shape known)
{
    const hf_hold *hold = &wanted->hold;
    if (known.limits && is_indexed(c->sale, hold->key) &&
        UNLIKELY(!buyer_enter(c, wanted->buyer, hold->id, wanted->demand->total.units)))
        return HAS_RECORD;
    const body *b = &record_of(c->sale, hold->id)->body;
    if (limits_tariffs(c->sale, known) && !hfi_tariffs_charge(c->sale, c->thread, b, wanted->flags))
        return HAS_ENTRY;
    demand_reserve(c, wanted->demand, known);
    if (UNLIKELY(!take_seats(c, wanted->seats, wanted->seat_count, hold->id, known) ||
                 !demand_complete(c, wanted->demand, wanted->seat_count != 0, known) ||
                 !keeps_the_rules(c, wanted, known))) {
        demand_undo(c, wanted->demand, known);
        if (limits_tariffs(c->sale, known))
            hfi_tariffs_refund(c->sale, c->thread, b, 0);
        return HAS_ENTRY;
    }
    /* Areas count the seats before the grant, so that no release can subtract them first. */
    count_seats(c, wanted->lines, hold->line_count, 1, known);
    return HAS_STOCK;
}

/* The commit that puts a new hold, or a change of its lines, in force. HF_OK, HF_BUSY if another
 * thread moved the status first, or HF_BEHIND. */
ALWAYS_INLINE hf_status commit_lines(hf_sale *sale, record *r, hf_hold_id id, status from,
                                     status to, shape known)
{
    if (!has_feed(sale, known))
        return LIKELY(commit(r, from, to, CONTESTED)) ? HF_OK : HF_BUSY;
    feed_writer *writer = hfi_feed_propose(sale, id, from, to);
    if (UNLIKELY(!writer))
        return HF_BEHIND;
    const bool committed = commit(r, from, to, CONTESTED);
    hfi_feed_decide(writer, committed);
    return committed ? HF_OK : HF_BUSY;
}

/* Grants an attempt that has all its stock. `marks` are further bits for its status. */
ALWAYS_INLINE hf_status commit_hold(const call *c, const claim *wanted, uint64_t marks, shape known)
{
    const hf_hold_id id = wanted->hold.id;
    const status granted = {status_granted(id, wanted->verb, wanted->code).bits | marks};
    const hf_status answer =
        commit_lines(c->sale, record_of(c->sale, id), id, status_pending(id), granted, known);
    if (UNLIKELY(answer != HF_OK))
        return answer;
    call_count(c, STAT_HOLDS);
    if (wanted->verb == SOLD)
        hfi_count_sold(c->sale, c->thread, wanted->lines, wanted->hold.line_count, 1);
    return HF_OK;
}

ALWAYS_INLINE hf_status commit_part(const call *c, hf_hold_id id, step *s, shape known)
{
    call copy = *c; /* so that the caller's can stay in registers */
    return hfi_step_add_new(s, &copy, id, status_granted(id, HELD, known.code)) ? HF_OK : HF_BUSY;
}

/* Fills in a PENDING record, takes its stock and commits it. If that fails, all is given back. */
ALWAYS_INLINE hf_status grant(call *c, const claim *wanted, uint32_t chain, uint64_t due_ms,
                              committer how, shape known)
{
    hf_sale *sale = c->sale;
    const hf_hold_id id = wanted->hold.id;
    record *r = record_of(sale, id);
    const uint32_t trees = trees_of_demand(sale, wanted->demand);
    record_fill(r, &wanted->hold, (int64_t)c->now_ms, wanted->lines, chain, trees, due_ms);
    const progress so_far = take_stock(c, wanted, known);
    hf_status answer = HF_BUSY;
    if (LIKELY(so_far == HAS_STOCK)) {
        if (wanted->verb == HELD)
            deadline_enter(sale, id, trees, due_ms);
        answer = is_general(known) ? how.commit(c, how.context)
                 : known.is_part   ? commit_part(c, id, how.context, known)
                                   : commit_hold(c, wanted, 0, known);
        if (LIKELY(answer == HF_OK))
            return HF_OK;
    }
    hfi_undo_attempt(sale, c->thread, id, so_far);
    if (so_far == HAS_RECORD && wanted->hold.key)
        key_count_miss(sale);
    return answer;
}

/* HF_OK; or, with nothing taken, HF_FULL, HF_BEHIND, HF_CLOCK_RANGE, or HF_BUSY for a lost race.
 * The call has read the clock. It leaves the call's key announced. */
ALWAYS_INLINE hf_status attempt(call *c, claim *wanted, committer how, shape known)
{
    hf_hold *hold = &wanted->hold;
    if (UNLIKELY(wanted->verb == HELD && c->now_ms >= NEVER_MS - hold->ms_left))
        return HF_CLOCK_RANGE;
    const uint64_t due_ms = wanted->verb == HELD ? c->now_ms + hold->ms_left : NEVER_MS;
    key_announce(c);
    uint32_t chain;
    if (UNLIKELY(!chain_make(c, 0, wanted->lines, hold->line_count, &chain)))
        return HF_FULL;
    hold->id = record_take(c);
    if (UNLIKELY(!hold->id)) {
        chain_free(c, chain);
        return HF_FULL;
    }
    const uint64_t outer = known.seats ? seat_work_begin(c) : 0;
    const hf_status answer = grant(c, wanted, chain, due_ms, how, known);
    if (known.seats)
        seat_work_end(c, outer);
    return answer;
}

#endif
