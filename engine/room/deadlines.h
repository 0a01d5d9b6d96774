/* Trees that find the visitors whose time may be up: one for the waiters, one for the admitted.
 *
 * A leaf stands for FANOUT neighbouring places. Each node holds a lower bound on the deadlines
 * below it. Renewals and departures do not touch the tree, so a bound may pass when nobody below it
 * has lapsed. It is then raised, which happens at most once in each TTL for each leaf. */
#ifndef HOLDFAST_ROOM_DEADLINES_H
#define HOLDFAST_ROOM_DEADLINES_H

#include "room/state.h"

#define NO_DEADLINE_MS TIME_MAX_MS

static inline cell_tree *deadlines_of(hf_room *room, stage s)
{
    return s == STAGE_ADMITTED ? &room->admitted_deadlines : &room->waiting_deadlines;
}

/* A node stores its bound subtracted from NO_DEADLINE_MS, so that zeroed memory is an empty tree.
 * This converts in either direction. */
static inline uint64_t flip_bound(uint64_t value)
{
    return NO_DEADLINE_MS - value;
}

/* A node's committed bound. */
static inline uint64_t node_bound_ms(const cell *node)
{
    return flip_bound(cell_value(node));
}

/* False if nobody in that stage has lapsed. */
static inline bool deadlines_may_be_due(const room_call *c, stage s)
{
    return node_bound_ms(tree_root(deadlines_of(c->room, s))) <= c->now_ms;
}

/* Lowers the bounds above a place to its new deadline. */
void hfi_room_deadlines_add(room_call *c, stage s, uint32_t index, uint64_t deadline_ms);

/* A leaf whose bound has passed. If the tree changes during the search, it may be leaf 0 instead.
 */
uint32_t hfi_room_deadlines_due_leaf(const room_call *c, stage s);

/* Sets a leaf's bound, and recomputes the bounds above it. */
void hfi_room_deadlines_set_leaf(room_call *c, stage s, uint32_t leaf, uint64_t bound_ms);

#endif
