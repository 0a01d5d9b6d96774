#include "driver/events.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int event_counter_open(uint32_t perf_type, uint64_t perf_config)
{
    /* A pinned counter is never shared out in time, so it gives a whole count or none. */
    struct perf_event_attr wanted = {.type = perf_type,
                                     .size = sizeof wanted,
                                     .config = perf_config,
                                     .pinned = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

event_counters events_open(void)
{
    return (event_counters){event_counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES),
                            event_counter_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES)};
}

static double read_counter(int counter)
{
    uint64_t count;
    const bool has_count = counter >= 0 && read(counter, &count, sizeof count) == sizeof count;
    return has_count ? (double)count : NAN;
}

event_counts events_read(event_counters counters)
{
    struct rusage usage;
    const bool has_usage = getrusage(RUSAGE_THREAD, &usage) == 0;
    return (event_counts){{
        [EVENT_CONTEXT_SWITCHES] = has_usage ? (double)(usage.ru_nvcsw + usage.ru_nivcsw) : NAN,
        [EVENT_CYCLES] = read_counter(counters.cycles),
        [EVENT_CACHE_MISSES] = read_counter(counters.cache_misses),
    }};
}

void events_close(event_counters counters)
{
    if (counters.cycles >= 0)
        close(counters.cycles);
    if (counters.cache_misses >= 0)
        close(counters.cache_misses);
}
