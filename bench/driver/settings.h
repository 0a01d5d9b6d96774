/* What the command line chose. */
#ifndef BENCH_DRIVER_SETTINGS_H
#define BENCH_DRIVER_SETTINGS_H

#include "driver/clock.h"

#define WORKLOAD_DEFAULT UINT32_MAX

enum {
    MAX_THREADS = 4096,
    MAX_THREAD_COUNTS = 32,
    MAX_REPEATS = 101,
};

typedef struct settings {
    const char *suites, *workloads, *variants; /* comma-separated; NULL: the default */
    const char *venue_path, *csv_path, *charts_path;
    uint32_t threads[MAX_THREAD_COUNTS]; /* ascending */
    uint32_t thread_counts;
    uint32_t repeats;
    uint32_t run_ms;
    uint32_t steps; /* for each thread, in place of run_ms; 0: none */
    uint32_t rate;  /* 0: each workload's own */
    uint32_t work_us;
    uint32_t ttl_ms; /* 0: twice the work */
    uint64_t seed;
    clock_kind clock;
    uint32_t host_ns; /* work after each call; WORKLOAD_DEFAULT: each workload's own */
    bool unpinned;
    bool no_latency;
} settings;

#endif
