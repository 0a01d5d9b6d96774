/* Runs a matrix in interleaved rounds, and shows progress on a terminal. */
#ifndef BENCH_RUN_ROUNDS_H
#define BENCH_RUN_ROUNDS_H

#include "run/matrix.h"

/* False, with a message printed, at the first run that fails. */
bool run_rounds(const matrix *m);

#endif
