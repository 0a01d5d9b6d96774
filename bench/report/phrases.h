/* Numbers and names as short texts, the same on the screen and in the HTML report. */
#ifndef BENCH_REPORT_PHRASES_H
#define BENCH_REPORT_PHRASES_H

#include "report/compare.h"

/* Returned by value, so `count_phrase(n).text` can be an argument and needs no freeing. */
typedef struct phrase {
    char text[200];
} phrase;

phrase phrase_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Three significant digits and a unit: "1.23M", "45.6us". "-" for NAN. */
phrase count_phrase(double count);
phrase time_phrase(double ns);

/* The median and its interval: "1.23 (1.10-1.31)". From one round, only the median. */
phrase ratio_phrase(spread ratio);

/* "8*" where the threads outnumber the cores. */
phrase threads_phrase(uint32_t threads);

/* The workload's name, and the value of the axis that is swept: "on-sale seats=100". */
phrase workload_phrase(const cell *c);

/* A workload's own figures: "name 12.3  other 4". */
phrase figures_phrase(const cell *c);

/* "grants" or "calls". */
const char *useful_work_name(const workload *load);

const char *pinning_name(void);

#endif
