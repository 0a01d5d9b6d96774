/* The results as CSV. Columns are only ever added at the end. Each function that returns false has
 * printed why, with the name of the option that gave the path. */
#ifndef BENCH_REPORT_CSV_H
#define BENCH_REPORT_CSV_H

#include "run/matrix.h"

/* Makes sure that the file can be written, and leaves what it holds. */
bool csv_prepare(const char *option, const char *path);

/* A line for each cell, with the medians of its rounds. */
bool csv_write_medians(const matrix *m, const char *path);

/* A line for each cell and round. */
bool csv_write_samples(const matrix *m, const char *path);

#endif
