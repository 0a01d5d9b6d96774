/* The ways to hold seats that are compared. Each takes every seat of a fresh venue once. */
#ifndef HOLDFAST_BENCH_WORKLOADS_H
#define HOLDFAST_BENCH_WORKLOADS_H

#include "node.h"

#include <stdint.h>

typedef struct workload {
    const char *name;
    uint32_t party; /* adjacent seats in one call */
    int granted;    /* the type of reply that is a grant */
    void (*prepare)(const node *server, uint32_t seats);
    /* As redisFormatCommand. */
    int (*format)(char **command, uint32_t buyer, uint32_t first_seat);
    /* By the server's own account. */
    long long (*seats_held)(const node *server);
} workload;

/* In pairs: what users write today, then the module doing the same. */
enum {
    WORKLOADS = 4
};
extern const workload workloads[WORKLOADS];

#endif
