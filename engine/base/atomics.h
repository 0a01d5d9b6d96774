/* Every access to shared memory in the engine goes through this header.
 *
 * A build with HOLDFAST_SCHEDULED hands control to the tests before each access, so that they can
 * run the shipped code through any interleaving, on weak memory, or stop a thread for ever. */
#ifndef HOLDFAST_BASE_ATOMICS_H
#define HOLDFAST_BASE_ATOMICS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* Forced inlining lets the optimizer specialise a function. With no optimizer it would only
 * multiply the time to compile. */
#ifdef __OPTIMIZE__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif
#define NEVER_INLINE __attribute__((noinline))
#define UNROLLED _Pragma("GCC unroll 2")

/* Two lines, because processors fetch them in pairs. */
#define CACHE_PAIR 128

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define ACQ_REL memory_order_acq_rel
#define SEQ_CST memory_order_seq_cst

/* `at` must have no side effects. A failed CAS leaves what it found in *expected. */
#ifndef HOLDFAST_SCHEDULED
#define LOAD(at, order) atomic_load_explicit(at, order)
#define STORE(at, value, order) atomic_store_explicit(at, value, order)
#define SWAP(at, value, order) atomic_exchange_explicit(at, value, order)
#define ADD(at, value, order) atomic_fetch_add_explicit(at, value, order)
#define SUB(at, value, order) atomic_fetch_sub_explicit(at, value, order)
#define CAS(at, expected, value, success, failure)                                                 \
    atomic_compare_exchange_strong_explicit(at, expected, value, success, failure)
#define NOTE_FENCE(order) ((void)0)
#else
/* The tests define these. The first comes before each access; `writes` is true if it may write. The
 * others tell a model of weak memory about it, and that may put an older value in *value. */
void hfi_schedule_step(const volatile void *address, bool writes);
void hfi_schedule_load(const volatile void *address, void *value, size_t size, memory_order order);
void hfi_schedule_write(const volatile void *address, size_t size, memory_order order, bool reads);
void hfi_schedule_compare(const volatile void *address, const void *expected, size_t size,
                          memory_order success, memory_order failure);
void hfi_schedule_fence(memory_order order);

#define VALUE_TYPE(at) __typeof__(atomic_load_explicit(at, RELAXED))
#define LOAD(at, order)                                                                            \
    __extension__({                                                                                \
        hfi_schedule_step(at, false);                                                              \
        VALUE_TYPE(at) loaded_ = atomic_load_explicit(at, RELAXED);                                \
        hfi_schedule_load(at, &loaded_, sizeof(VALUE_TYPE(at)), order);                            \
        loaded_;                                                                                   \
    })
/* `value` is worked out first, since it may take steps of its own. */
#define WRITE_STEP(operation, at, value, order, reads)                                             \
    __extension__({                                                                                \
        VALUE_TYPE(at) written_ = (value);                                                         \
        hfi_schedule_step(at, true);                                                               \
        hfi_schedule_write(at, sizeof(VALUE_TYPE(at)), order, reads);                              \
        operation(at, written_, RELAXED);                                                          \
    })
#define STORE(at, value, order) WRITE_STEP(atomic_store_explicit, at, value, order, false)
#define SWAP(at, value, order) WRITE_STEP(atomic_exchange_explicit, at, value, order, true)
#define ADD(at, value, order) WRITE_STEP(atomic_fetch_add_explicit, at, value, order, true)
#define SUB(at, value, order) WRITE_STEP(atomic_fetch_sub_explicit, at, value, order, true)
#define CAS(at, expected, value, success, failure)                                                 \
    __extension__({                                                                                \
        VALUE_TYPE(at) written_ = (value);                                                         \
        hfi_schedule_step(at, true);                                                               \
        hfi_schedule_compare(at, expected, sizeof(VALUE_TYPE(at)), success, failure);              \
        atomic_compare_exchange_strong_explicit(at, expected, written_, RELAXED, RELAXED);         \
    })
#define NOTE_FENCE(order) hfi_schedule_fence(order)
#endif

/* Reads a word that only this thread writes, which is no step of any protocol. It is a plain load,
 * since compilers spend an instruction more on the address of an atomic one. */
#define LOAD_OWN(at) (*(const __typeof__(atomic_load_explicit(at, RELAXED)) *)(at))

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

/* Swaps two words, aligned to 16 bytes, if both are `from`: as two sequentially consistent CASes
 * with nothing in between, at the cost of one. It may always fail, and the caller then swaps them
 * one by one. So it adds no behaviour, and builds that watch each access leave it out. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define __SANITIZE_THREAD__ 1
#endif
#endif
ALWAYS_INLINE bool try_swap_two(_Atomic uint64_t *at, uint64_t from, uint64_t to)
{
#if defined(__x86_64__) && !defined(HOLDFAST_SCHEDULED) && !defined(__SANITIZE_THREAD__)
    uint64_t low = from, high = from;
    bool swapped;
#ifdef __clang__
    /* In a realigned frame with an array of variable length, clang reaches the locals through rbx,
     * and yet lets an operand overwrite it. So rbx is borrowed here, and put back. */
    __asm__ volatile("xchg %%rsi, %%rbx; lock cmpxchg16b (%%rdi); xchg %%rsi, %%rbx"
                     : "=@ccz"(swapped), "+a"(low), "+d"(high)
                     : "D"(at), "S"(to), "c"(to)
                     : "memory");
#else
    __asm__ volatile("lock cmpxchg16b %1"
                     : "=@ccz"(swapped), "+m"(*(__uint128_t *)at), "+a"(low), "+d"(high)
                     : "b"(to), "c"(to)
                     : "memory");
#endif
    return swapped;
#else
    (void)at, (void)from, (void)to;
    return false;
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
    NOTE_FENCE(SEQ_CST);
#if defined(__x86_64__) || defined(__i386__)
    atomic_signal_fence(SEQ_CST);
#else
    atomic_thread_fence(SEQ_CST);
#endif
}

/* Orders every earlier store ahead of every load that follows. */
static inline void fence_full(void)
{
    NOTE_FENCE(SEQ_CST);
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
    NOTE_FENCE(ACQUIRE);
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
