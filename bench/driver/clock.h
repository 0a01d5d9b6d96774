/* The clock that decides expiry for every variant, and the one that times runs. */
#ifndef BENCH_DRIVER_CLOCK_H
#define BENCH_DRIVER_CLOCK_H

#include "driver/base.h"

#include <time.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

typedef enum clock_kind {
    COARSE_CLOCK,
    PRECISE_CLOCK,
    TICK_CLOCK,
} clock_kind;

typedef struct expiry_clock {
    alignas(CACHE_LINE) clock_kind kind;
    clockid_t id;
    uint64_t epoch_ms;
    _Atomic uint64_t tick_ms;
    hf_tick engine_tick;
} expiry_clock;

extern expiry_clock bench_clock;

/* NULL past the last. */
const char *clock_name(clock_kind kind);

/* Call before making any store. */
void clock_select(clock_kind kind);

/* The selected clock, as Holdfast takes it. */
hf_clock clock_for_engine(void);

/* Sets the tick clock, in milliseconds since clock_select. */
void clock_set_tick(uint64_t now_ms);

/* Sets the tick clock to the real time, if it is the selected clock. */
void clock_update_tick(void);

void sleep_ns(uint64_t duration_ns);
struct timespec timespec_from_ns(uint64_t ns);

ALWAYS_INLINE uint64_t system_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

ALWAYS_INLINE uint64_t stopwatch_ns(void)
{
    return system_ns(CLOCK_MONOTONIC);
}

ALWAYS_INLINE double stopwatch_seconds(void)
{
    return (double)stopwatch_ns() / NS_PER_S;
}

/* The selected clock, as rivals read it: through the C library, as Holdfast does. */
ALWAYS_INLINE uint64_t clock_now_ms(void)
{
    if (UNLIKELY(bench_clock.kind == TICK_CLOCK))
        return atomic_load_explicit(&bench_clock.tick_ms, memory_order_relaxed);
    struct timespec now;
    clock_gettime(bench_clock.id, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint32_t)now.tv_nsec / 1000000 - bench_clock.epoch_ms;
}

#endif
