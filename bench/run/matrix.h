/* The matrix: every selected workload, variant and thread count, with what each round measured. */
#ifndef BENCH_RUN_MATRIX_H
#define BENCH_RUN_MATRIX_H

#include "run/measure.h"

typedef struct cell {
    const suite *suite;
    const workload *workload;
    const variant *variant;
    uint32_t threads;
    const char *figure_names[MAX_FIGURES];
    double (*rounds)[METRIC_COUNT]; /* NAN where nothing was measured */
} cell;

/* Cells are ordered by workload, then thread count, then variant. */
typedef struct matrix {
    const settings *settings;
    cell *cells;
    size_t cell_count;
} matrix;

/* False, with a message printed, if the selection cannot run. Destroy the matrix either way. */
bool matrix_make(const settings *s, matrix *out);
void matrix_destroy(matrix *p);

/* False, with a message printed, at the first run that fails. */
bool matrix_run(const matrix *p);

/* The cell after the last one that has `first`'s workload. */
const cell *matrix_workload_end(const matrix *p, const cell *first);

/* NULL if it is not in the matrix. */
const cell *matrix_find(const matrix *p, const char *workload_name, const char *variant_name,
                        uint32_t threads);

#endif
