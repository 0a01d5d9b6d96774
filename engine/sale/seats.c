#include "sale/seats.h"

#include "sale/counters.h"
#include "sale/expiry.h"

/* Whether a joining or leaving seat is out of reach, given a status of its record. */
static bool mark_holds(uint64_t word, status seen)
{
    if (!status_is_live(seen) || status_serial(seen) != word_serial(word))
        return false;
    /* A mark met when the phase is IDLE has since been tidied, perhaps into a plain seat. */
    return status_phase(seen) != (word_kind(word) == JOINING ? REVOKED : COMMITTED);
}

static bool mark_is_spent(call *c, uint64_t word)
{
    record *r = record_of(c->sale, word);
    for (;;) {
        const status seen = status_load(r);
        if (!mark_holds(word, seen))
            return true;
        if (hfi_settle(c, record_id(r, seen, word_index(word))).bits != seen.bits)
            continue;
        if (word_kind(word) != JOINING || status_phase(seen) != OPEN ||
            call_now_ms(c) < LOAD(&r->opened_ms, ACQUIRE) + HF_STALL_MS)
            return false;
        (void)status_swap(r, seen, status_with_phase(seen, REVOKED));
    }
}

bool hfi_word_is_spent(call *c, uint64_t word)
{
    if (word_kind(word) == PLAIN)
        return status_state(settle(c, word)) == FREE;
    return word != SEAT_BLOCKED && mark_is_spent(c, word);
}

/* As a call that settled the word would find it, but without writing. */
static hf_seat_state word_state(const hf_sale *sale, uint64_t word, uint64_t now_ms)
{
    if (word_kind(word) == UNOWNED)
        return word == SEAT_FREE ? HF_SEAT_FREE : HF_SEAT_BLOCKED;
    const record *r = record_of(sale, word);
    const status seen = status_load(r);
    if (word_kind(word) == PLAIN ? !status_is_of(r, seen, word) : !mark_holds(word, seen))
        return HF_SEAT_FREE;
    if (word_kind(word) == JOINING && status_phase(seen) == OPEN &&
        now_ms >= LOAD(&r->opened_ms, ACQUIRE) + HF_STALL_MS)
        return HF_SEAT_FREE;
    switch (status_state(seen)) {
    case SOLD:
        return HF_SEAT_SOLD;
    case HELD:
        return now_ms < deadline_ms(deadline_load(r)) ? HF_SEAT_HELD : HF_SEAT_FREE;
    case PENDING:
        return attempt_is_overdue(r, now_ms) ? HF_SEAT_FREE : HF_SEAT_HELD;
    default:
        return HF_SEAT_FREE;
    }
}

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
        /* A mark may look spent only because it has since become a plain seat. */
        while (word != known) {
            known = word;
            state = word_state(sale, word, now_ms);
            if (word_kind(word) > PLAIN)
                word = LOAD(&seats[i], ACQUIRE);
        }
        states[i] = (uint8_t)state;
    }
    return HF_OK;
}

static void count_blocked(hf_sale *sale, uint32_t seat, int64_t change)
{
    ADD(&sale->gates[area_scope(sale->seat_area[seat])].word, (uint64_t)change, RELAXED);
    SUB(&sale->area_limits, (uint64_t)change, RELAXED);
}

hf_status hf_sale_block(hf_sale *sale, uint32_t seat)
{
    if (!sale || seat >= sale->seat_count)
        return HF_INVALID;
    call c = call_begin(sale);
    uint64_t word;
    do
        if (!seat_look(&c, seat, &word))
            return word == SEAT_BLOCKED ? HF_OK : HF_TAKEN;
    while (!seat_swap(sale, seat, &word, SEAT_BLOCKED));
    count_blocked(sale, seat, 1);
    return HF_OK;
}

hf_status hf_sale_unblock(hf_sale *sale, uint32_t seat)
{
    if (!sale || seat >= sale->seat_count)
        return HF_INVALID;
    call c = call_begin(sale);
    const uint64_t outer = lane_begin(&c);
    uint64_t word = SEAT_BLOCKED;
    if (seat_swap(sale, seat, &word, SEAT_FREE))
        count_blocked(sale, seat, -1);
    lane_end(&c, outer);
    return HF_OK;
}
