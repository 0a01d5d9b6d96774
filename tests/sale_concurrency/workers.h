/* Runs one function on many threads that start together. */
#ifndef TESTS_SALE_CONCURRENCY_WORKERS_H
#define TESTS_SALE_CONCURRENCY_WORKERS_H

#include "sale_calls/fixture.h"

#include <pthread.h>

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *together;
    void (*work)(uint32_t number);
    uint32_t number;
} worker;

static void *worker_main(void *argument)
{
    const worker *self = argument;
    pthread_barrier_wait(self->together);
    self->work(self->number);
    pthread_barrier_wait(self->together);
    return NULL;
}

static inline void run_threads(uint32_t size, void (*work)(uint32_t number))
{
    worker workers[size];
    pthread_barrier_t together;
    CHECK(pthread_barrier_init(&together, NULL, size) == 0);
    for (uint32_t i = 0; i < size; i++) {
        workers[i] = (worker){.together = &together, .work = work, .number = i};
        CHECK(pthread_create(&workers[i].thread, NULL, worker_main, &workers[i]) == 0);
    }
    for (uint32_t i = 0; i < size; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&together);
}

#endif
