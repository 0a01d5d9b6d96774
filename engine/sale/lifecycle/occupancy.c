#include "sale/lifecycle/occupancy.h"

#include "sale/lifecycle/commit.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/give_back.h"
#include "sale/lifecycle/step.h"

/* Whether a joining or leaving seat is out of reach, given a status of its record. */
static bool mark_holds(uint64_t word, status seen)
{
    if (!status_is_live(seen) || status_generation(seen) != word_generation(word))
        return false;
    /* If the phase is IDLE, the change has since replaced this word, perhaps with a plain one. */
    return status_phase(seen) != (word_kind(word) == JOINING ? REVOKED : COMMITTED);
}

/* Whether a move has passed the marked seat to another hold. */
static bool mark_is_given(uint64_t word, status seen)
{
    return seen.bits & STATUS_GIVES && status_generation(seen) == word_generation(word);
}

static bool is_consumed(const record *r, status seen, hf_hold_id id)
{
    return status_ending(seen) == CONSUMED && status_is_of(r, seen, id);
}

static occupant plain_occupant(call *c, hf_hold_id id)
{
    const status seen = expire_if_due(c, id);
    if (status_state(seen) != FREE)
        return (occupant){.is_taken = true, .holder = status_is_live(seen) ? id : 0};
    const record *r = record_of(c->sale, id);
    return (occupant){.is_taken = is_consumed(r, status_load(r), id)};
}

static occupant marked_occupant(call *c, uint32_t seat, uint64_t word)
{
    record *r = record_of(c->sale, word);
    for (;;) {
        const status seen = status_load(r);
        if (mark_is_given(word, seen)) {
            const hf_hold_id receiver = hfi_seat_receiver(c->sale, seat, word);
            return receiver ? plain_occupant(c, receiver) : (occupant){0};
        }
        if (!mark_holds(word, seen))
            return (occupant){0};
        const hf_hold_id id = record_id(r, seen, word_index(word));
        if (hfi_expire_if_due(c, id).bits != seen.bits)
            continue;
        if (word_kind(word) != JOINING || status_phase(seen) != OPEN)
            return (occupant){.is_taken = true, .holder = id};
        if (call_now_ms(c) < LOAD(&r->opened_ms, ACQUIRE) + HF_STALL_MS)
            return (occupant){.is_taken = true};
        (void)commit_phase(r, seen, REVOKED);
    }
}

uint64_t hfi_settled_word(hf_sale *sale, uint32_t seat)
{
    const uint64_t word = LOAD(&sale->seats[seat], SEQ_CST);
    if (word_kind(word) != PLAIN)
        return word;
    const record *r = record_of(sale, word);
    if (is_consumed(r, status_load(r), word))
        block_consumed_seat(sale, seat, word);
    return LOAD(&sale->seats[seat], SEQ_CST);
}

occupant hfi_occupant(call *c, uint32_t seat, uint64_t word)
{
    if (word_kind(word) == UNOWNED)
        return (occupant){.is_taken = word != SEAT_FREE};
    return word_kind(word) == PLAIN ? plain_occupant(c, word) : marked_occupant(c, seat, word);
}

/* ---- the same, without writing ---- */

/* A record as it would be once it had followed its joint. */
typedef struct outlook {
    status status;
    uint64_t due_ms; /* of a hold; or when an attempt is overdue */
} outlook;

static outlook outlook_in_joint(status seen, uint64_t own_ms, const joint_reading *now)
{
    const bool pending = status_state(seen) == PENDING;
    switch (decision_verdict(now->decision)) {
    case UNDECIDED:
        return (outlook){seen, pending ? reading_ms(now) : own_ms};
    case ABORTED:
        return (outlook){seen, pending ? 0 : own_ms};
    case DONE:
        return (outlook){now->outcome,
                         now->time ? deadline_ms((deadline){(uint64_t)now->time}) : own_ms};
    case BUNDLE_SOLD:
        return (outlook){status_with_state(seen, SOLD), NEVER_MS};
    case BUNDLE_HELD:
        return (outlook){seen, reading_ms(now)};
    default:
        return (outlook){seen, 0};
    }
}

static outlook outlook_of(const hf_sale *sale, uint32_t index, uint64_t now_ms)
{
    const record *r = &sale->records[index];
    for (;;) {
        const status seen = status_load(r);
        const uint64_t own_ms = deadline_ms(deadline_load(r));
        joint_reading now;
        if (!(seen.bits & STATUS_JOINT)) {
            const bool overdue = status_state(seen) == PENDING && attempt_is_overdue(r, now_ms);
            return (outlook){seen, overdue ? 0 : own_ms};
        }
        if (joint_read(sale, index, seen, &now))
            return outlook_in_joint(seen, own_ms, &now);
    }
}

static hf_seat_state word_state(const hf_sale *sale, uint32_t seat, uint64_t word, uint64_t now_ms)
{
    if (word_kind(word) == UNOWNED)
        return word == SEAT_FREE ? HF_SEAT_FREE : HF_SEAT_BLOCKED;
    const record *r = record_of(sale, word);
    const outlook ahead = outlook_of(sale, word_index(word), now_ms);
    const status seen = ahead.status;
    if (word_kind(word) == PLAIN && is_consumed(r, seen, word))
        return HF_SEAT_BLOCKED;
    if (word_kind(word) != PLAIN && mark_is_given(word, seen))
        return word_state(sale, seat, hfi_seat_receiver(sale, seat, word), now_ms);
    if (word_kind(word) == PLAIN ? !status_is_of(r, seen, word) : !mark_holds(word, seen))
        return HF_SEAT_FREE;
    if (word_kind(word) == JOINING && status_phase(seen) == OPEN &&
        now_ms >= LOAD(&r->opened_ms, ACQUIRE) + HF_STALL_MS)
        return HF_SEAT_FREE;
    if (status_state(seen) == SOLD)
        return HF_SEAT_SOLD;
    const bool held = status_state(seen) == HELD || status_state(seen) == PENDING;
    return held && now_ms < ahead.due_ms ? HF_SEAT_HELD : HF_SEAT_FREE;
}

/* A word may look stale only because the seat has since been given another. */
hf_seat_state hfi_seat_state(const hf_sale *sale, uint32_t seat, uint64_t *word, uint64_t now_ms)
{
    for (;;) {
        const uint64_t read = *word;
        const hf_seat_state state = word_state(sale, seat, read, now_ms);
        *word = LOAD(&sale->seats[seat], ACQUIRE);
        if (*word == read)
            return state;
    }
}
