/* Runs one function on many threads that start together. */
#ifndef TESTS_SALE_CALLS_CROWD_H
#define TESTS_SALE_CALLS_CROWD_H

#include "sale_calls/shop.h"

#include <pthread.h>

typedef struct member {
    pthread_t thread;
    pthread_barrier_t *together;
    void (*work)(uint32_t number);
    uint32_t number;
} member;

static void *member_main(void *argument)
{
    const member *self = argument;
    pthread_barrier_wait(self->together);
    self->work(self->number);
    pthread_barrier_wait(self->together);
    return NULL;
}

static inline void run_crowd(uint32_t size, void (*work)(uint32_t number))
{
    member members[size];
    pthread_barrier_t together;
    CHECK(pthread_barrier_init(&together, NULL, size) == 0);
    for (uint32_t i = 0; i < size; i++) {
        members[i] = (member){.together = &together, .work = work, .number = i};
        CHECK(pthread_create(&members[i].thread, NULL, member_main, &members[i]) == 0);
    }
    for (uint32_t i = 0; i < size; i++)
        pthread_join(members[i].thread, NULL);
    pthread_barrier_destroy(&together);
}

#endif
