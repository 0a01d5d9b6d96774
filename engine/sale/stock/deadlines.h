/* The deadline trees, which lead to the holds that are due. Each leaf stands for a few records. */
#ifndef HOLDFAST_SALE_STOCK_DEADLINES_H
#define HOLDFAST_SALE_STOCK_DEADLINES_H

#include "sale/stock/demand.h"

enum {
    ALL_HOLDS = 0 /* the tree that covers every hold */
};

/* The trees keep maxima, and 0 in a new tree must mean that nothing is ever due. So the earlier a
 * deadline is, the higher is its bound. */
static inline uint64_t deadline_bound(uint64_t due_ms)
{
    return NEVER_MS - due_ms;
}

/* A bit for each tree, past the first, that must lead to a hold with this demand. */
ALWAYS_INLINE uint32_t trees_of_demand(const hf_sale *sale, const demand *d)
{
    uint32_t trees = 0;
    for (uint32_t i = 0; i < d->count; i++)
        trees |= 1U << sale->counters[d->needs[i].scope].deadline_tree;
    return trees;
}

/* Comes before the hold is committed, and after a fence that follows the stores of its deadline and
 * its trees. */
ALWAYS_INLINE void deadline_enter(const hf_sale *sale, hf_hold_id id, uint32_t trees,
                                  uint64_t due_ms)
{
    const uint32_t leaf = word_index(id) / RECORDS_PER_LEAF;
    const uint64_t bound = deadline_bound(due_ms);
    tree_widen(&sale->deadlines[ALL_HOLDS], TREE_OF_MAXIMA, leaf, bound);
    for (; trees; trees &= trees - 1)
        tree_widen(&sale->deadlines[__builtin_ctz(trees)], TREE_OF_MAXIMA, leaf, bound);
}

#endif
