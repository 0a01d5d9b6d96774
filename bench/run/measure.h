/* Runs one trial from start to end, and turns what its threads counted into metrics. */
#ifndef BENCH_RUN_MEASURE_H
#define BENCH_RUN_MEASURE_H

#include "driver/trial.h"

typedef enum metric {
    METRIC_CALLS,
    METRIC_GRANTS,
    METRIC_REFUSALS,
    METRIC_ATTEMPTS,
    METRIC_FAIRNESS,
    METRIC_PACED_RATE,
    METRIC_P50,
    METRIC_P99,
    METRIC_P999,
    METRIC_MAX,
    METRIC_FIGURE, /* the first of MAX_FIGURES */
    METRIC_COUNT = METRIC_FIGURE + MAX_FIGURES,
} metric;

/* Runs and checks a trial whose fields down to paced_rate are set. It stores the metrics that it
 * measured and leaves the others. */
bool trial_run(trial *t, double metrics[METRIC_COUNT]);

#endif
