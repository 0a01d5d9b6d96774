/* The calls that name one seat.
 *
 * A seat's whole state is in its word, and every change is one compare-and-swap from the value that
 * the call based its decision on. So no thread is ever part way through a change, a swap fails only
 * because another one succeeded, and it is harmless if a word changes and then changes back.
 *
 * Threads disagree about the time, since any of them may stall after reading the clock. So a call
 * reports that a hold has lapsed only after it has swapped that hold out of the word. A confirm
 * with an old reading of the clock then either swaps first or finds the hold gone, and all callers
 * get answers that agree.
 *
 * Each call loads the word before it reads the clock. A hold that is live by that reading was
 * therefore live at the load, and an answer that does not depend on the time costs no reading.
 *
 * word.h explains the memory ordering. */
#include "table/handle.h"

ALWAYS_INLINE hf_status claim_at(_Atomic uint64_t *word, uint64_t seen, uint64_t holder,
                                 uint32_t ttl_ms, uint64_t now_ms)
{
    do {
        if (word_is_live(seen, now_ms))
            return HF_TAKEN;
        if (UNLIKELY(!deadline_fits(now_ms, ttl_ms)))
            return HF_CLOCK_RANGE;
        if (LIKELY(word_replace(word, &seen, word_held(holder, now_ms + ttl_ms))))
            return HF_OK;
    } while (!word_is_permanent(seen));
    return HF_TAKEN;
}

/* Claim and release are compiled once for each way of reading the clock, so that each copy has no
 * branches for the other ways. */
typedef enum clock_source {
    BY_COARSE_CLOCK,
    BY_TICK,
    BY_CALL
} clock_source;

ALWAYS_INLINE uint64_t read_ms(clock_source how, const timeline *time)
{
    if (how == BY_COARSE_CLOCK)
        return timeline_coarse_ms(time);
    return how == BY_TICK ? timeline_tick_ms(time) : timeline_now_ms(time);
}

ALWAYS_INLINE hf_status claim_with(clock_source how, const hf_table *table, uint32_t seat,
                                   uint64_t holder, uint32_t ttl_ms)
{
    _Atomic uint64_t *word = &table->words[seat];
    const uint64_t seen = word_load(word);
    if (word_is_permanent(seen))
        return HF_TAKEN;
    return claim_at(word, seen, holder, ttl_ms, read_ms(how, &table->time));
}

static NEVER_INLINE hf_status claim_by_call(const hf_table *table, uint32_t seat, uint64_t holder,
                                            uint32_t ttl_ms)
{
    return claim_with(BY_CALL, table, seat, holder, ttl_ms);
}

static NEVER_INLINE hf_status claim_by_tick(const hf_table *table, uint32_t seat, uint64_t holder,
                                            uint32_t ttl_ms)
{
    return claim_with(BY_TICK, table, seat, holder, ttl_ms);
}

hf_status hf_table_claim(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !holder_is_valid(holder) || !ttl_ms))
        return HF_INVALID;
    if (UNLIKELY(table->time.clock.now_ms))
        return table->time.tick ? claim_by_tick(table, seat, holder, ttl_ms)
                                : claim_by_call(table, seat, holder, ttl_ms);
    return claim_with(BY_COARSE_CLOCK, table, seat, holder, ttl_ms);
}

/* What renew and release answer when the word is not a hold of this holder. */
static inline hf_status sold_or_gone(uint64_t word, uint64_t holder)
{
    return word == word_sold(holder) ? HF_ALREADY_SOLD : HF_GONE;
}

/* `seen` is a hold. Live or lapsed, it is freed: the time decides only which answer is given. */
ALWAYS_INLINE hf_status release_at(_Atomic uint64_t *word, uint64_t seen, uint64_t now_ms)
{
    const uint64_t holder = word_holder(seen);
    while (UNLIKELY(!word_replace(word, &seen, WORD_FREE)))
        if (!word_is_held_by(seen, holder))
            return sold_or_gone(seen, holder);
    return LIKELY(word_is_live(seen, now_ms)) ? HF_OK : HF_GONE;
}

ALWAYS_INLINE hf_status release_with(clock_source how, const hf_table *table, uint32_t seat,
                                     uint64_t holder)
{
    _Atomic uint64_t *word = &table->words[seat];
    const uint64_t seen = word_load(word);
    if (UNLIKELY(!word_is_held_by(seen, holder)))
        return sold_or_gone(seen, holder);
    return release_at(word, seen, read_ms(how, &table->time));
}

static NEVER_INLINE hf_status release_by_call(const hf_table *table, uint32_t seat, uint64_t holder)
{
    return release_with(BY_CALL, table, seat, holder);
}

static NEVER_INLINE hf_status release_by_tick(const hf_table *table, uint32_t seat, uint64_t holder)
{
    return release_with(BY_TICK, table, seat, holder);
}

