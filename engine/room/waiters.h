/* The order of the queue.
 *
 * The waiters' places are listed in an array of slots, in order, with gaps where some have gone. A
 * tree counts the filled slots, so a waiter's position takes a few sums, and finding the waiter at
 * a position takes one descent. A leaf is bitmap:32 | count:6, with a bit for each of its slots.
 * Each node above is a count.
 *
 * A join fills the slot at `tail`. There are twice as many slots as places. Once the tail has
 * passed three quarters of them, a compaction begins: each join also moves a few waiters down to
 * the slot at `compacted`, keeping their order. When no gap is left, the tail moves back. So no
 * single call pays for the whole queue. */
#ifndef HOLDFAST_ROOM_WAITERS_H
#define HOLDFAST_ROOM_WAITERS_H

#include "room/state.h"

enum {
    SLOTS_PER_LEAF = 32,
    LEAF_COUNT_BITS = 6,
};

static inline uint64_t count_mask(uint32_t level)
{
    return level ? CELL_MAX : (1U << LEAF_COUNT_BITS) - 1;
}

static inline uint32_t leaf_bitmap(const hf_room *room, uint32_t leaf)
{
    return (uint32_t)(cell_value(&room->slot_counts.levels[0][leaf]) >> LEAF_COUNT_BITS);
}

static inline uint64_t waiters_below(const hf_room *room, uint32_t level, uint32_t node)
{
    return cell_value(&room->slot_counts.levels[level][node]) & count_mask(level);
}

static inline uint32_t waiters_count(room_call *c)
{
    return txn_get32(&c->tx, tree_root(&c->room->slot_counts));
}

/* How many waiters are ahead of a slot, and which place has `ahead` waiters before it (0 if none
 * has). Both read the committed queue, so an attempt must call them before it changes the queue. */
uint32_t hfi_waiters_ahead_of(const hf_room *room, uint32_t slot);
uint32_t hfi_waiters_place_at(const hf_room *room, uint32_t ahead);

/* Adds a place with `ahead` waiters before it, which is at most their count. The waiter who had
 * that position, if any, goes to the back. */
void hfi_waiters_insert(room_call *c, uint32_t index, uint32_t ahead);
void hfi_waiters_remove(room_call *c, uint32_t index);

/* Makes one move of the compaction, for a join that has made `moves` so far. False, with nothing
 * changed, if the join need make no more. */
bool hfi_waiters_compact(room_call *c, uint32_t moves);

#endif
