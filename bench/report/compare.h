/* Who is ahead, and whether the rounds show it. These take METRIC_USEFUL, of which more is better,
 * or METRIC_P999, of which less is. */
#ifndef BENCH_REPORT_COMPARE_H
#define BENCH_REPORT_COMPARE_H

#include "report/spread.h"

typedef enum verdict {
    VERDICT_NONE, /* it takes two rounds to say */
    VERDICT_WIN,
    VERDICT_TIE, /* the interval includes 1, or the median is within 2% of it */
    VERDICT_LOSS,
} verdict;

typedef struct comparison {
    spread ratio; /* above 1 where `one` is better */
    verdict verdict;
} comparison;

comparison compare(const cell *one, const cell *other, metric m);

/* "" for VERDICT_NONE. */
const char *verdict_name(verdict v);

typedef enum field {
    FIELD_ALL, /* every variant but the baselines */
    FIELD_OURS,
    FIELD_RIVALS,
    FIELD_ONE_GUARD, /* the rivals with one guard over the whole store */
    FIELD_BASELINES,
} field;

bool is_in_field(const cell *c, field among);

/* The cell with the best median; NULL if none in the field measured it. */
const cell *best_of(cell_range contest, field among, metric m);

/* The cell against which `ours` has the lowest median ratio; NULL if the field is empty. */
const cell *toughest_for(const cell *ours, cell_range contest, field among, metric m);

#endif
