#include "lockfree/bounds_tree.h"

#define VERSION_ONE (BOUND_MASK + 1)
#define VERSION_MASK (NODE_MARKED - VERSION_ONE)

static uint64_t bound_join(tree_kind kind, uint64_t a, uint64_t b)
{
    return kind == TREE_OF_SETS ? a | b : a > b ? a : b;
}

static uint64_t bound_meet(tree_kind kind, uint64_t a, uint64_t b)
{
    return kind == TREE_OF_SETS ? a & b : a < b ? a : b;
}

ALWAYS_INLINE bool bound_matches(tree_kind kind, uint64_t bound, uint64_t wanted)
{
    return kind == TREE_OF_SETS ? (bound & wanted) != 0 : bound >= wanted;
}

/* The next version of a node, unmarked. */
static uint64_t node_with_bound(tree_kind kind, uint64_t node, uint64_t bound)
{
    return (node & NODE_CLIMBING) | ((node + VERSION_ONE) & VERSION_MASK) | node_bound(kind, bound);
}

static _Atomic uint64_t *node_above(const bounds_tree *t, uint32_t leaf, uint32_t level)
{
    return &t->nodes[t->level_first[level] + (leaf >> level * TREE_SHIFT)];
}

size_t hfi_tree_shape(bounds_tree *t, tree_kind kind, uint32_t leaves)
{
    *t = (bounds_tree){.kind = kind};
    uint32_t width = leaves ? leaves : 1;
    for (;; t->root_level++) {
        t->level_first[t->root_level + 1] = t->level_first[t->root_level] + width;
        if (width == 1)
            return t->level_first[t->root_level + 1];
        width = (width + TREE_FANOUT - 1) / TREE_FANOUT;
    }
}

/* Returns the node as it was left. */
static uint64_t widen_node(tree_kind kind, _Atomic uint64_t *at, uint64_t bound, uint64_t flags)
{
    uint64_t node = LOAD(at, SEQ_CST);
    while (node & NODE_MARKED || !bound_covers(kind, node_bound(kind, node), bound)) {
        const uint64_t wider =
            node_with_bound(kind, node, bound_join(kind, node_bound(kind, node), bound)) | flags;
        if (CAS(at, &node, wider, SEQ_CST, SEQ_CST))
            return wider;
    }
    return node;
}

void hfi_tree_climb(const bounds_tree *t, uint32_t leaf, uint64_t bound)
{
    uint64_t node = widen_node(t->kind, &t->nodes[leaf], bound, NODE_CLIMBING);
    if (!(node & NODE_CLIMBING))
        return;
    for (uint32_t level = 1; level <= t->root_level; level++)
        widen_node(t->kind, node_above(t, leaf, level), node_bound(t->kind, node), 0);
    (void)CAS(&t->nodes[leaf], &node, node & ~NODE_CLIMBING, SEQ_CST, RELAXED);
}

static void narrow_node(tree_kind kind, _Atomic uint64_t *at, tree_measure *measure, void *context,
                        uint32_t subject)
{
    uint64_t node = LOAD(at, RELAXED);
    const uint64_t before = node_bound(kind, node);
    uint64_t marked = node_with_bound(kind, node, before) | NODE_MARKED;
    if (!CAS(at, &node, marked, SEQ_CST, RELAXED))
        return;
    fence_after_rmw();
    /* If the measure is wider than before, a widening thread is on its way. Widening is left to
     * that thread, because it also tells the ancestors. */
    const uint64_t after = bound_meet(kind, before, measure(context, subject));
    (void)CAS(at, &marked, node_with_bound(kind, marked, after), SEQ_CST, RELAXED);
}

void hfi_tree_narrow(const bounds_tree *t, uint32_t leaf, tree_measure *measure, void *context)
{
    narrow_node(t->kind, &t->nodes[leaf], measure, context, leaf);
}

typedef struct level_of {
    const bounds_tree *tree;
    uint32_t level;
} level_of;

