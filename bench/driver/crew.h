/* The threads of a trial: starts them together, paces and stalls them, and stops them. */
#ifndef BENCH_DRIVER_CREW_H
#define BENCH_DRIVER_CREW_H

#include "driver/trial.h"

/* Returns once they are joined. */
void crew_run(trial *t);

#endif
