/* Medians, ranges and confidence intervals over the rounds. */
#ifndef BENCH_REPORT_SPREAD_H
#define BENCH_REPORT_SPREAD_H

#include "run/matrix.h"

/* All NAN if no round measured it. */
typedef struct spread {
    uint32_t rounds; /* that measured it */
    double median, min, max;
    /* The confidence interval of the median: from the kth least round to the kth greatest, which
     * assumes nothing about how rounds are distributed. */
    double low, high;
} spread;

spread spread_of(const cell *c, metric m);

/* Divides within each round first, so that a drift of the machine's speed cancels. A ratio with 0
 * below it is infinite, and one of 0 over 0 is left out. */
spread spread_of_ratio(const cell *above, const cell *below, metric m);

/* The chance that the interval over so many rounds has the true median in it. From 6 rounds on it
 * is at least 0.95. */
double confidence_of(uint32_t rounds);

/* How many of the cell's fixed-rate runs were saturated. */
uint32_t saturated_rounds(const cell *c);

#endif
