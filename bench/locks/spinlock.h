/* Exponential back-off, and a test-and-test-and-set spinlock that uses it. */
#ifndef BENCH_LOCKS_SPINLOCK_H
#define BENCH_LOCKS_SPINLOCK_H

#include "driver/base.h"

#include <sched.h>

enum {
    BACKOFF_LEAST_PAUSES = 64,
    BACKOFF_MOST_PAUSES = 1024,
};

/* Start it as {0} for each call. */
typedef struct backoff {
    uint32_t waits;
} backoff;

/* Waits for 64 pauses, then 128, and so on up to 1,024. After that it yields the core instead. */
static inline void backoff_wait(backoff *b)
{
    const uint32_t pauses = (uint32_t)BACKOFF_LEAST_PAUSES << b->waits;
    if (pauses > BACKOFF_MOST_PAUSES) {
        sched_yield();
        return;
    }
    b->waits++;
    for (uint32_t i = 0; i < pauses; i++)
        spin_pause();
}

/* Zeroed memory is an open lock. */
typedef struct spinlock {
    atomic_bool locked;
} spinlock;

ALWAYS_INLINE bool spinlock_try(spinlock *lock)
{
    return !atomic_load_explicit(&lock->locked, memory_order_relaxed) &&
           !atomic_exchange_explicit(&lock->locked, true, memory_order_acquire);
}

ALWAYS_INLINE void spinlock_acquire(spinlock *lock)
{
    for (backoff b = {0}; UNLIKELY(!spinlock_try(lock));)
        backoff_wait(&b);
}

ALWAYS_INLINE void spinlock_release(spinlock *lock)
{
    atomic_store_explicit(&lock->locked, false, memory_order_release);
}

#endif
