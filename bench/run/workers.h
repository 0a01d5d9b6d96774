/* The threads of a trial: starts them together, paces and stalls them, and stops them. */
#ifndef BENCH_RUN_WORKERS_H
#define BENCH_RUN_WORKERS_H

#include "driver/trial.h"

/* Returns once they are joined. */
void workers_run(trial *t);

#endif
