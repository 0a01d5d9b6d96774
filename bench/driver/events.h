/* What the system and the processor count for one thread. */
#ifndef BENCH_DRIVER_EVENTS_H
#define BENCH_DRIVER_EVENTS_H

#include <stdint.h>

typedef enum event_kind {
    EVENT_CONTEXT_SWITCHES,
    EVENT_CYCLES,       /* outside the kernel */
    EVENT_CACHE_MISSES, /* likewise; usually of the last level */
    EVENT_COUNT,
} event_kind;

/* NAN for an event that the machine does not offer. */
typedef struct event_counts {
    double of[EVENT_COUNT];
} event_counts;

typedef struct event_counters {
    int cycles, cache_misses;
} event_counters;

/* These are for the calling thread. Subtract one reading from a later one. */
event_counters events_open(void);
event_counts events_read(event_counters counters);
void events_close(event_counters counters);

/* One perf event, as a file descriptor; -1 if the machine does not offer it. */
int event_counter_open(uint32_t perf_type, uint64_t perf_config);

#endif
