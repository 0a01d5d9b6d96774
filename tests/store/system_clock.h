/* Linking this replaces clock_gettime, so that a test can move the system's clocks. */
#ifndef TESTS_STORE_SYSTEM_CLOCK_H
#define TESTS_STORE_SYSTEM_CLOCK_H

#include <stdint.h>

/* Moves the wall clock and the coarse monotonic one, which is the default clock of a sale. */
void system_clock_pass(int64_t seconds);

/* Moves the wall clock alone, as a restart or an administrator does. */
void system_clock_step_wall(int64_t seconds);

#endif
