/* Keeping the trees that seating/pools.c searches. Their leaves are the layout's category_pools.
 *
 * `pool_room` bounds each pool's room from above, so only a rise has to widen it. Once a request
 * has asked for the fullest pool, two more trees are kept, and any change of room widens those. One
 * has the set of small rooms, and the other says how tight the larger ones may be. */
#ifndef HOLDFAST_SALE_STOCK_POOL_INDEX_H
#define HOLDFAST_SALE_STOCK_POOL_INDEX_H

#include "sale/state/sale.h"

enum {
    LARGEST_SMALL_ROOM = 38
};

static inline uint64_t small_room_bit(int64_t room)
{
    return room > 0 && room <= LARGEST_SMALL_ROOM ? UINT64_C(1) << (room - 1) : 0;
}

static inline uint64_t large_room_tightness(int64_t room)
{
    return room > LARGEST_SMALL_ROOM ? BOUND_MASK - (uint64_t)room : 0;
}

static inline bounds_tree small_room_tree(const hf_sale *sale)
{
    bounds_tree t = sale->pool_room;
    t.kind = TREE_OF_SETS;
    t.nodes = sale->packing_nodes;
    return t;
}

static inline bounds_tree large_room_tree(const hf_sale *sale)
{
    bounds_tree t = sale->pool_room;
    t.nodes = sale->packing_nodes + tree_size(&t);
    return t;
}

void hfi_pool_widen(const hf_sale *sale, uint32_t leaf);
void hfi_packing_widen(const hf_sale *sale, uint32_t leaf);

/* Follows every rise in the room of a pool. */
ALWAYS_INLINE void pool_index_touch(const hf_sale *sale, uint32_t scope)
{
    const uint32_t leaf = sale->counters[scope].pool_leaf;
    if (leaf)
        hfi_pool_widen(sale, leaf - 1);
}

/* Follows every fall, and a fence after it. */
ALWAYS_INLINE void pool_index_note_take(const hf_sale *sale, uint32_t scope)
{
    const uint32_t leaf = sale->counters[scope].pool_leaf;
    if (UNLIKELY(leaf))
        hfi_packing_widen(sale, leaf - 1);
}

#endif
