/* A seat's word: state:2 | deadline:38 | holder:24, from the top. Shared tables store it, so a
 * change here is a new version of their format.
 *
 * A free seat is 0, and only a held one has a deadline. Words therefore sort as free, held by
 * deadline, sold, blocked, and one comparison tells whether a seat can be claimed. */
#ifndef HOLDFAST_TABLE_WORD_H
#define HOLDFAST_TABLE_WORD_H

#include "base/clock.h"

#include <holdfast/table.h>

#define WORD_HOLDER_BITS 24
#define WORD_STATE_SHIFT (WORD_HOLDER_BITS + TIME_BITS)

#define WORD_FREE UINT64_C(0)
#define WORD_HELD ((uint64_t)HF_SEAT_HELD << WORD_STATE_SHIFT)
#define WORD_SOLD ((uint64_t)HF_SEAT_SOLD << WORD_STATE_SHIFT)
#define WORD_BLOCKED ((uint64_t)HF_SEAT_BLOCKED << WORD_STATE_SHIFT)

_Static_assert(WORD_STATE_SHIFT == 62, "the fields fill the word");
_Static_assert(ATOMIC_LLONG_LOCK_FREE == 2, "a word needs no lock, even between processes");

/* Every access to a seat's word goes through these two functions, and is sequentially consistent,
 * even a compare-and-swap that fails. That gives three things:
 *
 * - All threads agree on one order of the calls, across seats. Acquire and release alone would let
 *   a load of one seat overtake an earlier change of another. Two threads that each release their
 *   seat and then claim the other's could then both be told HF_TAKEN.
 * - Each change releases the caller's earlier writes, and each load acquires them. So a holder's
 *   writes reach the next claimant, and whoever peeks at the sold seat.
 * - A reading of an hf_tick that follows a load of the word cannot be made before that load.
 *
 * On x86 these are the same instructions as the relaxed forms: only a sequentially consistent plain
 * store costs more there, and the table has none. */
ALWAYS_INLINE uint64_t word_load(const _Atomic uint64_t *word)
{
    return LOAD(word, SEQ_CST);
}

/* If the word is no longer *seen, this fails and leaves its new value in *seen. */
ALWAYS_INLINE bool word_replace(_Atomic uint64_t *word, uint64_t *seen, uint64_t value)
{
    return CAS(word, seen, value, SEQ_CST, SEQ_CST);
}

static inline uint64_t word_held(uint64_t holder, uint64_t deadline_ms)
{
    return WORD_HELD | deadline_ms << WORD_HOLDER_BITS | holder;
}

static inline uint64_t word_sold(uint64_t holder)
{
    return WORD_SOLD | holder;
}

static inline hf_seat_state word_state(uint64_t word)
{
    return (hf_seat_state)(word >> WORD_STATE_SHIFT);
}

static inline uint32_t word_holder(uint64_t word)
{
    return (uint32_t)word & HF_HOLDER_MAX;
}

static inline uint64_t word_deadline_ms(uint64_t word)
{
    return word << 2 >> (2 + WORD_HOLDER_BITS);
}

/* Sold or blocked: no clock can free it. */
static inline bool word_is_permanent(uint64_t word)
{
    return word >= WORD_SOLD;
}

static inline bool word_is_held_by(uint64_t word, uint64_t holder)
{
    return (word & ~(TIME_MAX_MS << WORD_HOLDER_BITS)) == (WORD_HELD | holder);
}

/* For a free or held word. */
static inline bool word_is_live(uint64_t word, uint64_t now_ms)
{
    return now_ms < word_deadline_ms(word);
}

/* Exactly the words below this are free or lapsed. `now_ms` is below TIME_MAX_MS. */
static inline uint64_t word_claimable_below(uint64_t now_ms)
{
    return word_held(0, now_ms + 1);
}

#endif