static uint64_t join_children(void *context, uint32_t parent)
{
    const level_of *in = context;
    const bounds_tree *t = in->tree;
    const uint32_t first = t->level_first[in->level - 1] + parent * TREE_FANOUT;
    uint64_t joined = 0;
    for (uint32_t i = first; i < first + TREE_FANOUT && i < t->level_first[in->level]; i++)
        joined = bound_join(t->kind, joined, node_bound(t->kind, LOAD(&t->nodes[i], SEQ_CST)));
    return joined;
}

typedef struct tree_search {
    const bounds_tree *tree;
    uint32_t first, end;
    uint64_t wanted;
    tree_visitor *visit;
    void *context;
} tree_search;

static bool search_children(const tree_search *s, uint32_t level, uint32_t parent)
{
    const bounds_tree *t = s->tree;
    const uint32_t shift = (level - 1) * TREE_SHIFT;
    const uint32_t low = s->first >> shift, high = (s->end - 1) >> shift;
    const uint32_t first = parent * TREE_FANOUT, last = first + TREE_FANOUT - 1;
    const _Atomic uint64_t *children = &t->nodes[t->level_first[level - 1]];
    for (uint32_t i = first > low ? first : low, to = last < high ? last : high; i <= to; i++)
        if (bound_matches(t->kind, node_bound(t->kind, LOAD(&children[i], SEQ_CST)), s->wanted) &&
            (level == 1 ? s->visit(s->context, i) : search_children(s, level - 1, i)))
            return true;
    level_of in = {t, level};
    if (!bound_matches(t->kind, join_children(&in, parent), s->wanted))
        narrow_node(t->kind, &t->nodes[t->level_first[level] + parent], join_children, &in, parent);
    return false;
}

bool hfi_tree_search(const bounds_tree *t, uint32_t first, uint32_t end, uint64_t wanted,
                     tree_visitor *visit, void *context)
{
    if (first >= end || !bound_matches(t->kind, tree_root_bound(t), wanted))
        return false;
    const tree_search s = {t, first, end, wanted, visit, context};
    return t->root_level ? search_children(&s, t->root_level, 0) : visit(context, 0);
}

typedef struct greatest_search {
    const bounds_tree *tree;
    uint32_t first, end;
    tree_measure *rate;
    void *context;
    uint64_t greatest;
} greatest_search;

static void find_greatest_at(greatest_search *s, uint32_t level, uint32_t node)
{
    const bounds_tree *t = s->tree;
    if (!level) {
        const uint64_t rating = s->rate(s->context, node);
        s->greatest = rating > s->greatest ? rating : s->greatest;
        return;
    }
    const uint32_t shift = (level - 1) * TREE_SHIFT, first = node * TREE_FANOUT;
    uint64_t bounds[TREE_FANOUT] = {0};
    for (uint32_t i = 0; i < TREE_FANOUT; i++)
        if (first + i >= s->first >> shift && first + i <= (s->end - 1) >> shift)
            bounds[i] = node_bound(t->kind,
                                   LOAD(&t->nodes[t->level_first[level - 1] + first + i], SEQ_CST));
    for (;;) {
        uint32_t highest = 0;
        for (uint32_t i = 1; i < TREE_FANOUT; i++)
            highest = bounds[i] > bounds[highest] ? i : highest;
        if (bounds[highest] <= s->greatest)
            break;
        bounds[highest] = 0;
        find_greatest_at(s, level - 1, first + highest);
    }
    level_of in = {t, level};
    _Atomic uint64_t *at = &t->nodes[t->level_first[level] + node];
    if (join_children(&in, node) < node_bound(t->kind, LOAD(at, SEQ_CST)))
        narrow_node(t->kind, at, join_children, &in, node);
}

uint64_t hfi_tree_find_greatest(const bounds_tree *t, uint32_t first, uint32_t end,
                                tree_measure *rate, void *context)
{
    greatest_search s = {t, first, end, rate, context, 0};
    if (first < end && tree_root_bound(t))
        find_greatest_at(&s, t->root_level, 0);
    return s.greatest;
}

bool hfi_tree_covers(const bounds_tree *t, uint32_t leaf, uint64_t bound)
{
    for (uint32_t level = 0; level <= t->root_level; level++) {
        const uint64_t node = LOAD(node_above(t, leaf, level), RELAXED);
        if (!bound_covers(t->kind, node_bound(t->kind, node), bound))
            return false;
    }
    return true;
}
