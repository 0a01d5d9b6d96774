/* What the command line chose. */
#ifndef BENCH_DRIVER_SETTINGS_H
#define BENCH_DRIVER_SETTINGS_H

#include "driver/clock.h"

enum {
    MAX_THREADS = 4096,
    MAX_THREAD_COUNTS = 32,
    MAX_REPEATS = 101,
    MAX_AXIS_VALUES = 32,
};

/* What the command line can set in a workload, or sweep. */
typedef enum axis {
    AXIS_SEATS,   /* how many seats buyers choose among */
    AXIS_SKEW,    /* the exponent of Zipf's law for that choice */
    AXIS_HOST_NS, /* the host's own work after each call */
    AXIS_COUNT,
    AXIS_NONE = AXIS_COUNT,
} axis;

/* With no values each workload keeps its own. One value replaces that. Several are a sweep. */
typedef struct axis_values {
    uint32_t count;
    double values[MAX_AXIS_VALUES];
} axis_values;

/* A value on each axis; NAN where the workload has no such setting. */
typedef struct point {
    double at[AXIS_COUNT];
} point;

typedef struct settings {
    const char *suites, *workloads, *variants; /* comma-separated; NULL: the default */
    const char *venue_path, *csv_path, *samples_path, *charts_path;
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
    axis_values axes[AXIS_COUNT];
    bool unpinned;
    bool no_latency;
    bool full;
} settings;

#endif
