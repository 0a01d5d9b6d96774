/* The simulation's event queue: which visitor takes the next step, and when. It is a radix heap
 * ordered by time. Events at the same time come out in the order of adding, so runs repeat exactly.
 */
#ifndef SIM_EVENT_QUEUE_H
#define SIM_EVENT_QUEUE_H

#include <stddef.h>
#include <stdint.h>

#define NO_EVENT UINT32_MAX

enum {
    EVENT_BUCKETS = 33,
};

typedef struct event {
    struct visitor *visitor;
    uint32_t at_ms;
} event;

typedef struct event_bucket {
    event *items; /* in the order of adding */
    size_t count, capacity;
    uint32_t earliest_ms;
} event_bucket;

/* A zeroed queue is empty. Bucket 0 has the events due at `now_ms`. Any other event is in bucket b
 * if the highest bit in which its time differs from `now_ms` is bit b - 1. */
typedef struct event_queue {
    event_bucket buckets[EVENT_BUCKETS];
    uint64_t filled; /* a bit for each bucket that is not empty */
    size_t taken;    /* events already taken from the front of bucket 0 */
    uint32_t now_ms; /* the time of the last event taken */
} event_queue;

/* `at_ms` is no earlier than the last event taken. */
void event_queue_add(event_queue *q, uint32_t at_ms, struct visitor *visitor);

/* The earliest time, or NO_EVENT. */
uint32_t event_queue_next_ms(const event_queue *q);

/* Removes the earliest event, of which there must be one. */
struct visitor *event_queue_take(event_queue *q);

void event_queue_destroy(event_queue *q);

#endif
