/* Every access to shared memory in the engine goes through this header.
 *
 * A build with HOLDFAST_SCHEDULED hands control to the tests before each access, so that they can
 * run the shipped code through any interleaving, or stop a thread for ever. */
#ifndef HOLDFAST_BASE_ATOMICS_H
#define HOLDFAST_BASE_ATOMICS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 2")

/* Two lines, because processors fetch them in pairs. */
#define CACHE_PAIR 128

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define SEQ_CST memory_order_seq_cst

#ifdef HOLDFAST_SCHEDULED
/* The tests define this. `writes` is true if the access may write. */
void hfi_schedule_step(const volatile void *address, bool writes);
#define STEP(address, writes) hfi_schedule_step(address, writes)
#else
#define STEP(address, writes) ((void)0)
#endif

/* `at` must have no side effects. A failed CAS leaves what it found in *expected. */
#define LOAD(at, order) (STEP(at, false), atomic_load_explicit(at, order))
#define STORE(at, value, order) (STEP(at, true), atomic_store_explicit(at, value, order))
#define SWAP(at, value, order) (STEP(at, true), atomic_exchange_explicit(at, value, order))
#define ADD(at, value, order) (STEP(at, true), atomic_fetch_add_explicit(at, value, order))
#define SUB(at, value, order) (STEP(at, true), atomic_fetch_sub_explicit(at, value, order))
#define CAS(at, expected, value, success, failure)                                                 \
    (STEP(at, true), atomic_compare_exchange_strong_explicit(at, expected, value, success, failure))

/* Adds to a word that other threads only read. */
ALWAYS_INLINE void add_alone(_Atomic uint64_t *at, uint64_t amount)
{
#if defined(__x86_64__) && !defined(HOLDFAST_SCHEDULED)
    /* Compilers make three instructions of the portable form. */
    __asm__ volatile("addq %1, %0" : "+m"(*(uint64_t *)at) : "er"(amount));
#else
    STORE(at, atomic_load_explicit(at, RELAXED) + amount, RELAXED);
#endif
}

/* Writes only if the bit is not yet set. */
static inline void set_bit_once(_Atomic uint32_t *at, uint32_t bit)
{
    uint32_t bits = LOAD(at, SEQ_CST);
    while (!(bits >> bit & 1) && !CAS(at, &bits, bits | 1U << bit, SEQ_CST, SEQ_CST)) {
    }
}

/* Orders every store before the last sequentially consistent read-modify-write ahead of every load
 * that follows. On x86 that instruction has already done so. */
static inline void fence_after_rmw(void)
{
#if defined(__x86_64__) || defined(__i386__)
    atomic_signal_fence(SEQ_CST);
#else
    atomic_thread_fence(SEQ_CST);
#endif
}

/* Orders every earlier store ahead of every load that follows. */
static inline void fence_full(void)
{
#if defined(__x86_64__)
    /* Cheaper than mfence. The word is below the stack pointer, so that no later load waits for it.
     */
    __asm__ volatile("lock orl $0, -8(%%rsp)" ::: "memory", "cc");
#else
    atomic_thread_fence(SEQ_CST);
#endif
}

/* Makes every earlier load an acquiring one. On x86 they all are. */
static inline void fence_after_loads(void)
{
#if defined(__x86_64__) || defined(__i386__)
    atomic_signal_fence(ACQUIRE);
#else
    atomic_thread_fence(ACQUIRE);
#endif
}

/* Starts to fetch a cache line that this thread is about to write. */
static inline void prefetch_for_writing(const volatile void *address)
{
#if defined(__x86_64__)
    /* Compilers emit this only for processors named on the command line. The others ignore it. */
    __asm__("prefetchw %0" ::"m"(*(const volatile char *)address));
#else
    __builtin_prefetch((const void *)address, 1);
#endif
}

/* Idles for some tens of cycles. It waits for nobody. */
static inline void cpu_relax(void)
{
#if defined(HOLDFAST_SCHEDULED)
#elif defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* Idles twice as long each round, up to about a microsecond. */
static inline void back_off(uint32_t round)
{
    for (uint32_t i = 0; i < 2U << (round < 5 ? round : 5); i++)
        cpu_relax();
}

#endif
