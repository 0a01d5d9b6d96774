#include "driver/clock.h"

#include <errno.h>

expiry_clock bench_clock;

const char *clock_name(clock_kind kind)
{
    static const char *const names[] = {"coarse", "precise", "tick"};
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

void clock_select(clock_kind kind)
{
    bench_clock.id = kind == COARSE_CLOCK ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC;
    bench_clock.kind = kind;
    bench_clock.epoch_ms = system_ns(CLOCK_MONOTONIC_COARSE) / NS_PER_MS;
    clock_set_tick(0);
}

hf_clock clock_for_engine(void)
{
    if (bench_clock.kind == TICK_CLOCK)
        return hf_clock_tick(&bench_clock.engine_tick);
    return bench_clock.kind == PRECISE_CLOCK ? hf_clock_precise() : (hf_clock){0};
}

void clock_set_tick(uint64_t now_ms)
{
    atomic_store_explicit(&bench_clock.tick_ms, now_ms, memory_order_relaxed);
    hf_tick_set(&bench_clock.engine_tick, now_ms);
}

void clock_update_tick(void)
{
    if (bench_clock.kind == TICK_CLOCK)
        clock_set_tick(stopwatch_ns() / NS_PER_MS - bench_clock.epoch_ms);
}

struct timespec timespec_from_ns(uint64_t ns)
{
    return (struct timespec){.tv_sec = (time_t)(ns / NS_PER_S), .tv_nsec = (long)(ns % NS_PER_S)};
}

void sleep_ns(uint64_t duration_ns)
{
    struct timespec left = timespec_from_ns(duration_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left) == EINTR) {
    }
}
