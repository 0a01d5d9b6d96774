#include "driver/host_work.h"

#include "driver/clock.h"

enum {
    SAMPLES = 50,
    SAMPLE_LOOPS = 200000,
};

/* Never inlined, so that the copy that is measured is the copy that runs. */
__attribute__((noinline, aligned(64))) void host_work(uint32_t loops)
{
    for (; loops; loops--)
        __asm__ volatile("");
}

/* The fastest sample is the one that nothing interrupted. */
static double measure_loops_per_ns(void)
{
    uint64_t fastest_ns = UINT64_MAX;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        const uint64_t start_ns = stopwatch_ns();
        host_work(SAMPLE_LOOPS);
        const uint64_t took_ns = stopwatch_ns() - start_ns + 1;
        fastest_ns = took_ns < fastest_ns ? took_ns : fastest_ns;
    }
    return SAMPLE_LOOPS / (double)fastest_ns;
}

uint32_t host_work_loops(uint32_t ns)
{
    static double loops_per_ns;
    if (ns && loops_per_ns == 0)
        loops_per_ns = measure_loops_per_ns();
    return ns ? 1 + (uint32_t)(ns * loops_per_ns) : 0;
}
