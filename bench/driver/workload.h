/* A workload: what the threads do to a variant, and what must be true afterwards. */
#ifndef BENCH_DRIVER_WORKLOAD_H
#define BENCH_DRIVER_WORKLOAD_H

#include "driver/variant.h"

typedef struct trial trial;
typedef struct worker worker;

/* Each hook reports trouble with bench_fail, after which the later ones are skipped. */
typedef struct workload_hooks {
    /* Untimed: calls trial_create_store and fills the store through trial->main_worker. */
    void (*prepare)(trial *t);
    /* Optional, untimed, on each thread once it has stopped: takes stock and keeps it, so that
     * the check never passes merely because the inventory is empty. */
    void (*finish)(worker *w);
    /* Optional, once the threads are joined. */
    void (*check)(trial *t);
} workload_hooks;

typedef struct workload {
    const char *name; /* unique */
    const char *summary;
    const workload_hooks *hooks;
    /* Timed: does `count` steps, or returns false when this thread has no work left.
     * NULL: the workload has no threads, and only gives figures from `prepare`. */
    bool (*steps)(worker *w, uint32_t count);
    const void *shape; /* for the hooks */
    uint32_t needs;    /* features */
    uint32_t host_ns;  /* work after each call, unless --host-ns says otherwise */
    uint32_t min_threads;
    uint32_t min_ms;        /* for steps that take milliseconds; these are done one at a time */
    uint32_t paced_rate;    /* steps a second in the fixed-rate run; 0: no such run */
    bool paced_every_round; /* otherwise only in the first */
    bool stalls;            /* thread 0 is stopped again and again, wherever it is */
    bool to_the_end;        /* the run lasts until the work is done */
    bool extra;             /* left out of the default run */
} workload;

typedef struct suite {
    const char *name;
    family family;
    const workload *workloads;
    size_t workload_count;
} suite;

#endif
