#include "agenda.h"

#include "fail.h"

#include <stdbool.h>
#include <stdlib.h>

static bool earlier(const appointment *a, const appointment *b)
{
    return a->at_ms != b->at_ms ? a->at_ms < b->at_ms : a->serial < b->serial;
}

void agenda_add(agenda *a, uint32_t at_ms, struct visitor *visitor)
{
    if (a->count == a->room) {
        a->room = a->room ? 2 * a->room : 1024;
        a->heap = require_memory(reallocarray(a->heap, a->room, sizeof *a->heap));
    }
    const appointment added = {.serial = a->added++, .visitor = visitor, .at_ms = at_ms};
    size_t hole = a->count++;
    for (; hole > 0 && earlier(&added, &a->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        a->heap[hole] = a->heap[(hole - 1) / 2];
    a->heap[hole] = added;
}

uint32_t agenda_next_ms(const agenda *a)
{
    return a->count ? a->heap[0].at_ms : AGENDA_EMPTY;
}

struct visitor *agenda_take(agenda *a)
{
    struct visitor *first = a->heap[0].visitor;
    const appointment last = a->heap[--a->count];
    size_t hole = 0;
    for (size_t child = 1; child < a->count; child = 2 * hole + 1) {
        if (child + 1 < a->count && earlier(&a->heap[child + 1], &a->heap[child]))
            child++;
        if (!earlier(&a->heap[child], &last))
            break;
        a->heap[hole] = a->heap[child];
        hole = child;
    }
    a->heap[hole] = last;
    return first;
}
