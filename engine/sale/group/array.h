/* An array that grows, for the feed's reader. */
#ifndef HOLDFAST_SALE_GROUP_ARRAY_H
#define HOLDFAST_SALE_GROUP_ARRAY_H

#include "base/memory.h"

#include <string.h>

typedef struct array {
    void *items;
    size_t count;
    size_t bytes; /* allocated */
} array;

static inline void array_release(array *a, const hf_allocator *allocator)
{
    hfi_release(allocator, a->items, a->bytes);
    *a = (array){0};
}

/* As array_reserve, but if the items move, the caller releases the memory that they were in. */
static inline bool array_copy_if_full(array *a, const hf_allocator *allocator, size_t more,
                                      size_t size)
{
    const size_t needed = (a->count + more) * size;
    if (needed <= a->bytes)
        return true;
    const array grown = {hfi_allocate(allocator, 2 * needed), a->count, 2 * needed};
    if (!grown.items)
        return false;
    if (a->count)
        memcpy(grown.items, a->items, a->count * size);
    *a = grown;
    return true;
}

/* Makes room for `more` items past the count. False, with nothing changed, if memory ran out. */
static inline bool array_reserve(array *a, const hf_allocator *allocator, size_t more, size_t size)
{
    const array before = *a;
    if (!array_copy_if_full(a, allocator, more, size))
        return false;
    if (a->items != before.items)
        hfi_release(allocator, before.items, before.bytes);
    return true;
}

#endif
