/* Ending a hold, and giving back what it had. Release, cancel, expiry and the undoing of a failed
 * attempt are all these steps. See state/shape.h for `known`. */
#ifndef HOLDFAST_SALE_LIFECYCLE_GIVE_BACK_H
#define HOLDFAST_SALE_LIFECYCLE_GIVE_BACK_H

#include "sale/buyers/duplicates.h"
#include "sale/feed/writer.h"
#include "sale/lifecycle/records.h"
#include "sale/lifecycle/rules.h"
#include "sale/state/body.h"
#include "sale/stock/demand.h"
#include "sale/stock/notices.h"
#include "sale/stock/seats.h"
#include "sale/stock/totals.h"
#include "sale/stock/waiting.h"

/* How much a record has got. Each includes those before it. */
typedef enum progress {
    HAS_RECORD,
    HAS_ENTRY, /* in the buyer index, if it needs one; and perhaps some of its seats */
    HAS_STOCK, /* all its seats and units */
} progress;

/* Room on the caller's stack for a hold's lines and needs. */
typedef struct workspace {
    uint32_t line_count;
    line *lines;
    need *needs;
} workspace;

/* Whether `word` is the hold's, as a plain seat or as a mark of the change that `ended` shows. */
static inline bool word_is_of(uint64_t word, hf_hold_id id, status ended)
{
    return word == id || (word_kind(word) > PLAIN && word_index(word) == word_index(id) &&
                          word_generation(word) == status_generation(ended));
}

/* Frees each seat that still names the hold. A rival may have taken one over already. A change in
 * flight may turn one from plain to marked or back, and then this tries again. */
ALWAYS_INLINE void free_seats(const hf_sale *sale, const line *lines, uint32_t count, hf_hold_id id,
                              status ended, shape known)
{
    _Atomic uint64_t *seats = sale->seats;
    bool paired = false; /* whether the last swap freed the next seat too */
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const bool done = paired || is_pool_line(lines[i], known);
        paired = !done && i + 1 < count && !is_pool_line(lines[i + 1], known) &&
                 seats_swap_two(seats, line_seat(lines[i]), line_seat(lines[i + 1]), id, SEAT_FREE);
        if (done || paired)
            continue;
        uint64_t word = id;
        while (!seat_swap(&seats[line_seat(lines[i])], &word, SEAT_FREE) && is_general(known) &&
               word_is_of(word, id, ended)) {
        }
    }
    if (index_is_kept(sale)) {
        UNROLLED
        for (uint32_t i = 0; i < count; i++)
            if (!is_pool_line(lines[i], known))
                index_touch(sale, line_seat(lines[i]));
    }
}

ALWAYS_INLINE bool has_feed(const hf_sale *sale, shape known)
{
    return known.limits && UNLIKELY(sale->feed);
}

ALWAYS_INLINE bool limits_tariffs(const hf_sale *sale, shape known)
{
    return known.limits && UNLIKELY(sale->has_tariff_limits);
}

/* For the last call that uses the record of an ended hold. */
ALWAYS_INLINE void leave_last(const call *c, uint32_t index, status last, shape known)
{
    if (!has_feed(c->sale, known) || !hfi_record_leave_to_reader(&c->sale->records[index]))
        record_free(c, index, last);
}

/* A change may be writing the spare line set, so whichever of the two leaves last frees the record.
 */
ALWAYS_INLINE void leave_record(const call *c, uint32_t index, status seen, shape known)
{
    record *r = &c->sale->records[index];
    for (; (is_general(known) || known.is_part) && status_phase(seen) != IDLE;
         seen = status_load(r))
        if (commit_state(r, seen, FINISHED))
            return;
    leave_last(c, index, seen, known);
}

/* Any thread may do this for the one that consumed the hold. */
static inline void block_consumed_seat(hf_sale *sale, uint32_t seat, hf_hold_id id)
{
    if (seat_replace(sale, seat, id, consumed_word(id)))
        count_block(sale, seat, 1);
}

/* In place of giving back a consumed hold's stock: counts its units as consumed, and blocks its
 * seats. Until then occupancy.c takes them for blocked. */
void hfi_consume_stock(hf_sale *sale, hf_hold_id id, const line *lines, uint32_t count,
                       demand *had);

/* Gives back all but the record. It is for the one thread that may: the owner of an attempt, or the
 * thread that committed a hold to DEAD. `ended` is the status before that. The key goes last; see
 * buyers/duplicates.h. Returns whether a notice was posted. */
