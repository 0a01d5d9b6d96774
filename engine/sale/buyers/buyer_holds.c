#include "sale/buyers/buyer_holds.h"

static bool node_write(const call *c, const lookup *node, uint64_t bits)
{
    entry_value value = node->value;
    value.units = bits;
    return lookup_write(c, node, value);
}

void hfi_buyer_holds_add(const call *c, uint64_t buyer, uint32_t index)
{
    for (uint32_t level = 0, levels = trie_levels(c->sale); level < levels;) {
        const lookup node = trie_node(c->sale, buyer, level, index);
        level += node_write(c, &node, node.value.units | trie_bit(level, index));
    }
}

void hfi_buyer_holds_remove(const call *c, uint64_t buyer, uint32_t index)
{
    for (uint32_t level = 0, levels = trie_levels(c->sale); level < levels;) {
        const lookup node = trie_node(c->sale, buyer, level, index);
        const uint64_t rest = node.value.units & ~trie_bit(level, index);
        if (rest == node.value.units ||
            (level && trie_node(c->sale, buyer, level - 1, index).value.units))
            return;
        if (node_write(c, &node, rest))
            level = rest ? levels : level + 1;
    }
}

/* Within the node of that level that leads to `first`. */
static uint32_t next_below(const hf_sale *sale, uint64_t buyer, uint32_t level, uint32_t first)
{
    const uint32_t shift = level * TRIE_SHIFT, node_first = first >> shift >> TRIE_SHIFT;
    uint64_t bits = trie_node(sale, buyer, level, first).value.units & -trie_bit(level, first);
    for (; bits; bits &= bits - 1) {
        const uint32_t child = (node_first << TRIE_SHIFT | (uint32_t)__builtin_ctzll(bits))
                               << shift;
        const uint32_t found =
            level ? next_below(sale, buyer, level - 1, child > first ? child : first) : child;
        if (found != NO_RECORD)
            return found;
    }
    return NO_RECORD;
}

uint32_t hfi_buyer_holds_next(const hf_sale *sale, uint64_t buyer, uint32_t first)
{
    return first < sale->max_holds ? next_below(sale, buyer, trie_levels(sale) - 1, first)
                                   : NO_RECORD;
}
