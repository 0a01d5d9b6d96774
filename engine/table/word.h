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
