/* Concurrency Kit's MCS queue lock, with one change: a waiter that has spun for a while yields.
 * Otherwise, with more threads than cores, each hand-over to a thread that is not running would
 * take a whole time slice. */
#ifndef BENCH_LOCKS_MCS_H
#define BENCH_LOCKS_MCS_H

#include "driver/base.h"

#include <ck_pr.h>
#include <sched.h>

enum {
    MCS_SPINS_BEFORE_YIELD = 128
};

static _Thread_local uint32_t mcs_spins;

static inline void mcs_stall(void)
{
    if (++mcs_spins < MCS_SPINS_BEFORE_YIELD)
        spin_pause();
    else
        sched_yield();
}

#define ck_pr_stall mcs_stall
#include <spinlock/mcs.h>
#undef ck_pr_stall

/* ThreadSanitizer cannot see the order that Concurrency Kit's assembly gives. */
#ifdef BENCH_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#define SANITIZER_ORDER(direction, address) __tsan_##direction(address)
#else
#define SANITIZER_ORDER(direction, address) (void)(address)
#endif

/* Zeroed memory is an open lock. */
typedef ck_spinlock_mcs_t mcs_lock;

/* A waiter's place in the queue, which must last until it leaves. */
typedef ck_spinlock_mcs_context_t mcs_node;

ALWAYS_INLINE void mcs_enter(mcs_lock *lock, mcs_node *node)
{
    mcs_spins = 0;
    ck_spinlock_mcs_lock(lock, node);
    SANITIZER_ORDER(acquire, lock);
}

ALWAYS_INLINE void mcs_leave(mcs_lock *lock, mcs_node *node)
{
    SANITIZER_ORDER(release, lock);
    ck_spinlock_mcs_unlock(lock, node);
}

#endif
