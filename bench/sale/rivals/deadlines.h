/* Held records in the order of their deadlines: a circular list, searched from its late end. When
 * holds have the same TTL, adding and removing take constant time. */
#ifndef BENCH_SALE_RIVALS_DEADLINES_H
#define BENCH_SALE_RIVALS_DEADLINES_H

#include "driver/base.h"

/* A record starts with this. */
typedef struct deadline_entry {
    uint64_t deadline_ms;
    struct deadline_entry *earlier, *later;
} deadline_entry;

typedef struct deadline_list {
    deadline_entry *earliest; /* NULL if the list is empty */
} deadline_list;

ALWAYS_INLINE void deadlines_add(deadline_list *list, deadline_entry *added, uint64_t deadline_ms)
{
    added->deadline_ms = deadline_ms;
    deadline_entry *first = list->earliest;
    if (!first) {
        list->earliest = added->earlier = added->later = added;
        return;
    }
    deadline_entry *before = first->earlier;
    if (deadline_ms < first->deadline_ms)
        list->earliest = added;
    else
        while (before->deadline_ms > deadline_ms)
            before = before->earlier;
    added->earlier = before;
    added->later = before->later;
    before->later->earlier = added;
    before->later = added;
}

ALWAYS_INLINE void deadlines_remove(deadline_list *list, deadline_entry *removed)
{
    if (list->earliest == removed)
        list->earliest = removed->later == removed ? NULL : removed->later;
    removed->earlier->later = removed->later;
    removed->later->earlier = removed->earlier;
}

/* The earliest record if it has lapsed, or NULL. */
ALWAYS_INLINE void *deadlines_due(const deadline_list *list, uint64_t now_ms)
{
    return list->earliest && list->earliest->deadline_ms <= now_ms ? list->earliest : NULL;
}

#endif
