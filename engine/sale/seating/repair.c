#include "sale/seating/repair.h"

#include "sale/lifecycle/occupancy.h"

bool hfi_index_repair(call *c)
{
    hf_sale *sale = c->sale;
    const uint64_t now_ms = call_now_ms(c);
    uint64_t allowed_ms = LOAD(&sale->next_repair_ms, RELAXED);
    if (now_ms < allowed_ms || !hfi_seat_work_stalled(sale, now_ms) ||
        !CAS(&sale->next_repair_ms, &allowed_ms, now_ms + HF_STALL_MS, RELAXED, RELAXED))
        return false;
    const uint64_t outer = seat_work_begin(c);
    for (uint32_t i = 0; i < sale->layout->segment_count; i++) {
        const span seats = sale->layout->segments[i].seats;
        for (uint32_t seat = seats.first; seat < seats.end; seat++) {
            uint64_t word;
            if (seat_is_free(c, seat, &word) && word != SEAT_FREE)
                (void)seat_replace(sale, seat, word, SEAT_FREE);
        }
        index_touch(sale, seats.first);
    }
    seat_work_end(c, outer);
    return true;
}
