/* The plan: every selected workload, variant and thread count, with what each round measured. */
#ifndef BENCH_DRIVER_PLAN_H
#define BENCH_DRIVER_PLAN_H

#include "driver/trial.h"

typedef struct cell {
    const suite *suite;
    const workload *workload;
    const variant *variant;
    uint32_t threads;
    const char *figure_names[MAX_FIGURES];
    double (*rounds)[METRIC_COUNT]; /* NAN where nothing was measured */
} cell;

/* Cells are ordered by workload, then thread count, then variant. */
typedef struct plan {
    const settings *settings;
    cell *cells;
    size_t cell_count;
} plan;

/* False, with a message printed, if the selection cannot run. Destroy the plan either way. */
bool plan_make(const settings *s, plan *out);
void plan_destroy(plan *p);

/* False, with a message printed, at the first run that fails. */
bool plan_run(const plan *p);

/* The cell after the last one that has `first`'s workload. */
const cell *plan_workload_end(const plan *p, const cell *first);

/* NULL if it is not in the plan. */
const cell *plan_find(const plan *p, const char *workload_name, const char *variant_name,
                      uint32_t threads);

#endif
