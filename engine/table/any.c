/* Claiming whichever seat of a range is free.
 *
 * A thread first tries the seat after the last one that it claimed, so that it fills cache lines
 * that no other thread is using. If that seat is taken, the thread tries a few at random, which
 * moves it away from the thread that it ran into. Only then does it scan the whole range, and it
 * answers HF_SOLD_OUT only after that scan.
 *
 * Normally each thread remembers its own last seat, and its address seeds the random choices. A
 * table with a seed must not depend on threads, addresses or other tables, so it remembers the last
 * seat itself, and uses its seed. */
#include "base/hash.h"
#include "base/system.h"
#include "table/handle.h"

/* Vector loads are not C11 atomics, so builds that check every access do without them. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define ACCESSES_ARE_WATCHED
#endif
#endif
#if defined(HOLDFAST_SCHEDULED) || defined(__SANITIZE_THREAD__)
#define ACCESSES_ARE_WATCHED
#endif
#if defined(__x86_64__) && !defined(ACCESSES_ARE_WATCHED)
#define VECTOR_SCAN
#include <immintrin.h>
#endif

enum {
    PROBES = 8,
    SEATS_PER_PROBE = 8, /* one cache line; a range shorter than this is only scanned */
    VECTOR_BLOCK = 32,
};

/* The seat after this thread's last, in whichever table, or 0. It is only a hint. A scheduled build
 * keeps none, so that its runs replay. */
#ifdef HOLDFAST_SCHEDULED
#define THREAD_HINT 0U
#define THREAD_SALT 0U
#define SET_THREAD_HINT(seat) ((void)0)
#else
static THREAD_LOCAL uint32_t thread_hint;
#define THREAD_HINT thread_hint
#define THREAD_SALT ((uintptr_t)&thread_hint)
#define SET_THREAD_HINT(seat) (thread_hint = (seat))
#endif

typedef struct claimant {
    _Atomic uint64_t *words;
    uint64_t claimable_below;
    uint64_t wanted;
} claimant;

static inline bool try_seat(const claimant *who, uint32_t seat)
{
    _Atomic uint64_t *word = &who->words[seat];
    uint64_t seen = word_load(word);
    while (seen < who->claimable_below)
        if (word_replace(word, &seen, who->wanted))
            return true;
    return false;
}

#ifdef VECTOR_SCAN
/* Skips whole blocks in which every seat is taken. An x86 processor reads each aligned word of a
 * vector in one piece, and never before an earlier compare-and-swap of the same thread. So a seat
 * that looks taken here would also have looked taken to word_load. */
__attribute__((target("avx2"))) static uint32_t skip_taken_avx2(const claimant *who, uint32_t seat,
                                                                uint32_t end)
{
    const __m256i bound = _mm256_set1_epi64x((long long)who->claimable_below);
    for (; end - seat >= VECTOR_BLOCK; seat += VECTOR_BLOCK) {
        const __m256i *block = (const __m256i *)(const void *)&who->words[seat];
        __m256i below = _mm256_setzero_si256();
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_BLOCK / 4; i++) {
            /* AVX2 has no unsigned comparison. But the bound's top bit is clear, so the top bit of
             * ~word & (word - bound) is set exactly when word < bound. */
            const __m256i four = _mm256_loadu_si256(block + i);
            below =
                _mm256_or_si256(below, _mm256_andnot_si256(four, _mm256_sub_epi64(four, bound)));
        }
        if (_mm256_movemask_pd(_mm256_castsi256_pd(below)))
            break;
    }
    return seat;
}
#endif

/* Returns `seat` or a later one. Every seat that was skipped is taken. */
static inline uint32_t skip_taken(const claimant *who, uint32_t seat, uint32_t end)
{
#ifdef VECTOR_SCAN
    if (end - seat >= VECTOR_BLOCK && __builtin_cpu_supports("avx2"))
        return skip_taken_avx2(who, seat, end);
#endif
    (void)who, (void)end;
    return seat;
}

static bool scan(const claimant *who, uint32_t seat, uint32_t end, uint32_t *won)
{
    while (seat < end) {
        seat = skip_taken(who, seat, end);
        const uint32_t stop = end - seat > VECTOR_BLOCK ? seat + VECTOR_BLOCK : end;
        for (; seat < stop; seat++) {
            if (try_seat(who, seat)) {
                *won = seat;
                return true;
            }
        }
    }
    return false;
}

static uint32_t random_offset(uint64_t *state, uint32_t count)
{
    *state = hash_mix(*state + 1);
    return (uint32_t)((*state >> 32) * count >> 32);
}

/* *won is the hint on entry, and the seat that was claimed on success. */
static NEVER_INLINE bool search(claimant who, uint64_t salt, uint32_t first, uint32_t count,
                                uint32_t *won)
{
    /* Forked workers have equal addresses and hints, so the holder is mixed in to spread them. */
    uint64_t state = hash_mix(word_holder(who.wanted) ^ (uint64_t)*won << 32) ^ salt;
    for (uint32_t probe = 0; probe < PROBES && probe < count / SEATS_PER_PROBE; probe++) {
        *won = first + random_offset(&state, count);
        if (try_seat(&who, *won))
            return true;
    }
    const uint32_t start = first + random_offset(&state, count);
    return scan(&who, start, first + count, won) || scan(&who, first, start, won);
}

/* It is compiled twice, so that a table without a seed does not pay for the choice. */
ALWAYS_INLINE hf_status claim_any(bool seeded, hf_table *table, uint32_t first, uint32_t count,
                                  uint64_t holder, uint32_t ttl_ms, uint32_t *seat)
{
    const uint64_t now_ms = timeline_now_ms(&table->time);
    if (UNLIKELY(!deadline_fits(now_ms, ttl_ms)))
        return HF_CLOCK_RANGE;
    const claimant who = {
        .words = table->words,
        .claimable_below = word_claimable_below(now_ms),
        .wanted = word_held(holder, now_ms + ttl_ms),
    };

    uint32_t won = seeded ? LOAD(&table->seeded_hint, RELAXED) : THREAD_HINT;
    const bool hint_applies = won > first && won - first < count;
    if (!(hint_applies && try_seat(&who, won)) &&
        !search(who, seeded ? hash_mix(table->seed) : THREAD_SALT, first, count, &won))
        return HF_SOLD_OUT;
    if (seeded)
        STORE(&table->seeded_hint, won + 1, RELAXED);
    else
        SET_THREAD_HINT(won + 1);
    *seat = won;
    return HF_OK;
}

hf_status hf_table_claim_any(hf_table *table, uint32_t first, uint32_t count, uint64_t holder,
                             uint32_t ttl_ms, uint32_t *seat)
{
    if (UNLIKELY(!table_has_seat(table, first) || count - 1 >= table->seats - first ||
                 !holder_is_valid(holder) || !ttl_ms || !seat))
        return HF_INVALID;
    if (UNLIKELY(table->seed))
        return claim_any(true, table, first, count, holder, ttl_ms, seat);
    return claim_any(false, table, first, count, holder, ttl_ms, seat);
}
