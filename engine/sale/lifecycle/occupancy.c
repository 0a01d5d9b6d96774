#include "sale/lifecycle/occupancy.h"

#include "sale/lifecycle/commit.h"
#include "sale/lifecycle/expiry.h"

/* Whether a joining or leaving seat is out of reach, given a status of its record. */
static bool mark_holds(uint64_t word, status seen)
{
    if (!status_is_live(seen) || status_generation(seen) != word_generation(word))
        return false;
    /* If the phase is IDLE, the change has since replaced this word, perhaps with a plain one. */
    return status_phase(seen) != (word_kind(word) == JOINING ? REVOKED : COMMITTED);
}

static bool mark_is_stale(call *c, uint64_t word)
{
    record *r = record_of(c->sale, word);
    for (;;) {
        const status seen = status_load(r);
        if (!mark_holds(word, seen))
            return true;
        if (hfi_expire_if_due(c, record_id(r, seen, word_index(word))).bits != seen.bits)
            continue;
        if (word_kind(word) != JOINING || status_phase(seen) != OPEN ||
            call_now_ms(c) < LOAD(&r->opened_ms, ACQUIRE) + HF_STALL_MS)
            return false;
        (void)commit_phase(r, seen, REVOKED);
    }
}

bool hfi_word_is_stale(call *c, uint64_t word)
{
    if (word_kind(word) == PLAIN)
        return status_state(expire_if_due(c, word)) == FREE;
    return word_kind(word) != UNOWNED && mark_is_stale(c, word);
}

hf_seat_state hfi_word_state(const hf_sale *sale, uint64_t word, uint64_t now_ms)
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
