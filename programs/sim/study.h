/* The four policies and the sweep's fixed holds, each run on the same buyers over some seeds. */
#ifndef SIM_STUDY_H
#define SIM_STUDY_H

#include "house.h"
#include "options.h"
#include "outcome.h"

enum {
    TOLERATED_FAILURE_PERCENT = 1,
};

typedef struct spread {
    double total, least, most;
    uint32_t count; /* of seeds on which the figure had a value */
} spread;

typedef struct trial {
    policy policy;
    outcome first; /* of the first seed */
    spread spreads[FIGURE_COUNT];
} trial;

typedef struct study {
    uint32_t seeds;
    uint32_t count;
    trial trials[]; /* by policy_index, then the sweep */
} study;

/* The caller frees it. */
study *study_run(const options *o, const house *h);

/* The sweep's advice. Of the holds that fail at most TOLERATED_FAILURE_PERCENT of payments, the one
 * that sells most, and of those the shortest. NULL if all fail more. */
const trial *study_best_hold(const study *s);

#endif
