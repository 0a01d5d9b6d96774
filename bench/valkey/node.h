/* A server that the benchmark starts on loopback and that ends with it. Failures exit. */
#ifndef HOLDFAST_BENCH_NODE_H
#define HOLDFAST_BENCH_NODE_H

#include <hiredis/hiredis.h>

#include <sys/types.h>

typedef struct node {
    pid_t pid;
    redisContext *link;
} node;

node node_start(const char *program, const char *module);
void node_stop(node *self);

/* The caller frees the reply, which is not an error. */
redisReply *node_ask(const node *self, const char *format, ...);

/* User and system time of all the server's threads. */
double node_cpu_seconds(const node *self);

#endif
