/* Medians and ranges over the rounds. */
#ifndef BENCH_REPORT_SPREAD_H
#define BENCH_REPORT_SPREAD_H

#include "run/matrix.h"

/* All NAN if no round measured it. */
typedef struct spread {
    double median, low, high;
} spread;

spread spread_of(const matrix *p, const cell *c, metric m);

/* Divides within each round first, so that a drift of the machine's speed cancels. */
spread spread_of_ratio(const matrix *p, const cell *above, const cell *below, metric m);

#endif
