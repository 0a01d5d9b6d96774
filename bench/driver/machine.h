/* The processors that this process may run on. */
#ifndef BENCH_DRIVER_MACHINE_H
#define BENCH_DRIVER_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The first call must come before any thread is pinned. */
uint32_t machine_cores(void);

/* Keeps the calling thread on one of them, dealt round by `index`. */
void machine_pin(uint32_t index);

void machine_cpu_name(char *name, size_t size);

/* The compiler and the build type. */
const char *machine_build(void);

#endif
