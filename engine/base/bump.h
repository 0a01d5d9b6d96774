/* A bump allocator: it hands out the parts of one block, each on cache lines of its own. */
#ifndef HOLDFAST_BASE_BUMP_H
#define HOLDFAST_BASE_BUMP_H

#include "base/atomics.h"

#include <stddef.h>
#include <stdint.h>

/* Zeroed, it only adds up the sizes. */
typedef struct bump_allocator {
    char *base;
    uint64_t used; /* may exceed a narrow size_t */
} bump_allocator;

/* The block needs CACHE_PAIR bytes more than its parts. */
static inline bump_allocator bump_over(char *block)
{
    return (bump_allocator){.base = block + -(uintptr_t)block % CACHE_PAIR};
}

static inline void *bump_take(bump_allocator *from, uint64_t count, size_t size)
{
    const uint64_t at = from->used;
    from->used += count * size;
    from->used += -from->used % CACHE_PAIR;
    return from->base ? from->base + at : NULL;
}

#endif
