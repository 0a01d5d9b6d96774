/* The matrix: everything that was selected to run, with what each round measured.
 *
 * A cell is one variant under one set of conditions. The cells of a *contest* differ only in their
 * variant. The contests of a *series* have the same workload, and sweep the same axis or none. */
#ifndef BENCH_RUN_MATRIX_H
#define BENCH_RUN_MATRIX_H

#include "run/measure.h"

typedef struct cell {
    const suite *suite;
    const workload *workload;
    axis swept;
    uint32_t threads;
    point point;
    const variant *variant;
    size_t series, contest; /* each named by the index of its first cell */
    const char *figure_names[MAX_FIGURES];
    uint32_t round_count;
    double (*rounds)[METRIC_COUNT]; /* NAN where nothing was measured */
} cell;

/* Cells are ordered by series, thread count, swept value and variant. Variants across a socket have
 * series of their own, so they are never set against those in process. */
typedef struct matrix {
    const settings *settings;
    cell *cells;
    size_t cell_count;
} matrix;

typedef struct cell_range {
    const cell *first, *end;
} cell_range;

/* False, with a message printed, if the selection cannot run. Destroy the matrix either way. */
bool matrix_make(const settings *s, matrix *out);
void matrix_destroy(matrix *m);

cell_range matrix_cells(const matrix *m);

/* The series or the contest that has `c`. */
cell_range series_of(const matrix *m, const cell *c);
cell_range contest_of(const matrix *m, const cell *c);

/* The cell that is like `c`, but for this workload and thread count; NULL if there is none. */
const cell *matrix_find_like(const matrix *m, const cell *c, const workload *load,
                             uint32_t threads);

/* Whether the cell has more threads than cores, counting its variant's own. */
bool is_oversubscribed(const cell *c);

#endif
