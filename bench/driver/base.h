/* What every part of the benchmark uses: memory, randomness and a way to fail. */
#ifndef BENCH_DRIVER_BASE_H
#define BENCH_DRIVER_BASE_H

#include <holdfast/holdfast.h>

#include <stdalign.h>
#include <stdatomic.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Two lines, since some processors fetch them in pairs. */
#define CACHE_LINE 128

/* Fails the benchmark, from any thread: the run stops, the first message is printed with the run's
 * name, and the program exits with status 1. Returns false. */
bool bench_fail(const char *format, ...) __attribute__((cold, format(printf, 1, 2)));

/* Fails unless `status` is HF_OK. */
bool bench_expect_ok(hf_status status, const char *call);

bool bench_has_failed(void);

/* The first message, once the threads that could have failed are joined. */
const char *bench_failure(void);

/* Zeroed, aligned to CACHE_LINE and already resident. Exits if there is none. Use free(). */
void *bench_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

/* Anonymous memory of this process that is resident now. */
double resident_bytes(void);

/* A linear congruential step: two instructions, with good high bits. */
ALWAYS_INLINE uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * bound >> 32);
}

ALWAYS_INLINE uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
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
