/* What calls cost, in accesses to shared memory: unlike time, that is the same on every run. Link
 * accesses.c and holdfast_scheduled. */
#ifndef TESTS_SALE_COSTS_ACCESSES_H
#define TESTS_SALE_COSTS_ACCESSES_H

#include <stdint.h>

/* A test may reset these counts. */
extern uint64_t accesses;
extern uint64_t shared_writes; /* to a word that another thread wrote last */

/* From now on the engine takes the caller for that thread, and shared_writes is kept. */
void act_as_thread(uint32_t number);

#endif
