#include "room/deadlines.h"

void hfi_room_deadlines_add(room_call *c, stage s, uint32_t index, uint64_t deadline_ms)
{
    const cell_tree *t = deadlines_of(c->room, s);
    for (uint32_t level = 0; level < t->height; level++) {
        index /= FANOUT;
        cell *node = &t->levels[level][index];
        if (flip_bound(txn_get(&c->tx, node)) <= deadline_ms)
            return;
        hfi_txn_set(&c->tx, node, flip_bound(deadline_ms));
    }
}

uint32_t hfi_room_deadlines_due_leaf(const room_call *c, stage s)
{
    const cell_tree *t = deadlines_of(c->room, s);
    uint32_t node = 0;
    for (uint32_t level = t->height - 1; level--;) {
        const uint32_t end = (node + 1) * FANOUT;
        node *= FANOUT;
        while (node < end && node_bound_ms(&t->levels[level][node]) > c->now_ms)
            node++;
        if (node == end)
            return 0;
    }
    return node;
}

void hfi_room_deadlines_set_leaf(room_call *c, stage s, uint32_t leaf, uint64_t bound_ms)
{
    const cell_tree *t = deadlines_of(c->room, s);
    for (uint32_t level = 0, node = leaf;; level++, node /= FANOUT) {
        cell *self = &t->levels[level][node];
        if (flip_bound(txn_get(&c->tx, self)) == bound_ms)
            return;
        hfi_txn_set(&c->tx, self, flip_bound(bound_ms));
        if (level + 1 == t->height)
            return;
        const cell *first = self - node % FANOUT;
        for (const cell *sibling = first; sibling < first + FANOUT; sibling++)
            if (sibling != self)
                bound_ms = min64(bound_ms, node_bound_ms(sibling));
    }
}
