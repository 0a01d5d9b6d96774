/* The table's rules, for rivals: each supplies only the way that it guards a seat's word.
 * Everything here is inlined, so a rival's call holds just the branches of its own verb. Rivals
 * check no arguments, which Holdfast does. */
#ifndef BENCH_TABLE_RULES_H
#define BENCH_TABLE_RULES_H

#include "driver/clock.h"
#include "table/calls.h"

typedef enum seat_verb {
    VERB_CLAIM,
    VERB_CONFIRM,
    VERB_RELEASE,
    VERB_CANCEL,
    VERB_PEEK,
} seat_verb;

typedef struct seat_call {
    seat_verb verb;
    uint64_t holder;
    uint32_t ttl_ms;
    bool has_time;
    uint64_t now_ms;
    bool repeat;  /* from a confirm */
    hf_seat seen; /* from a peek */
} seat_call;

/* deadline:38 | holder:24 | state:2, and 0 when free. */
ALWAYS_INLINE uint64_t seat_word(hf_seat_state state, uint64_t holder, uint64_t deadline_ms)
{
    return deadline_ms << 26 | holder << 2 | state;
}

ALWAYS_INLINE hf_seat_state word_state(uint64_t word)
{
    return (hf_seat_state)(word & 3);
}

ALWAYS_INLINE uint32_t word_holder(uint64_t word)
{
    return word >> 2 & HF_HOLDER_MAX;
}

ALWAYS_INLINE uint64_t word_deadline_ms(uint64_t word)
{
    return word >> 26;
}

/* Reads the clock at most once a call, and only if the answer depends on it. */
ALWAYS_INLINE uint64_t call_now_ms(seat_call *call)
{
    if (!call->has_time)
        call->now_ms = clock_now_ms();
    call->has_time = true;
    return call->now_ms;
}

ALWAYS_INLINE bool has_lapsed(seat_call *call, uint64_t word)
{
    return word_state(word) == HF_SEAT_HELD && word_deadline_ms(word) <= call_now_ms(call);
}

ALWAYS_INLINE hf_status decide_claim(seat_call *call, uint64_t *word)
{
    if (*word && !has_lapsed(call, *word))
        return HF_TAKEN;
    *word = seat_word(HF_SEAT_HELD, call->holder, call_now_ms(call) + call->ttl_ms);
    return HF_OK;
}

ALWAYS_INLINE hf_status decide_peek(seat_call *call, uint64_t *word)
{
    if (has_lapsed(call, *word))
        *word = 0;
    call->seen = (hf_seat){.state = word_state(*word), .holder = word_holder(*word)};
    if (call->seen.state == HF_SEAT_HELD)
        call->seen.ms_left = (uint32_t)(word_deadline_ms(*word) - call_now_ms(call));
    return HF_OK;
}

/* Gives the answer, and changes *word to what must be stored before that answer counts. */
ALWAYS_INLINE hf_status decide(seat_call *call, uint64_t *word)
{
    if (call->verb == VERB_CLAIM)
        return decide_claim(call, word);
    if (call->verb == VERB_PEEK)
        return decide_peek(call, word);
    if (word_holder(*word) != call->holder)
        return HF_GONE;
    if (has_lapsed(call, *word)) {
        *word = 0;
        return HF_GONE;
    }
    const bool sold = word_state(*word) == HF_SEAT_SOLD;
    if (call->verb == VERB_CONFIRM) {
        call->repeat = sold;
        *word = seat_word(HF_SEAT_SOLD, call->holder, 0);
        return HF_OK;
    }
    if (sold != (call->verb == VERB_CANCEL))
        return sold ? HF_ALREADY_SOLD : HF_NOT_SOLD;
    *word = 0;
    return HF_OK;
}

/* The same for a word that a lock guards: a refusal leaves its cache line clean. */
ALWAYS_INLINE hf_status decide_in_place(seat_call *call, uint64_t *guarded)
{
    uint64_t word = *guarded;
    const hf_status status = decide(call, &word);
    if (word != *guarded)
        *guarded = word;
    return status;
}

/* Under a lock, for a rival that decided before it locked: stores `next` if the word is still
 * `seen`. */
ALWAYS_INLINE bool write_if_unchanged(_Atomic uint64_t *word, uint64_t seen, uint64_t next)
{
    if (atomic_load_explicit(word, memory_order_relaxed) != seen)
        return false;
    atomic_store_explicit(word, next, memory_order_release);
    return true;
}

/* Defines `apply_calls` from: hf_status apply(void *store, uint32_t seat, seat_call *call). */
#define DEFINE_TABLE_CALLS(apply)                                                                  \
    static hf_status apply##_claim(hf_table *table, uint32_t seat, uint64_t holder,                \
                                   uint32_t ttl_ms)                                                \
    {                                                                                              \
        return apply(table, seat,                                                                  \
                     &(seat_call){.verb = VERB_CLAIM, .holder = holder, .ttl_ms = ttl_ms});        \
    }                                                                                              \
    static hf_status apply##_confirm(hf_table *table, uint32_t seat, uint64_t holder,              \
                                     bool *repeat)                                                 \
    {                                                                                              \
        seat_call call = {.verb = VERB_CONFIRM, .holder = holder};                                 \
        const hf_status status = apply(table, seat, &call);                                        \
        if (repeat)                                                                                \
            *repeat = call.repeat;                                                                 \
        return status;                                                                             \
    }                                                                                              \
    static hf_status apply##_release(hf_table *table, uint32_t seat, uint64_t holder)              \
    {                                                                                              \
        return apply(table, seat, &(seat_call){.verb = VERB_RELEASE, .holder = holder});           \
    }                                                                                              \
    static hf_status apply##_cancel(hf_table *table, uint32_t seat, uint64_t holder)               \
    {                                                                                              \
        return apply(table, seat, &(seat_call){.verb = VERB_CANCEL, .holder = holder});            \
    }                                                                                              \
    static hf_status apply##_peek(hf_table *table, uint32_t seat, hf_seat *out)                    \
    {                                                                                              \
        seat_call call = {.verb = VERB_PEEK};                                                      \
        const hf_status status = apply(table, seat, &call);                                        \
        *out = call.seen;                                                                          \
        return status;                                                                             \
    }                                                                                              \
    static const table_calls apply##_calls = {apply##_claim, apply##_confirm, apply##_release,     \
                                              apply##_cancel, apply##_peek}

ALWAYS_INLINE uint32_t seats_in(const void *options)
{
    return ((const hf_table_options *)options)->seats;
}

#endif
