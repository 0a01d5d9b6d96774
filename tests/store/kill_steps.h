/* For kills.c: moves, bundles, consumes and offers, and what must be true after any crash. */
#ifndef TESTS_STORE_KILL_STEPS_H
#define TESTS_STORE_KILL_STEPS_H

#include <holdfast/store.h>

/* Comes before the forks. The store's hook must count the HF_FEED_CONSUME entries. */
void steps_prepare(hf_store *in);

/* Starts threads that never end. */
void steps_start(hf_store *in, uint64_t seed);

/* No step is there in part, and none that was synced is lost. Then it ends what the threads had. */
void steps_check(hf_store *in, uint32_t consumes);

/* Whether a step of each kind has been synced. */
bool steps_were_all_made(void);

#endif
