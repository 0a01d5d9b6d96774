/* Hands out the numbers 1..capacity, for items in an array that is never unmapped.
 *
 * Returned numbers are reused before new ones, so resident memory follows the peak in use. A late
 * reader of a reused item sees a stranger's valid fields, and finds out when it checks its link. */
#ifndef HOLDFAST_SALE_SLAB_H
#define HOLDFAST_SALE_SLAB_H

#include "base/atomics.h"

/* A link is tag:36 | item:28. Each change adds one to the tag, so a link does not recur. */
#define LINK_ITEM_MASK ((UINT64_C(1) << 28) - 1)

static inline uint32_t link_item(uint64_t link)
{
    return (uint32_t)(link & LINK_ITEM_MASK);
}

static inline uint64_t link_after(uint64_t link, uint32_t item)
{
    return (link | LINK_ITEM_MASK) + 1 + item;
}

typedef struct slab {
    _Alignas(CACHE_PAIR) _Atomic uint64_t top; /* of the stack of returned items */
    _Atomic uint32_t issued;                   /* items above this were never handed out */
    uint32_t capacity;
    _Atomic uint32_t *below; /* for each item on the stack, the next */
} slab;

enum {
    SHELF_ITEMS = 8
};

/* A few items that one thread keeps at hand. */
typedef struct shelf {
    uint32_t count;
    uint32_t items[SHELF_ITEMS];
} shelf;

/* A returned item, or 0. */
uint32_t hfi_slab_pop(slab *from);

/* A returned or a new item, or 0. */
uint32_t hfi_slab_take(slab *from);

void hfi_slab_give(slab *to, uint32_t item);

/* `near` may be NULL. */
static inline uint32_t shelf_take(shelf *near, slab *far)
{
    return near && near->count ? near->items[--near->count] : hfi_slab_take(far);
}

static inline void shelf_give(shelf *near, slab *far, uint32_t item)
{
    if (near && near->count < SHELF_ITEMS)
        near->items[near->count++] = item;
    else
        hfi_slab_give(far, item);
}

#endif
