/* The calls on single seats: reading their states, blocking and unblocking. */
#include "sale/lifecycle/occupancy.h"

hf_status hf_sale_seat_states(const hf_sale *sale, uint32_t first, uint32_t count, uint8_t *states)
{
    if (!sale || (!states && count) || first > sale->seat_count || count > sale->seat_count - first)
        return HF_INVALID;
    const uint64_t now_ms = sale_now_ms(sale);
    const _Atomic uint64_t *seats = sale->seats + first;
    uint64_t known = SEAT_FREE;
    hf_seat_state state = HF_SEAT_FREE;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t word = LOAD(&seats[i], ACQUIRE);
        /* A mark may look stale only because it has since become a plain seat. */
        while (word != known) {
            known = word;
            state = hfi_word_state(sale, word, now_ms);
            if (word_kind(word) > PLAIN)
                word = LOAD(&seats[i], ACQUIRE);
        }
        states[i] = (uint8_t)state;
    }
    return HF_OK;
}

static void count_blocked(hf_sale *sale, uint32_t seat, int64_t change)
{
    ADD(&sale->counters[area_scope(sale->seat_area[seat])].blocked, change, RELAXED);
    SUB(&sale->area_limits, (uint64_t)change, RELAXED);
}

hf_status hf_sale_block(hf_sale *sale, uint32_t seat)
{
    if (!sale || seat >= sale->seat_count)
        return HF_INVALID;
    call c = call_begin(sale);
    uint64_t word;
    do
        if (!seat_is_free(&c, seat, &word))
            return word == SEAT_BLOCKED ? HF_OK : HF_TAKEN;
    while (!seat_replace(sale, seat, word, SEAT_BLOCKED));
    count_blocked(sale, seat, 1);
    return HF_OK;
}

hf_status hf_sale_unblock(hf_sale *sale, uint32_t seat)
{
    if (!sale || seat >= sale->seat_count)
        return HF_INVALID;
    call c = call_begin(sale);
    const uint64_t outer = seat_work_begin(&c);
    if (seat_replace(sale, seat, SEAT_BLOCKED, SEAT_FREE))
        count_blocked(sale, seat, -1);
    seat_work_end(&c, outer);
    return HF_OK;
}
