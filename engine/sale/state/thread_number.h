/* A small number for each thread, the same in every sale. A thread claims one at its first call. */
#ifndef HOLDFAST_SALE_STATE_THREAD_NUMBER_H
#define HOLDFAST_SALE_STATE_THREAD_NUMBER_H

#include "base/system.h"

enum {
    PRIVATE_THREADS = 128,
    NO_THREAD_NUMBER = 0,
};

#ifdef HOLDFAST_SCHEDULED
/* The tests define this. From 64 up, it stands for a thread that has no number. */
uint32_t hfi_schedule_thread(void);

static inline uint32_t thread_number(void)
{
    return hfi_schedule_thread() < 64 ? hfi_schedule_thread() + 1 : NO_THREAD_NUMBER;
}
#else
extern THREAD_LOCAL uint32_t hfi_thread_number;

/* From 1 to PRIVATE_THREADS, or NO_THREAD_NUMBER. */
static inline uint32_t thread_number(void)
{
    return hfi_thread_number;
}
#endif

/* Gives the calling thread a number, if it has none and one is free, and returns thread_number().
 */
uint32_t hfi_thread_number_claim(void);

#endif
