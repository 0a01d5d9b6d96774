/* Runs scripted threads (script.h) on a small sale under the scheduler, and has each history
 * explained by the model. At rest the sale must pass its audit and agree with the model on every
 * hold, count and notice; once all holds have lapsed, every unsold seat must be on sale again. */
#ifndef TESTS_SALE_RACE_H
#define TESTS_SALE_RACE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    RACE_THREADS = 4,
    ROOMY_UNITS = 200 /* enough for a counter to open, with leases of about 12 units */
};

typedef struct race {
    const char *name;
    const char *before; /* calls made before the threads start */
    const char *threads[RACE_THREADS];
    uint32_t max_holds;   /* 0: 32 */
    uint32_t max_expired; /* 0: 16 */
    uint32_t capacity, buyer_limit, max_lifetime_ms;
    uint32_t tariff_limit; /* each buyer's, on tariff 3 */
    uint32_t waiting_lists;
    unsigned preemptions; /* 0: two for two threads, one for three */
    bool roomy;           /* each pool and quota has ROOMY_UNITS in place of 2 */
    bool channels;        /* there are tariffs 4 and 5 */
    bool strict, index_buyers;
    bool rules_may_lag; /* see history.h */
} race;

/* The engine's paths differ with what a thread has done before. */
typedef enum race_threads {
    WARM_THREADS, /* each has a lease on every counter with room for one: the fast path */
    NEW_THREADS,
    OVERFLOW_THREADS, /* they share the overflow state */
    THREAD_KINDS
} race_threads;

typedef struct race_search {
    unsigned preemptions, stale_reads, random_runs;
    bool only_random;
    bool freeze;
    race_threads threads;
} race_search;

bool race_passes(const race *r, race_search search);

#endif
