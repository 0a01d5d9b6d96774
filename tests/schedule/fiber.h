/* Coroutines that switch without a system call. Fiber 0 is the caller's own stack. */
#ifndef TESTS_SCHEDULE_FIBER_H
#define TESTS_SCHEDULE_FIBER_H

#include "schedule/schedule.h"

enum {
    MAIN_FIBER = 0,
    FIBERS = SCHEDULE_MAX_THREADS + 1
};

/* The next switch to `fiber` calls `body`, which must never return, and drops what it was doing. */
void fiber_reset(unsigned fiber, void (*body)(void));

void fiber_switch(unsigned to);

extern unsigned fiber_running;

#endif
