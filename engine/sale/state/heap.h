/* The heap: room for chunks, entries, notices and the threads' states.
 *
 * It is reserved for the most of each that the sale can need, and handed out cell by cell,
 * downwards from the hf_sale. An item's number is how many cells below the hf_sale it starts. Cells
 * keep the type that they were first given. So a thread that reads an item late, after it has been
 * reused, sees valid fields of another owner, and finds that out when it checks the link that it
 * followed. */
#ifndef HOLDFAST_SALE_STATE_HEAP_H
#define HOLDFAST_SALE_STATE_HEAP_H

#include "sale/state/sale.h"

#define CELLS_FOR(bytes) (((bytes) + CELL_BYTES - 1) / CELL_BYTES)

/* `item` is not 0. */
ALWAYS_INLINE void *heap_item(const hf_sale *sale, uint32_t item)
{
    return (char *)sale - (size_t)item * CELL_BYTES;
}

/* A new item of that many zeroed cells. The caller keeps within what was reserved for its type. */
static inline uint32_t heap_grow(hf_sale *sale, uint32_t cells)
{
    return ADD(&sale->heap_cells, cells, RELAXED) + cells;
}

/* A returned or a new item, or 0 if the supply has run out. */
uint32_t hfi_supply_take(hf_sale *sale, item_supply *supply);

/* The same, trying the thread's cache first. `cache` is NULL on the overflow state. */
ALWAYS_INLINE uint32_t item_take(hf_sale *sale, item_supply *supply, thread_cache *cache)
{
    if (UNLIKELY(!cache || !cache->count))
        return hfi_supply_take(sale, supply);
    const uint32_t item = cache->first;
    cache->first = atomic_load_explicit((_Atomic uint32_t *)heap_item(sale, item), RELAXED);
    cache->count--;
    return item;
}

ALWAYS_INLINE void item_free(hf_sale *sale, item_supply *supply, thread_cache *cache, uint32_t item)
{
    if (UNLIKELY(!cache || cache->count == sale->cached_items)) {
        hfi_free_list_push(&supply->returned, item);
        return;
    }
    atomic_store_explicit((_Atomic uint32_t *)heap_item(sale, item), cache->first, RELAXED);
    cache->first = item;
    cache->count++;
}

#endif
