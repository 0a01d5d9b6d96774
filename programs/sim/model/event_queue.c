#include "model/event_queue.h"

#include "support/fail.h"

#include <stdlib.h>

enum {
    PREFETCH_BUCKET = 4, /* events in buckets up to this are due within a few milliseconds */
};

void event_queue_add(event_queue *q, uint32_t at_ms, struct visitor *visitor)
{
    const int index = at_ms == q->now_ms ? 0 : 32 - __builtin_clz(at_ms ^ q->now_ms);
    event_bucket *b = &q->buckets[index];
    if (b->count == b->capacity) {
        b->capacity = b->capacity ? 2 * b->capacity : 64;
        b->items = require_memory(reallocarray(b->items, b->capacity, sizeof *b->items));
    }
    if (b->count == 0 || at_ms < b->earliest_ms)
        b->earliest_ms = at_ms;
    b->items[b->count++] = (event){.visitor = visitor, .at_ms = at_ms};
    q->filled |= UINT64_C(1) << index;
    if (index <= PREFETCH_BUCKET)
        __builtin_prefetch(visitor);
}

uint32_t event_queue_next_ms(const event_queue *q)
{
    return q->filled ? q->buckets[__builtin_ctzll(q->filled)].earliest_ms : NO_EVENT;
}

static void empty_bucket(event_queue *q, int index)
{
    q->buckets[index].count = 0;
    q->filled &= ~(UINT64_C(1) << index);
}

struct visitor *event_queue_take(event_queue *q)
{
    const int lowest = __builtin_ctzll(q->filled);
    if (lowest > 0) {
        /* Advance to this bucket's earliest time. Relative to that, each of its events belongs in a
         * lower bucket, while the events of the higher buckets stay where they are. */
        const event_bucket *b = &q->buckets[lowest];
        q->now_ms = b->earliest_ms;
        for (size_t i = 0; i < b->count; i++)
            event_queue_add(q, b->items[i].at_ms, b->items[i].visitor);
        empty_bucket(q, lowest);
    }
    struct visitor *first = q->buckets[0].items[q->taken++].visitor;
    if (q->taken == q->buckets[0].count) {
        q->taken = 0;
        empty_bucket(q, 0);
    }
    return first;
}

void event_queue_destroy(event_queue *q)
{
    for (int i = 0; i < EVENT_BUCKETS; i++)
        free(q->buckets[i].items);
}
