/* What happens next: a binary heap by time. Ties go by the order of adding, so runs repeat. */
#ifndef SIM_AGENDA_H
#define SIM_AGENDA_H

#include <stddef.h>
#include <stdint.h>

#define AGENDA_EMPTY UINT32_MAX

typedef struct appointment {
    uint64_t serial;
    struct visitor *visitor;
    uint32_t at_ms;
} appointment;

/* Zero it to start, and free `heap` at the end. */
typedef struct agenda {
    appointment *heap;
    size_t count, room;
    uint64_t added;
} agenda;

void agenda_add(agenda *a, uint32_t at_ms, struct visitor *visitor);

/* The earliest time, or AGENDA_EMPTY. */
uint32_t agenda_next_ms(const agenda *a);

/* Removes the earliest appointment, of which there must be one. */
struct visitor *agenda_take(agenda *a);

#endif
