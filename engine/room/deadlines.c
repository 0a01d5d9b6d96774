/* A tree for the waiters and one for the admitted. A leaf stands for FANOUT places, and each node
 * is at least as urgent as every deadline below it. Renewals and departures leave the tree alone,
 * so a node may come due with nobody lapsed: it is then corrected, once a TTL for FANOUT places. */
#include "room/state.h"

void hfi_deadlines_add(call *c, stage s, uint32_t index, uint64_t deadline_ms)
{
    const tree *t = deadlines_of(c->room, s);
    const uint64_t urgency = urgency_of(deadline_ms);
    for (uint32_t level = 0; level < t->height; level++) {
        index /= FANOUT;
        cell *node = &t->levels[level][index];
        if (txn_get(&c->tx, node) >= urgency)
            return;
        hfi_txn_set(&c->tx, node, urgency);
    }
}

/* Leaf 0 if the tree changes under the search. */
static uint32_t find_due_leaf(const call *c, const tree *t)
{
    uint32_t node = 0;
    for (uint32_t level = t->height - 1; level--;) {
        const uint32_t end = (node + 1) * FANOUT;
        node *= FANOUT;
        while (node < end && cell_value(&t->levels[level][node]) < urgency_of(c->now_ms))
            node++;
        if (node == end)
            return 0;
    }
    return node;
}

static void correct(call *c, const tree *t, uint32_t node, uint64_t urgency)
{
    for (uint32_t level = 0; txn_get(&c->tx, &t->levels[level][node]) != urgency; level++) {
        cell *self = &t->levels[level][node];
        hfi_txn_set(&c->tx, self, urgency);
        if (level + 1 == t->height)
            return;
        const cell *first = self - node % FANOUT;
        for (const cell *sibling = first; sibling < first + FANOUT; sibling++)
            if (sibling != self)
                urgency = max64(urgency, cell_value(sibling));
        node /= FANOUT;
    }
}

void hfi_deadlines_step(call *c, stage s)
{
    const tree *t = deadlines_of(c->room, s);
    const uint32_t leaf = find_due_leaf(c, t);
    uint64_t urgency = 0;
    for (uint32_t index = leaf * FANOUT; index < (leaf + 1) * FANOUT; index++) {
        const place *p = &c->room->places[index];
        if (status_stage(cell_value(&p->status)) != s)
            continue;
        const lease seen = hfi_lease_read(p);
        if (hfi_place_retire_if_lapsed(c, index, seen))
            return;
        urgency = max64(urgency, urgency_of(seen.deadline_ms));
    }
    correct(c, t, leaf, urgency);
}
