/* A call in progress, and the state that its thread has in the sale.
 *
 * A thread with a number has a private state in each sale that it calls, so its counting needs no
 * atomic instruction and shares no cache line. All threads without a number share one overflow
 * state, and add to it atomically. */
#ifndef HOLDFAST_SALE_STATE_THREAD_H
#define HOLDFAST_SALE_STATE_THREAD_H

#include "sale/state/heap.h"

typedef struct call {
    hf_sale *sale;
    thread_state *thread;
    bool is_private;    /* false if `thread` is the overflow state */
    bool key_announced; /* see buyers/duplicates.h */
    uint64_t key_tag;   /* likewise; 0 if the request has no key */
    bool has_time;      /* whether now_ms has been read; that waits for the first need */
    uint64_t now_ms;
    size_t expired;     /* holds that this call has expired */
    uint64_t seat_work; /* what a private state says; see seat_work_begin */
} call;

/* The state of the thread with that number, or NULL if none has called. For NO_THREAD_NUMBER it is
 * the overflow state, so the numbers below threads_end() lead to all the states. */
static inline thread_state *thread_at(const hf_sale *sale, uint32_t number)
{
    return number == NO_THREAD_NUMBER ? sale->overflow_state
                                      : LOAD(&sale->threads[number], SEQ_CST);
}

static inline uint32_t threads_end(const hf_sale *sale)
{
    return LOAD(&sale->threads_end, SEQ_CST);
}

/* The calling thread's private state, or NULL if it has none in this sale. */
ALWAYS_INLINE thread_state *own_private_state(const hf_sale *sale)
{
    return LOAD_OWN(&sale->threads[thread_number()]);
}

/* Makes the calling thread a private state if it can have one, or else returns the overflow state.
 */
thread_state *hfi_thread_join(hf_sale *sale);

ALWAYS_INLINE call call_on_private_state(hf_sale *sale, thread_state *own)
{
    return (call){sale, own, .is_private = true};
}

/* The fast path has read the clock before it begins. */
ALWAYS_INLINE call fast_call(hf_sale *sale, thread_state *own, uint64_t now_ms)
{
    call c = call_on_private_state(sale, own);
    c.now_ms = now_ms;
    c.has_time = true;
    return c;
}

/* Functions that the fast path calls, and that are not inlined, take the sale and the thread's
 * state and go on with this. A pointer to the `call` would keep the compiler from holding it in
 * registers. */
ALWAYS_INLINE call call_on(hf_sale *sale, thread_state *thread)
{
    return (call){sale, thread, .is_private = thread != sale->overflow_state};
}

ALWAYS_INLINE call call_begin(hf_sale *sale)
{
    thread_state *own = own_private_state(sale);
    return LIKELY(own) ? call_on_private_state(sale, own) : call_on(sale, hfi_thread_join(sale));
}

/* For a thread that may already be at work in the sale, further up its stack. */
static inline call call_nested(hf_sale *sale)
{
    call c = call_begin(sale);
    c.seat_work = c.is_private ? LOAD_OWN(&c.thread->seat_work) : 0;
    return c;
}

/* Always below NEVER_MS, so that a hold that never lapses is never due. */
ALWAYS_INLINE uint64_t sale_now_ms(const hf_sale *sale)
{
    const uint64_t now_ms = timeline_now_ms(&sale->time);
    return LIKELY(now_ms < NEVER_MS) ? now_ms : NEVER_MS - 1;
}

ALWAYS_INLINE uint64_t call_now_ms(call *c)
{
    if (!c->has_time)
        c->now_ms = sale_now_ms(c->sale);
    c->has_time = true;
    return c->now_ms;
}

/* For calls in several sales that share one reading of their clock. */
static inline void call_set_time(call *c, uint64_t clock_ms)
{
    const uint64_t epoch_ms = c->sale->time.epoch_ms;
    const uint64_t now_ms = clock_ms > epoch_ms ? clock_ms - epoch_ms : 0;
    c->now_ms = now_ms < NEVER_MS ? now_ms : NEVER_MS - 1;
    c->has_time = true;
}

/* Adds to a word of the calling thread's state. */
ALWAYS_INLINE void thread_add(const call *c, _Atomic uint64_t *word, int64_t amount)
{
    if (LIKELY(c->is_private))
        add_alone(word, (uint64_t)amount);
    else
        ADD(word, (uint64_t)amount, RELAXED);
}

/* The sum over all threads of one word of their states, given as that word of the overflow state.
 */
int64_t hfi_threads_sum(const hf_sale *sale, const _Atomic uint64_t *word);

ALWAYS_INLINE void call_count(const call *c, statistic what)
{
    thread_add(c, &c->thread->stats[what], 1);
}

static inline int64_t stat_total(const hf_sale *sale, statistic what)
{
    return hfi_threads_sum(sale, &sale->overflow_state->stats[what]);
}

/* Held and sold holds. Under traffic the sum may stray outside what is possible. */
static inline int64_t holds_counted(const hf_sale *sale)
{
    const int64_t granted = stat_total(sale, STAT_HOLDS) + (int64_t)sale->restored_holds;
    return granted - stat_total(sale, STAT_ENDED);
}

/* A thread that stops while it changes seats may leave stale seat words, or a seating index that
 * hides free seats. So it says that it is at work until seat_work_end, and seating/repair.c looks
 * for threads that have said so for too long. A private state has the time since when, plus 1. The
 * overflow state has the number of such threads. Pairs nest: pass the result to seat_work_end. */
ALWAYS_INLINE uint64_t seat_work_begin(call *c)
{
    if (!c->is_private)
        return ADD(&c->thread->seat_work, 1, RELAXED);
    const uint64_t outer = c->seat_work;
    c->seat_work = call_now_ms(c) + 1;
    STORE(&c->thread->seat_work, c->seat_work, RELAXED);
    return outer;
}

ALWAYS_INLINE void seat_work_end(call *c, uint64_t outer)
{
    c->seat_work = outer;
    if (c->is_private)
        STORE(&c->thread->seat_work, outer, RELEASE);
    else
        SUB(&c->thread->seat_work, 1, RELEASE);
}

/* Whether some thread may have been at work on seats for HF_STALL_MS. */
bool hfi_seat_work_stalled(const hf_sale *sale, uint64_t now_ms);

#endif
