/* The machine and the build that the benchmark runs on. */
#ifndef BENCH_DRIVER_MACHINE_H
#define BENCH_DRIVER_MACHINE_H

#include <stdint.h>

/* The cores that this process may use. The first call must come before any thread is pinned. */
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

/* This process's memory now, in bytes. */
typedef struct memory_use {
    double resident; /* anonymous memory only */
    double address_space;
    double page_tables;
} memory_use;

memory_use machine_memory_use(void);

/* These texts last until the program ends. */
const char *machine_cpu_name(void);
const char *machine_kernel(void);

/* The compiler and the build type. */
const char *machine_build(void);

/* The commit that the program was built from, with "-dirty" if files differed from it. */
const char *machine_commit(void);

#endif
