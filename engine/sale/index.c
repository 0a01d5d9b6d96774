/* Keeping the trees that runs.c searches. */
#include "sale/runs.h"
#include "sale/seats.h"

void hfi_index_touch(const hf_sale *sale, uint32_t seat, uint32_t orders)
{
    const layout *venue = sale->layout;
    const uint32_t segment_id = venue->seat_segment[seat];
    do {
        const int order = __builtin_ctz(orders);
        tree_widen(&sale->seating[order], TREE_OF_SETS, venue->position_of[order][segment_id],
                   BOUND_MASK);
    } while (orders &= orders - 1);
}

/* A new tree allows every length everywhere, so it needs no building. Whoever changed a seat and
 * did not see the bit did so before any narrowing reads that seat. */
void hfi_index_enable(hf_sale *sale, seating_order order)
{
    uint32_t orders = LOAD(&sale->indexed_orders, SEQ_CST);
    while (!(orders >> order & 1) &&
           !CAS(&sale->indexed_orders, &orders, orders | 1U << order, SEQ_CST, SEQ_CST)) {
    }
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
