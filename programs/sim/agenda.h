/* What happens next: a radix heap by time. Ties go by the order of adding, so runs repeat. */
#ifndef SIM_AGENDA_H
#define SIM_AGENDA_H

#include <stddef.h>
#include <stdint.h>

#define AGENDA_EMPTY UINT32_MAX

enum {
    AGENDA_BUCKETS = 33,
};

typedef struct appointment {
    struct visitor *visitor;
    uint32_t at_ms;
} appointment;

typedef struct agenda_bucket {
    appointment *items; /* in the order of adding */
    size_t count, room;
    uint32_t earliest_ms;
} agenda_bucket;

/* Zero it to start. Bucket 0 has what is due at `now_ms`; bucket b has the times whose highest
 * difference from `now_ms` is in bit b - 1. */
typedef struct agenda {
    agenda_bucket buckets[AGENDA_BUCKETS];
    uint64_t filled; /* a bit for each bucket that is not empty */
    size_t taken;    /* from the front of bucket 0 */
    uint32_t now_ms; /* of the last appointment taken */
} agenda;

/* `at_ms` is no earlier than the last appointment taken. */
void agenda_add(agenda *a, uint32_t at_ms, struct visitor *visitor);

/* The earliest time, or AGENDA_EMPTY. */
uint32_t agenda_next_ms(const agenda *a);

/* Removes the earliest appointment, of which there must be one. */
struct visitor *agenda_take(agenda *a);

void agenda_destroy(agenda *a);

#endif
