/* What every part of the benchmark uses: memory, and ways to report a failure. */
#ifndef BENCH_DRIVER_BASE_H
#define BENCH_DRIVER_BASE_H

#include <holdfast/holdfast.h>

#include <stdalign.h>
#include <stdatomic.h>

#ifdef __OPTIMIZE__ /* as in the engine */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The distance that keeps two threads' data apart: two 64-byte cache lines, because some
 * processors fetch lines in pairs. */
#define CACHE_LINE 128

/* Fails the benchmark, from any thread: the run stops, the first message is printed with the run's
 * name, and the program exits with status 1. Returns false. */
bool bench_fail(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));

/* Fails unless `status` is HF_OK. */
bool bench_expect_ok(hf_status status, const char *call);

bool bench_has_failed(void);

/* Prints "holdfast-bench: ..." on standard error. Returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The first message, once the threads that could have failed are joined. */
const char *bench_failure(void);

/* Zeroed, aligned to CACHE_LINE and already resident. Exits if memory runs out. Use free(). */
void *bench_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Zeroed memory that costs nothing until it is written, for arrays that stay mostly unused. Exits
 * if memory runs out. Give it back with the same sizes. */
void *bench_reserve(size_t count, size_t size) __attribute__((returns_nonnull));
void bench_unreserve(void *memory, size_t count, size_t size);

/* Starts to fetch a cache line for writing. On x86-64 the compiler's own hint fetches it only for
 * reading, unless it is told the processor's model. */
ALWAYS_INLINE void prefetch_for_write(const void *address)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

ALWAYS_INLINE void spin_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