hf_status hf_table_release(hf_table *table, uint32_t seat, uint64_t holder)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !holder_is_valid(holder)))
        return HF_INVALID;
    if (UNLIKELY(table->time.clock.now_ms))
        return table->time.tick ? release_by_tick(table, seat, holder)
                                : release_by_call(table, seat, holder);
    return release_with(BY_COARSE_CLOCK, table, seat, holder);
}

/* Frees a lapsed hold. If the word has changed meanwhile, this fails and *seen is its new value. */
static inline bool expire(_Atomic uint64_t *word, uint64_t *seen)
{
    return word_replace(word, seen, WORD_FREE);
}

hf_status hf_table_renew(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !holder_is_valid(holder) || !ttl_ms))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = word_load(word);
    while (word_is_held_by(seen, holder)) {
        const uint64_t now_ms = timeline_now_ms(&table->time);
        if (!word_is_live(seen, now_ms)) {
            if (expire(word, &seen))
                return HF_GONE;
        } else if (!deadline_fits(now_ms, ttl_ms)) {
            return HF_CLOCK_RANGE;
        } else if (now_ms + ttl_ms <= word_deadline_ms(seen) ||
                   word_replace(word, &seen, word_held(holder, now_ms + ttl_ms))) {
            return HF_OK;
        }
    }
    return sold_or_gone(seen, holder);
}

static inline hf_status confirmed(bool *repeat, bool was_sold)
{
    if (repeat)
        *repeat = was_sold;
    return HF_OK;
}

hf_status hf_table_confirm(hf_table *table, uint32_t seat, uint64_t holder, bool *repeat)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !holder_is_valid(holder)))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = word_load(word);
    while (word_is_held_by(seen, holder)) {
        if (LIKELY(word_is_live(seen, timeline_now_ms(&table->time)))) {
            if (word_replace(word, &seen, word_sold(holder)))
                return confirmed(repeat, false);
        } else if (expire(word, &seen)) {
            return HF_GONE;
        }
    }
    return seen == word_sold(holder) ? confirmed(repeat, true) : HF_GONE;
}

hf_status hf_table_cancel(hf_table *table, uint32_t seat, uint64_t holder)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !holder_is_valid(holder)))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = word_load(word);
    for (;;) {
        if (seen == word_sold(holder)) {
            if (word_replace(word, &seen, WORD_FREE))
                return HF_OK;
        } else if (word_is_held_by(seen, holder) &&
                   word_is_live(seen, timeline_now_ms(&table->time))) {
            return HF_NOT_SOLD;
        } else if (!word_is_held_by(seen, holder) || expire(word, &seen)) {
            return HF_GONE;
        }
    }
}

hf_status hf_table_block(hf_table *table, uint32_t seat)
{
    if (!table_has_seat(table, seat))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = word_load(word);
    do {
        if (word_is_permanent(seen))
            return seen == WORD_BLOCKED ? HF_OK : HF_TAKEN;
        if (seen != WORD_FREE && word_is_live(seen, timeline_now_ms(&table->time)))
            return HF_TAKEN;
    } while (!word_replace(word, &seen, WORD_BLOCKED));
    return HF_OK;
}

hf_status hf_table_unblock(hf_table *table, uint32_t seat)
{
    if (!table_has_seat(table, seat))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = word_load(word);
    /* If the swap fails, someone else has unblocked it. */
    if (seen == WORD_BLOCKED)
        (void)word_replace(word, &seen, WORD_FREE);
    return HF_OK;
}

static inline hf_status report(hf_seat *out, uint64_t word, uint64_t ms_left)
{
    /* After the clock has stepped back, the time left may be more than 32 bits can hold. */
    *out = (hf_seat){
        .state = word_state(word),
        .holder = word_holder(word),
        .ms_left = ms_left < UINT32_MAX ? (uint32_t)ms_left : UINT32_MAX,
    };
    return HF_OK;
}

static NEVER_INLINE hf_status peek_held(const hf_table *table, _Atomic uint64_t *word, hf_seat *out,
                                        uint64_t seen)
{
    do {
        const uint64_t now_ms = timeline_now_ms(&table->time);
        if (word_is_live(seen, now_ms))
            return report(out, seen, word_deadline_ms(seen) - now_ms);
        if (word_replace(word, &seen, WORD_FREE))
            return report(out, WORD_FREE, 0);
    } while (word_state(seen) == HF_SEAT_HELD);
    return report(out, seen, 0);
}

hf_status hf_table_peek(hf_table *table, uint32_t seat, hf_seat *out)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !out))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    const uint64_t seen = word_load(word);
    if (word_state(seen) == HF_SEAT_HELD)
        return peek_held(table, word, out, seen);
    return report(out, seen, 0);
}
