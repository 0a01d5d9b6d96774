/* The processors that this process may run on. */
#ifndef BENCH_DRIVER_MACHINE_H
#define BENCH_DRIVER_MACHINE_H

#include <stddef.h>
#include <stdint.h>

/* The first call must come before any thread is pinned. */
uint32_t machine_cores(void);

typedef enum pinning {
    PINNING_OFF,
    PINNING_ON,
    PINNING_FAILED, /* the system refused at least once, and the scheduler placed that thread */
} pinning;

/* Until this is called, machine_pin does nothing. */
void machine_enable_pinning(void);

/* Keeps the calling thread on the core numbered `index`, which is below machine_cores(). */
void machine_pin(uint32_t index);

pinning machine_pinning(void);

void machine_cpu_name(char *name, size_t size);

/* The compiler and the build type. */
const char *machine_build(void);

#endif
