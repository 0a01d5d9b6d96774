/* The command line. */
#ifndef BENCH_DRIVER_OPTIONS_H
#define BENCH_DRIVER_OPTIONS_H

#include "driver/clock.h"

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
    uint32_t steps; /* a thread, in place of run_ms; 0: none */
    uint32_t rate;  /* 0: each workload's own */
    uint32_t work_us;
    uint32_t ttl_ms; /* 0: twice the work */
    uint64_t seed;
    clock_kind clock;
    bool unpinned;
    bool no_latency;
} settings;

typedef enum options_result {
    OPTIONS_RUN,
    OPTIONS_DONE, /* --help or --list was answered */
    OPTIONS_BAD,  /* and the cause was printed */
} options_result;

options_result options_parse(int argc, char **argv, settings *out);

/* Whether a comma-separated list has `name`. */
bool list_has(const char *list, const char *name);

/* Prints "holdfast-bench: ..." on standard error. Returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
