/* Links between numbered items, for structures whose items are reused but never unmapped. */
#ifndef HOLDFAST_LOCKFREE_LINK_H
#define HOLDFAST_LOCKFREE_LINK_H

#include "base/atomics.h"

#include <stddef.h>

/* A link is version:36 | item:28, where item 0 is none. Each change adds one to the version, so a
 * thread that finds the same link twice knows that it did not change in between. */
#define LINK_ITEM_MASK ((UINT64_C(1) << 28) - 1)

static inline uint32_t link_item(uint64_t link)
{
    return (uint32_t)(link & LINK_ITEM_MASK);
}

/* The next version of `link`, pointing at `item`. */
static inline uint64_t link_after(uint64_t link, uint32_t item)
{
    return (link | LINK_ITEM_MASK) + 1 + item;
}

/* Where one field of each item lies. The stride is negative for items that are numbered downwards.
 */
typedef struct item_field {
    char *of_first;
    ptrdiff_t stride;
} item_field;

static inline void *field_of(item_field field, uint32_t item)
{
    return field.of_first + (ptrdiff_t)(item - 1) * field.stride;
}

#endif
