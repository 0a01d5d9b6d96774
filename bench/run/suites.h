/* Every suite of workloads, and which variants run each workload. */
#ifndef BENCH_RUN_SUITES_H
#define BENCH_RUN_SUITES_H

#include "driver/settings.h"
#include "driver/workload.h"

/* NULL past the last. */
const suite *suite_at(size_t index);

/* NULL if there is none. */
const workload *workload_named(const char *name);

/* Where the workload runs unless the command line says otherwise. */
point workload_own_point(const suite *group, const workload *load);

/* Whether `v` runs `load`. Where several variants of one name could, only the one with the fewest
 * features does, so that a rival never pays for a feature that the workload does not use. */
bool workload_suits(const suite *group, const workload *load, const variant *v);

#endif
