/* The set of records that a buyer's further holds are in: a trie of 64-bit maps, whose nodes are
 * entries of the buyer index. Each call costs a few look-ups, however many holds the buyer has.
 *
 * Why no hold is hidden. Adding rewrites every node from the leaf up, also one whose bit is set.
 * Removing reads a node, sees that the child is empty, and only then clears the child's bit, by a
 * write that fails if the node has been rewritten since. */
#ifndef HOLDFAST_SALE_BUYERS_BUYER_HOLDS_H
#define HOLDFAST_SALE_BUYERS_BUYER_HOLDS_H

#include "sale/buyers/entries.h"

enum {
    TRIE_SHIFT = 6
};

#define NO_RECORD UINT32_MAX

static inline uint32_t trie_levels(const hf_sale *sale)
{
    uint32_t levels = 1;
    while ((sale->max_holds - 1) >> levels * TRIE_SHIFT)
        levels++;
    return levels;
}

/* The node that leads to a record, on a level counted from the leaves, and the bit in it. */
static inline lookup trie_node(const hf_sale *sale, uint64_t buyer, uint32_t level, uint32_t index)
{
    return hfi_lookup(sale, buyer, name_of_node(level, index >> (level + 1) * TRIE_SHIFT));
}

static inline uint64_t trie_bit(uint32_t level, uint32_t index)
{
    return UINT64_C(1) << (index >> level * TRIE_SHIFT) % 64;
}

void hfi_buyer_holds_add(const call *c, uint64_t buyer, uint32_t index);
void hfi_buyer_holds_remove(const call *c, uint64_t buyer, uint32_t index);

/* The lowest record of the set from `first` on, or NO_RECORD. */
uint32_t hfi_buyer_holds_next(const hf_sale *sale, uint64_t buyer, uint32_t first);

#endif
