/* Keeping the trees that runs.c and ranked.c search.
 *
 * Most changes to a seat find its segment at "any length" already, and to learn that in one load
 * each few seats share a watch word. A narrower sets the watches of its segment after marking the
 * leaf and before reading a seat. Whoever changes a watched seat widens all the segments under that
 * watch, and then clears it unless it has been set again. */
#include "sale/ranked.h"
#include "sale/seats.h"

static void widen_segment(const hf_sale *sale, seating_order order, uint32_t id)
{
    const uint32_t position = sale->layout->position_of[order][id];
    tree_widen(&sale->seating[order], TREE_OF_SETS, position, BOUND_MASK);
    for (uint32_t kept = LOAD(&sale->merits_kept[order], SEQ_CST); kept; kept &= kept - 1) {
        const tree merits = merit_tree(sale, order, (uint32_t)__builtin_ctz(kept));
        tree_widen(&merits, TREE_OF_HOPES, position, BOUND_MASK);
    }
}

void hfi_index_touch(const hf_sale *sale, uint32_t seat)
{
    const layout *venue = sale->layout;
    _Atomic uint32_t *watch = &sale->watches[seat / SEATS_PER_WATCH];
    uint32_t seen = LOAD(watch, SEQ_CST);
    const uint32_t orders = LOAD(&sale->indexed_orders, SEQ_CST);
    const uint32_t first = seat - seat % SEATS_PER_WATCH;
    for (uint32_t id = venue->seat_segment[first];
         id < venue->segment_count && venue->segments[id].seats.first < first + SEATS_PER_WATCH;
         id++)
        for (uint32_t order = 0; order < SEATING_ORDERS; order++)
            if (orders >> order & 1)
                widen_segment(sale, (seating_order)order, id);
    (void)CAS(watch, &seen, seen & ~(uint32_t)WATCHED, SEQ_CST, RELAXED);
}

void hfi_index_watch(const hf_sale *sale, span seats)
{
    for (uint32_t i = seats.first / SEATS_PER_WATCH; i * SEATS_PER_WATCH < seats.end; i++) {
        uint32_t seen = LOAD(&sale->watches[i], RELAXED);
        while (!CAS(&sale->watches[i], &seen, (seen | WATCHED) + 2, SEQ_CST, RELAXED)) {
        }
    }
    fence_after_rmw();
}

/* A new tree allows every length everywhere, so it needs no building. Whoever changed a seat and
 * did not see the bit did so before any narrowing reads that seat. */
void hfi_index_enable(hf_sale *sale, seating_order order)
{
    set_bit_once(&sale->indexed_orders, order);
}

bool hfi_index_repair(call *c)
{
    hf_sale *sale = c->sale;
    const uint64_t now_ms = call_now_ms(c);
    uint64_t allowed_ms = LOAD(&sale->next_repair_ms, RELAXED);
    if (now_ms < allowed_ms || !hfi_lanes_stalled(sale, now_ms) ||
        !CAS(&sale->next_repair_ms, &allowed_ms, now_ms + HF_STALL_MS, RELAXED, RELAXED))
        return false;
    const uint64_t outer = lane_begin(c);
    for (uint32_t i = 0; i < sale->layout->segment_count; i++) {
        const span seats = sale->layout->segments[i].seats;
        for (uint32_t seat = seats.first; seat < seats.end; seat++) {
            uint64_t word;
            if (seat_look(c, seat, &word) && word != SEAT_FREE)
                seat_replace(sale, seat, word, SEAT_FREE);
        }
        index_touch(sale, seats.first);
    }
    lane_end(c, outer);
    return true;
}
