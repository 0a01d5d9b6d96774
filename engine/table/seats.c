/* The calls that name one seat.
 *
 * A word is the whole truth about its seat, and every change is one compare-and-swap from the word
 * that justified it. So no thread is ever part way through a change, a swap fails only because
 * another succeeded, and it is harmless if a word changes and comes back.
 *
 * Threads disagree about the time, since any may stall after reading the clock. None reports a hold
 * lapsed without having swapped it away, so a confirm with an old reading either wins the word or
 * finds it gone, and everyone hears the same.
 *
 * Each call loads the word before it reads the clock: a hold that looks live was then live at the
 * load, and an answer that no time could change costs no reading.
 *
 * Every write is a read-modify-write, so the relaxed ones continue the release sequence from the
 * last holder to the next claimant. */
#include "table/handle.h"

ALWAYS_INLINE hf_status claim_at(_Atomic uint64_t *word, uint64_t seen, uint64_t holder,
                                 uint32_t ttl_ms, uint64_t now_ms)
{
    do {
        if (word_is_live(seen, now_ms))
            return HF_TAKEN;
        if (UNLIKELY(!deadline_fits(now_ms, ttl_ms)))
            return HF_CLOCK_RANGE;
        /* Acquires what release, confirm and cancel released. */
        if (LIKELY(CAS(word, &seen, word_held(holder, now_ms + ttl_ms), ACQUIRE, RELAXED)))
            return HF_OK;
    } while (!word_is_permanent(seen));
    return HF_TAKEN;
}

/* Claim and release are compiled once for each kind of clock, which keeps the others' tests and
 * branches out of each path. */
typedef enum reading {
    BY_COARSE_CLOCK,
    BY_TICK,
    BY_CALL
} reading;

ALWAYS_INLINE uint64_t read_ms(reading how, const timeline *time)
{
    if (how == BY_COARSE_CLOCK)
        return timeline_coarse_ms(time);
    return how == BY_TICK ? timeline_tick_ms(time) : timeline_now_ms(time);
}

ALWAYS_INLINE hf_status claim_with(reading how, const hf_table *table, uint32_t seat,
                                   uint64_t holder, uint32_t ttl_ms)
{
    _Atomic uint64_t *word = &table->words[seat];
    const uint64_t seen = LOAD(word, RELAXED);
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

/* `seen` is a hold, live or lapsed; both end free, and the time decides only the answer. */
ALWAYS_INLINE hf_status release_at(_Atomic uint64_t *word, uint64_t seen, uint64_t now_ms)
{
    const uint64_t holder = word_holder(seen);
    /* Releases the holder's writes to the next claim. */
    while (UNLIKELY(!CAS(word, &seen, WORD_FREE, RELEASE, RELAXED)))
        if (!word_is_held_by(seen, holder))
            return sold_or_gone(seen, holder);
    return LIKELY(word_is_live(seen, now_ms)) ? HF_OK : HF_GONE;
}

ALWAYS_INLINE hf_status release_with(reading how, const hf_table *table, uint32_t seat,
                                     uint64_t holder)
{
    _Atomic uint64_t *word = &table->words[seat];
    const uint64_t seen = LOAD(word, RELAXED);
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

/* On failure, *seen is the word that replaced it. */
static inline bool expire(_Atomic uint64_t *word, uint64_t *seen)
{
    return CAS(word, seen, WORD_FREE, RELAXED, RELAXED);
}

hf_status hf_table_renew(hf_table *table, uint32_t seat, uint64_t holder, uint32_t ttl_ms)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !holder_is_valid(holder) || !ttl_ms))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = LOAD(word, RELAXED);
    while (word_is_held_by(seen, holder)) {
        const uint64_t now_ms = timeline_now_ms(&table->time);
        if (!word_is_live(seen, now_ms)) {
            if (expire(word, &seen))
                return HF_GONE;
        } else if (!deadline_fits(now_ms, ttl_ms)) {
            return HF_CLOCK_RANGE;
        } else if (now_ms + ttl_ms <= word_deadline_ms(seen) ||
                   CAS(word, &seen, word_held(holder, now_ms + ttl_ms), RELAXED, RELAXED)) {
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
    uint64_t seen = LOAD(word, RELAXED);
    while (word_is_held_by(seen, holder)) {
        if (LIKELY(word_is_live(seen, timeline_now_ms(&table->time)))) {
            /* Releases the holder's writes to peek, and to the claim after a cancel. */
            if (CAS(word, &seen, word_sold(holder), RELEASE, RELAXED))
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
    uint64_t seen = LOAD(word, RELAXED);
    for (;;) {
        if (seen == word_sold(holder)) {
            /* Releases the canceller's writes to the next claim. */
            if (CAS(word, &seen, WORD_FREE, RELEASE, RELAXED))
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
    uint64_t seen = LOAD(word, RELAXED);
    do {
        if (word_is_permanent(seen))
            return seen == WORD_BLOCKED ? HF_OK : HF_TAKEN;
        if (seen != WORD_FREE && word_is_live(seen, timeline_now_ms(&table->time)))
            return HF_TAKEN;
    } while (!CAS(word, &seen, WORD_BLOCKED, RELAXED, RELAXED));
    return HF_OK;
}

hf_status hf_table_unblock(hf_table *table, uint32_t seat)
{
    if (!table_has_seat(table, seat))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    uint64_t seen = LOAD(word, RELAXED);
    /* If the swap fails, someone else has unblocked it. */
    if (seen == WORD_BLOCKED)
        (void)CAS(word, &seen, WORD_FREE, RELAXED, RELAXED);
    return HF_OK;
}

static inline hf_status report(hf_seat *out, uint64_t word, uint64_t ms_left)
{
    /* A clock that stepped back can leave more than any TTL. */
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
        /* A failure may find the seat sold, and acquires what confirm released. */
        if (CAS(word, &seen, WORD_FREE, ACQUIRE, ACQUIRE))
            return report(out, WORD_FREE, 0);
    } while (word_state(seen) == HF_SEAT_HELD);
    return report(out, seen, 0);
}

hf_status hf_table_peek(hf_table *table, uint32_t seat, hf_seat *out)
{
    if (UNLIKELY(!table_has_seat(table, seat) || !out))
        return HF_INVALID;
    _Atomic uint64_t *word = &table->words[seat];
    /* Acquires what confirm released. */
    const uint64_t seen = LOAD(word, ACQUIRE);
    if (word_state(seen) == HF_SEAT_HELD)
        return peek_held(table, word, out, seen);
    return report(out, seen, 0);
}
