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

    /* Its own place on each axis. With no seats in play, it has no skew either. */
    uint32_t seats_in_play;
    double skew;
    uint32_t host_ns;

    uint32_t min_threads;
    uint32_t min_ms;        /* the least length of a run */
    uint32_t batch;         /* steps between looks at the stop flag, if they can be slow; 0: many */
    uint32_t paced_rate;    /* steps a second in the fixed-rate run; 0: no such run */
    bool paced_every_round; /* otherwise only in the first */
    bool stalls;        /* thread 0 is stopped again and again, and only the others are measured */
    bool has_neighbour; /* thread 0 works beside the others, and only they are measured */
    bool to_the_end;    /* the run lasts until the work is done */
    bool every_call_is_useful; /* otherwise the useful work is the grants */
    bool extra;                /* left out of the default run */
    const char *compare_with;  /* a workload to set it against, where it has no rivals */
} workload;

/* For a workload with a stopped thread. A run is long enough for 15 stops. */
#define STALL_FIELDS .stalls = true, .min_threads = 2, .min_ms = 30, .paced_every_round = true

typedef struct suite {
    const char *name;
    family family;
    const workload *workloads;
    size_t workload_count;
} suite;

#endif
