/* Runs one trial from start to end, and turns what its threads counted into metrics. */
#ifndef BENCH_RUN_MEASURE_H
#define BENCH_RUN_MEASURE_H

#include "driver/trial.h"

typedef enum metric {
    /* From the flat-out run. Rates are for each second. */
    METRIC_CALLS,
    METRIC_GRANTS,
    METRIC_REFUSALS,
    METRIC_ATTEMPTS,
    METRIC_FAIRNESS,
    /* From the fixed-rate run. */
    METRIC_PACED_RATE,
    METRIC_P50,
    METRIC_P99,
    METRIC_P999,
    METRIC_MAX,
    METRIC_SATURATED, /* 1 if it could not keep up with the rate, and otherwise 0 */
    /* From the flat-out run. */
    METRIC_USEFUL, /* what decides the winner: grants, or calls if every call is useful */
    METRIC_CONTEXT_SWITCHES,
    METRIC_CYCLES,       /* for each call */
    METRIC_CACHE_MISSES, /* likewise */
    METRIC_FIGURE,       /* the first of MAX_FIGURES */
    METRIC_COUNT = METRIC_FIGURE + MAX_FIGURES,
} metric;

/* Runs and checks a trial whose fields down to paced_rate are set. It stores the metrics that it
 * measured and leaves the others. */
bool trial_run(trial *t, double metrics[METRIC_COUNT]);

#endif
