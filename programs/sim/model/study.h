/* A study compares policies. It runs each of the four, and each fixed hold of the sweep, on the
 * same buyers, and repeats that for several seeds. */
#ifndef SIM_STUDY_H
#define SIM_STUDY_H

#include "model/inventory.h"
#include "model/outcome.h"
#include "model/scenario.h"

enum {
    TOLERATED_FAILURE_PERCENT = 1,
    MAX_SWEEP = 32,
};

/* The lengths of fixed hold to try besides the four policies. */
typedef struct sweep {
    uint32_t ttl_ms[MAX_SWEEP];
    uint32_t count;
} sweep;

typedef struct study_settings {
    scenario scenario;
    uint32_t seeds; /* how many, counting up from scenario.seed */
    sweep sweep;
} study_settings;

/* One figure over all the seeds. */
typedef struct summary {
    double total, least, most;
    uint32_t count; /* of seeds on which the figure had a value */
} summary;

/* One policy and its results. */
typedef struct trial {
    policy policy;
    outcome first; /* of the first seed */
    summary summaries[FIGURE_COUNT];
} trial;

typedef struct study {
    uint32_t seeds; /* played so far */
    uint32_t count; /* of trials */
    trial trials[]; /* the policies in the order of policy_index, then the sweep's holds */
} study;

/* The caller frees the result. */
study *study_run(const study_settings *settings, const inventory *stock);

/* The share of payments that failed, over all the seeds. It is rounded up to two decimals, so a
 * hold that fails too many never reads as if it were within the limit. */
double trial_failed_percent(const trial *t);

/* The fixed hold to recommend. Among the sweep's holds that fail at most TOLERATED_FAILURE_PERCENT
 * of payments, it is the one that sells most; a tie goes to the shorter. NULL if all fail more. */
const trial *study_best_hold(const study *s);

#endif
