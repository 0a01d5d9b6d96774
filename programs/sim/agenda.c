#include "agenda.h"

#include "fail.h"

#include <stdlib.h>

enum {
    PREFETCH_BUCKET = 4, /* what lands this low is due within a few milliseconds */
};

void agenda_add(agenda *a, uint32_t at_ms, struct visitor *visitor)
{
    const int index = at_ms == a->now_ms ? 0 : 32 - __builtin_clz(at_ms ^ a->now_ms);
    agenda_bucket *b = &a->buckets[index];
    if (b->count == b->room) {
        b->room = b->room ? 2 * b->room : 64;
        b->items = require_memory(reallocarray(b->items, b->room, sizeof *b->items));
    }
    if (b->count == 0 || at_ms < b->earliest_ms)
        b->earliest_ms = at_ms;
    b->items[b->count++] = (appointment){.visitor = visitor, .at_ms = at_ms};
    a->filled |= UINT64_C(1) << index;
    if (index <= PREFETCH_BUCKET)
        __builtin_prefetch(visitor);
}

uint32_t agenda_next_ms(const agenda *a)
{
    return a->filled ? a->buckets[__builtin_ctzll(a->filled)].earliest_ms : AGENDA_EMPTY;
}

static void empty_bucket(agenda *a, int index)
{
    a->buckets[index].count = 0;
    a->filled &= ~(UINT64_C(1) << index);
}

struct visitor *agenda_take(agenda *a)
{
    const int lowest = __builtin_ctzll(a->filled);
    if (lowest > 0) {
        /* Measured from their earliest, these all fall into lower buckets, and no others move. */
        const agenda_bucket *b = &a->buckets[lowest];
        a->now_ms = b->earliest_ms;
        for (size_t i = 0; i < b->count; i++)
            agenda_add(a, b->items[i].at_ms, b->items[i].visitor);
        empty_bucket(a, lowest);
    }
    struct visitor *first = a->buckets[0].items[a->taken++].visitor;
    if (a->taken == a->buckets[0].count) {
        a->taken = 0;
        empty_bucket(a, 0);
    }
    return first;
}

void agenda_destroy(agenda *a)
{
    for (int i = 0; i < AGENDA_BUCKETS; i++)
        free(a->buckets[i].items);
}
