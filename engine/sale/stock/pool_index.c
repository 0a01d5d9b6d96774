#include "sale/stock/pool_index.h"

void hfi_packing_widen(const hf_sale *sale, uint32_t leaf)
{
    if (!LOAD(&sale->packs_pools, SEQ_CST))
        return;
    const bounds_tree small = small_room_tree(sale), large = large_room_tree(sale);
    tree_widen(&small, TREE_OF_SETS, leaf, BOUND_MASK);
    tree_widen(&large, TREE_OF_CEILINGS, leaf, BOUND_MASK);
}

void hfi_pool_widen(const hf_sale *sale, uint32_t leaf)
{
    /* The room may have risen by a plain store, which must come before the look at the leaf. */
    fence_full();
    tree_widen(&sale->pool_room, TREE_OF_CEILINGS, leaf, BOUND_MASK);
    hfi_packing_widen(sale, leaf);
}
