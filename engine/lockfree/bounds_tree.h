/* A tree of bounds: each node says what may be below it, so that a search skips the rest.
 *
 * Why nothing stays hidden. A thread that changes what a leaf stands for makes the change first.
 * Then it widens the leaf and every ancestor, skipping only nodes that are unmarked and already
 * wide enough. A thread that narrows a node marks it, reads what is below, and swaps the result in,
 * unless the node has changed since the mark. All of that is sequentially consistent, so the
 * narrowing thread either sees the change or has its mark cleared by the widening one. The version
 * keeps a narrowing thread from taking another's mark for its own.
 *
 * A widened leaf is flagged as `climbing` until some thread has carried its bound up to the root.
 * So the ancestors of a leaf that is neither climbing nor marked are wide enough, and the usual
 * widening is one load.
 *
 * A node is climbing:1 | marked:1 | version:24 | bound:38, and zeroed nodes are a valid tree. */
#ifndef HOLDFAST_LOCKFREE_BOUNDS_TREE_H
#define HOLDFAST_LOCKFREE_BOUNDS_TREE_H

#include "base/atomics.h"

#include <stddef.h>

#define BOUND_MASK ((UINT64_C(1) << 38) - 1)
#define NODE_MARKED (UINT64_C(1) << 62)
#define NODE_CLIMBING (UINT64_C(1) << 63)

enum {
    TREE_SHIFT = 3,
    TREE_FANOUT = 1 << TREE_SHIFT,
    TREE_MAX_LEVELS = 10
};

typedef enum tree_kind {
    TREE_OF_MAXIMA,   /* a bound is a number, at first 0 */
    TREE_OF_CEILINGS, /* likewise, but at first the greatest, so it is stored inverted */
    TREE_OF_SETS,     /* a bound is a set of 38 members, at first all, so it is stored inverted */
} tree_kind;

typedef struct bounds_tree {
    _Atomic uint64_t *nodes; /* the leaves, then each level above */
    tree_kind kind;
    uint32_t root_level;
    uint32_t level_first[TREE_MAX_LEVELS + 1];
} bounds_tree;

static inline uint64_t node_bound(tree_kind kind, uint64_t node)
{
    return (kind == TREE_OF_MAXIMA ? node : ~node) & BOUND_MASK;
}

static inline bool bound_covers(tree_kind kind, uint64_t bound, uint64_t other)
{
    return kind == TREE_OF_SETS ? (other & ~bound) == 0 : bound >= other;
}

static inline uint64_t tree_root_bound(const bounds_tree *t)
{
    return node_bound(t->kind, LOAD(&t->nodes[t->level_first[t->root_level]], SEQ_CST));
}

static inline uint64_t tree_leaf_bound(const bounds_tree *t, uint32_t leaf)
{
    return node_bound(t->kind, LOAD(&t->nodes[leaf], SEQ_CST));
}

static inline uint32_t tree_leaves(const bounds_tree *t)
{
    return t->level_first[1];
}

static inline size_t tree_size(const bounds_tree *t)
{
    return t->level_first[t->root_level + 1];
}

/* Shapes the tree and returns how many nodes it needs. */
size_t hfi_tree_shape(bounds_tree *t, tree_kind kind, uint32_t leaves);

void hfi_tree_climb(const bounds_tree *t, uint32_t leaf, uint64_t bound);

/* Makes the leaf and its ancestors cover `bound`. The caller repeats the tree's `kind`, so that it
 * is a constant here. */
ALWAYS_INLINE void tree_widen(const bounds_tree *t, tree_kind kind, uint32_t leaf, uint64_t bound)
{
    const uint64_t node = LOAD(&t->nodes[leaf], SEQ_CST);
    if (UNLIKELY(node >= NODE_MARKED || !bound_covers(kind, node_bound(kind, node), bound)))
        hfi_tree_climb(t, leaf, bound);
}

/* Narrows a leaf to what `measure` finds there. */
typedef uint64_t tree_measure(void *context, uint32_t leaf);
void hfi_tree_narrow(const bounds_tree *t, uint32_t leaf, tree_measure *measure, void *context);

/* Calls `visit` on the leaves first..end-1, in order, whose bound is at least `wanted` (numbers) or
 * meets it (sets), until one returns true, and says whether one did. Narrows inner nodes that
 * turn out to promise too much. */
typedef bool tree_visitor(void *context, uint32_t leaf);
bool hfi_tree_search(const bounds_tree *t, uint32_t first, uint32_t end, uint64_t wanted,
                     tree_visitor *visit, void *context);

/* In a tree of numbers, the greatest that `rate` gives for the leaves first..end-1, or 0. It goes
 * to the highest bounds first, and skips those that cannot beat the greatest so far. Narrows inner
 * nodes that turn out to promise too much. */
uint64_t hfi_tree_find_greatest(const bounds_tree *t, uint32_t first, uint32_t end,
                                tree_measure *rate, void *context);

/* For the audit: whether the leaf and all its ancestors cover `bound`. */
bool hfi_tree_covers(const bounds_tree *t, uint32_t leaf, uint64_t bound);

#endif
