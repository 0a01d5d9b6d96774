/* Stops the calling thread for 1 ms in every 2, wherever it is, as preemption or a page fault
 * might. A timer sends the signal, so no other thread has to wake up for it. */
#ifndef BENCH_RUN_STALL_H
#define BENCH_RUN_STALL_H

#include <stdbool.h>
#include <time.h>

/* False if it fails the benchmark. Otherwise, timer_delete ends the stalls. */
bool stalls_start(timer_t *timer);

#endif
