/* Stands for what a host does between two calls, such as parsing a request. It is a counted loop
 * that touches no memory, so it takes a core's time and leaves the caches alone. */
#ifndef BENCH_DRIVER_HOST_WORK_H
#define BENCH_DRIVER_HOST_WORK_H

#include <stdint.h>

/* The loops that take about `ns` on this machine. The first call with a time above 0 measures the
 * loop, so every variant gets the same number. Call it from the main thread. */
uint32_t host_work_loops(uint32_t ns);

void host_work(uint32_t loops);

#endif