ALWAYS_INLINE bool give_back(const call *c, hf_hold_id id, status ended, progress so_far,
                             ending how, workspace room, shape known)
{
    hf_sale *sale = c->sale;
    const body *b = &record_of(sale, id)->body;
    const uint32_t set = is_general(known) ? status_set(ended) : 0, count = room.line_count;
    demand had = demand_new(room.needs);
    body_read_lines(sale, b, set, room.lines, count);
    demand_add(&had, sale, room.lines, count, 1, known);

    if (is_general(known) && status_state(ended) == SOLD)
        hfi_count_sold(sale, c->thread, room.lines, count, -1);
    if (is_general(known) && ended.bits & STATUS_WAITING)
        hfi_waiting_leave(sale, word_index(id));
    if (so_far == HAS_STOCK)
        count_seats(c, room.lines, count, -1, known);
    if (is_general(known) && how == CONSUMED) {
        hfi_consume_stock(sale, id, room.lines, count, &had);
    } else {
        if (so_far == HAS_STOCK)
            demand_give(c, &had, 1, known);
        if (so_far >= HAS_ENTRY && known.seats)
            free_seats(sale, room.lines, count, id, ended, known);
    }
    if (so_far == HAS_STOCK && limits_tariffs(sale, known))
        hfi_tariffs_refund(sale, c->thread, b, set);
    const uint64_t key = known.limits ? LOAD(&b->key, RELAXED) : 0;
    if (so_far >= HAS_ENTRY && known.limits && is_indexed(sale, key)) {
        buyer_lookup buyer;
        buyer_lookup_start(sale, LOAD(&b->buyer, RELAXED), key, &buyer);
        buyer_leave(c, &buyer, id, had.total.units);
    }
    const bool noticed = how == LAPSED && hfi_notice_post(c, b, set);
    if (!noticed && inline_lines(set, count) < count)
        chain_free(c, body_chain(b, set));
    return noticed;
}

/* Commits a held or sold hold from `seen` to DEAD. True for exactly one caller, which has by then
 * given everything back. */
ALWAYS_INLINE bool end_hold(call *c, hf_hold_id id, status seen, ending how, workspace room,
                            shape known)
{
    const uint64_t outer = known.seats ? seat_work_begin(c) : 0;
    key_announce(c);
    feed_writer *writer = has_feed(c->sale, known) ? hfi_feed_announce_record(c->sale, id) : NULL;
    const uint64_t returning =
        known.limits && UNLIKELY(c->sale->waiting) ? hfi_return_begin(c->sale, call_now_ms(c)) : 0;
    const status dead = status_ended(seen, how);
    const bool won = commit(record_of(c->sale, id), seen, dead, CONTESTED);
    if (LIKELY(won)) {
        call_count(c, STAT_ENDED);
        if (how == LAPSED) {
            call_count(c, STAT_EXPIRIES);
            c->expired++;
        }
        const bool noticed = give_back(c, id, seen, HAS_STOCK, how, room, known);
        if (writer)
            hfi_feed_report_ending(writer, id, dead, how == LAPSED && !noticed);
        leave_record(c, word_index(id), dead, known);
    } else if (writer) {
        hfi_feed_report_record(writer, false);
    }
    if (returning)
        hfi_return_end(c->sale, returning);
    if (known.seats)
        seat_work_end(c, outer);
    return won;
}

/* Releases a hold whose shape is not the general one. */
ALWAYS_INLINE bool end_hold_of_shape(call *c, hf_hold_id id, status seen, shape known)
{
    line lines[FAST_LINES];
    need needs[FAST_NEEDS];
    needs[0] = (need){0}; /* gcc cannot tell that it is read only if it was written */
    const uint32_t count =
        known.lines ? known.lines : body_line_count(&record_of(c->sale, id)->body, 0);
    return end_hold(c, id, seen, RELEASED, (workspace){count, lines, needs}, known);
}

/* end_hold, for a hold of any shape. If it may be a member of a joint, use hfi_end_any. */
bool hfi_end_hold(call *c, hf_hold_id id, status seen, ending how);

/* give_back, for the owner of an attempt that failed. */
void hfi_undo_attempt(hf_sale *sale, thread_state *thread, hf_hold_id id, progress so_far);

/* The last step of a change, which frees the record if its hold has ended meanwhile. */
void hfi_change_close(const call *c, uint32_t index);

#endif
