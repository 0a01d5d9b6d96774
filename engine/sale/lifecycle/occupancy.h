/* Whether a seat is free, going by its word and the record that the word points at; and taking it.
 */
#ifndef HOLDFAST_SALE_LIFECYCLE_OCCUPANCY_H
#define HOLDFAST_SALE_LIFECYCLE_OCCUPANCY_H

#include "sale/state/shape.h"
#include "sale/state/thread.h"
#include "sale/stock/seats.h"

typedef struct occupant {
    bool is_taken;     /* if not, the word is SEAT_FREE or stale (see stock/seats.h) */
    hf_hold_id holder; /* 0 if the seat is blocked, or is only being taken */
} occupant;

/* Who has a seat, provided that it still has `word` afterwards. To find out, this expires a hold
 * that is due, and aborts an attempt or a change that has stalled. */
occupant hfi_occupant(call *c, uint32_t seat, uint64_t word);

/* The seat's word, once the block that a consumed hold leaves has been put there. */
uint64_t hfi_settled_word(hf_sale *sale, uint32_t seat);

/* What a call would find that did so, but without writing. `word` has been read from the seat, and
 * receives the one that the answer goes by. */
hf_seat_state hfi_seat_state(const hf_sale *sale, uint32_t seat, uint64_t *word, uint64_t now_ms);

/* Whether the seat can be taken, and from what word. */
ALWAYS_INLINE bool seat_is_free(call *c, uint32_t seat, uint64_t *word)
{
    /* Acquires the record that the seat's taker had filled in. */
    *word = LOAD(&c->sale->seats[seat], ACQUIRE);
    return *word == SEAT_FREE || !hfi_occupant(c, seat, *word).is_taken;
}

/* Puts `word` in each seat, in the order given. False at the first seat that is taken; the caller
 * then frees the ones before it. Only the general path takes over stale words. A shape that checks
 * no channel also fails if the sale has got rules meanwhile. */
ALWAYS_INLINE bool take_seats(call *c, const uint32_t *seats, uint32_t count, uint64_t word,
                              shape known)
{
    _Atomic uint64_t *words = c->sale->seats;
    bool paired = false; /* whether the last swap took the next seat too */
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const bool done = paired;
        paired = !done && i + 1 < count &&
                 seats_swap_two(words, seats[i], seats[i + 1], SEAT_FREE, word);
        if (done || paired)
            continue;
        for (uint64_t seen = SEAT_FREE; UNLIKELY(!seat_swap(&words[seats[i]], &seen, word));)
            if (!is_general(known) || hfi_occupant(c, seats[i], seen).is_taken)
                return false;
    }
    if (known.seats && index_is_kept(c->sale)) {
        UNROLLED
        for (uint32_t i = 0; i < count; i++)
            index_touch(c->sale, seats[i]);
        return known.limits || !has_rules(c->sale);
    }
    return true;
}

#endif
