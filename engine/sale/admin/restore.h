/* The steps of putting a stored hold or notice back, which restore.c and an image's load share. The
 * caller has the sale to itself, so plain stores do. */
#ifndef HOLDFAST_SALE_ADMIN_RESTORE_H
#define HOLDFAST_SALE_ADMIN_RESTORE_H

#include "sale/buyers/buyers.h"
#include "sale/lifecycle/commit.h"
#include "sale/lifecycle/rules.h"
#include "sale/seating/cart.h"
#include "sale/state/body.h"
#include "sale/stock/deadlines.h"
#include "sale/stock/seats.h"
#include "sale/stock/totals.h"
#include "sale/stock/waiting.h"

#define OLDEST_MS ((uint64_t)INT64_MAX / 2)

/* All of a hold but its venue, its state and its lines. */
ALWAYS_INLINE bool head_is_possible(const hf_sale *sale, const hf_hold *hold)
{
    return id_is_possible(sale, hold->id) && hold->revision && hold->revision != HF_ANY_REVISION &&
           (hold->buyer || (!hold->key && !sale->needs_buyer)) && hold->age_ms <= OLDEST_MS;
}

/* Whether a party could have made that entry of a waiting list in this sale. */
bool hfi_entry_is_possible(const hf_sale *sale, const hf_hold *hold);

ALWAYS_INLINE bool state_is_possible(const hf_sale *sale, const hf_hold *hold)
{
    return hold->state == HF_HOLD_HELD || (hold->state == HF_HOLD_SOLD && hold->line_count) ||
           (hold->state == HF_HOLD_WAITING && hfi_entry_is_possible(sale, hold));
}

/* False unless the line names a seat or a pool, on a tariff of the sale. */
ALWAYS_INLINE bool line_pack(const hf_sale *sale, hf_line l, line *out)
{
    if (UNLIKELY(l.tariff >= sale->tariff_count || l.flags))
        return false;
    if (l.kind == HF_LINE_SEAT && l.units == 1 && l.id < sale->seat_count) {
        *out = line_of_seat(l.id, seat_area(sale, l.id), l.tariff);
        return true;
    }
    *out = line_of_pool(l.id, l.units, l.tariff);
    return l.kind == HF_LINE_POOL && l.units && l.id < sale->layout->area_count &&
           sale->layout->areas[l.id].pooled;
}

/* The generation from which a record's later ids count on, once it has had this id. It is the
 * record's own random one, because the ids just after the restored one may have been handed out by
 * the process that made it. If counting on would soon reach the restored id, it jumps past that. */
ALWAYS_INLINE uint64_t generation_after(const hf_sale *sale, status seen, hf_hold_id id)
{
    const uint64_t generation = record_generation(sale, seen, word_index(id));
    if (((word_generation(id) - generation) & GENERATION_MASK) > GENERATION_MASK / 4)
        return generation + 1;
    return word_generation(id) + 1 + (hash_mix(sale->generation_seed ^ id) & GENERATION_MASK / 4);
}

ALWAYS_INLINE void note_record_used(hf_sale *sale, hf_hold_id id)
{
    if (word_index(id) >= sale->restored_end)
        sale->restored_end = word_index(id) + 1;
}

/* Limits are ignored, but a count that has a limit must still fit in 32 bits. */
ALWAYS_INLINE bool need_fits(const hf_sale *sale, const need *n)
{
    if (n->scope == SALE_SCOPE && mode_load(&sale->counters[SALE_SCOPE]).bits & MODE_NO_LIMIT)
        return true;
    return counter_taken_at_rest(sale, n->scope) + n->units <= UINT32_MAX;
}

ALWAYS_INLINE bool demand_fits(const hf_sale *sale, demand *d)
{
    FOR_EACH_NEED(n, d, {
        if (UNLIKELY(!need_fits(sale, n)))
            return false;
    });
    return true;
}

/* False, with none taken, unless each is free and named once. */
ALWAYS_INLINE bool take_free_seats(const hf_sale *sale, const line *lines, uint32_t count,
                                   hf_hold_id id)
{
    _Atomic uint64_t *seats = sale->seats;
    for (uint32_t i = 0; i < count; i++) {
        if (line_is_pool(lines[i]))
            continue;
        if (UNLIKELY(LOAD(&seats[line_seat(lines[i])], RELAXED) != SEAT_FREE)) {
            while (i-- > 0)
                if (!line_is_pool(lines[i]))
                    STORE(&seats[line_seat(lines[i])], SEAT_FREE, RELAXED);
            return false;
        }
        STORE(&seats[line_seat(lines[i])], id, RELAXED);
    }
    for (uint32_t i = 0; index_is_kept(sale) && i < count; i++)
        if (!line_is_pool(lines[i]))
            index_touch(sale, line_seat(lines[i]));
    return true;
}

/* Puts back a hold that has been checked, if nothing has its record, its key or its seats. `count`
 * is its line count, apart so that a caller can compile copies for the usual ones. `needs` has room
 * for most_needs. Otherwise it changes nothing, and answers HF_TAKEN; or HF_CLOCK_RANGE, HF_INVALID
 * if a counter would overflow, or HF_FULL if the lines have no room or an entry has no list. */
ALWAYS_INLINE hf_status restore_unopposed(call *c, const hf_hold *hold, const line *lines,
                                          uint32_t count, need *needs)
{
    hf_sale *sale = c->sale;
    const bool sold = hold->state == HF_HOLD_SOLD, indexed = is_indexed(sale, hold->key);
    const uint64_t now_ms = call_now_ms(c), due_ms = sold ? NEVER_MS : now_ms + hold->ms_left;
    if (UNLIKELY(!sold && due_ms >= NEVER_MS))
        return HF_CLOCK_RANGE;
    buyer_lookup buyer = {0};
    if (indexed) {
        buyer_lookup_start(sale, hold->buyer, hold->key, &buyer);
        prefetch_for_writing(buyer.home.bucket);
    }
    demand d = demand_new(needs);
    demand_add(&d, sale, lines, count, 1, GENERAL);
    if (UNLIKELY(!demand_fits(sale, &d)))
        return HF_INVALID;
    record *r = record_of(sale, hold->id);
    /* Reading a record that was never used would fault its page in twice, to read and to write. */
    const status seen = word_index(hold->id) < records_end(sale) ? status_load(r) : (status){0};
    if (indexed)
        buyer_lookup_read(sale, &buyer);
    if (UNLIKELY(status_is_live(seen) || (indexed && buyer.key_id)))
        return HF_TAKEN;
    const bool waits = hold->state == HF_HOLD_WAITING;
    uint32_t chain;
    if (UNLIKELY((waits && !hfi_waiting_has_list(sale, hold->request_digest)) ||
                 !chain_make(c, 0, lines, count, &chain)))
        return HF_FULL;
    if (UNLIKELY(!take_free_seats(sale, lines, count, hold->id))) {
        chain_free(c, chain);
        return HF_TAKEN;
    }

    const uint32_t trees = trees_of_demand(sale, &d);
    const status restored = status_new(generation_after(sale, seen, hold->id), sold ? SOLD : HELD);
    hf_hold head = *hold;
    head.line_count = count;
    record_fill(r, &head, (int64_t)now_ms - (int64_t)hold->age_ms, lines, chain, trees, due_ms);
    (void)commit(r, seen, (status){restored.bits | STATUS_CHANGED | (waits ? STATUS_WAITING : 0)},
                 UNCONTESTED);
    if (UNLIKELY(waits))
        hfi_waiting_restore(sale, word_index(hold->id));
    FOR_EACH_NEED(n, &d, counter_force(sale, n->scope, n->units));
    count_seats(c, lines, count, 1, GENERAL);
    if (sold)
        hfi_count_sold(sale, c->thread, lines, count, 1);
    else
        deadline_enter(sale, hold->id, trees, due_ms);
    if (indexed)
        (void)buyer_enter(c, &buyer, hold->id, d.total.units);
    /* Only now, since a tariff's count may share the bucket that `buyer` has read. */
    if (UNLIKELY(sale->has_tariff_limits))
        (void)hfi_tariffs_charge(sale, c->thread, &r->body, HF_IGNORE_BUYER_LIMIT);
    note_record_used(sale, hold->id);
    sale->restored_holds++;
    return HF_OK;
}

/* Whether fewer than max_expired notices are pending. */
bool hfi_notice_has_room(const hf_sale *sale);

/* Queues the notice of a hold that has been checked, where there is room for one. False if its
 * lines have none. */
bool hfi_notice_put_back(call *c, const hf_hold *hold, const line *lines);

#endif
