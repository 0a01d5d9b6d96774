#include "room/waiters.h"

/* A compaction moves at most max_visitors waiters, plus those who join meanwhile. At four moves a
 * join, it ends within max_visitors / 3 joins, before the last quarter of the slots is used up. */
enum {
    MOVES_PER_JOIN = 4
};

uint32_t hfi_waiters_ahead_of(const hf_room *room, uint32_t slot)
{
    uint32_t node = slot / SLOTS_PER_LEAF;
    const uint32_t before = (1U << slot % SLOTS_PER_LEAF) - 1;
    uint64_t ahead = (uint64_t)__builtin_popcount(leaf_bitmap(room, node) & before);
    const uint32_t height = room->slot_counts.height;
    for (uint32_t level = 0; level + 1 < height; level++, node /= FANOUT) {
        const cell *self = &room->slot_counts.levels[level][node];
        const uint64_t mask = count_mask(level);
        for (const cell *sibling = self - node % FANOUT; sibling < self; sibling++)
            ahead += cell_value(sibling) & mask;
    }
    return (uint32_t)ahead;
}

uint32_t hfi_waiters_place_at(const hf_room *room, uint32_t ahead)
{
    uint32_t node = 0;
    for (uint32_t level = room->slot_counts.height - 1; level--;) {
        const uint32_t end = (node + 1) * FANOUT;
        for (node *= FANOUT; node < end; node++) {
            const uint64_t count = waiters_below(room, level, node);
            if (ahead < count)
                break;
            ahead -= (uint32_t)count;
        }
        if (node == end)
            return 0;
    }
    uint32_t bitmap = leaf_bitmap(room, node);
    for (; ahead && bitmap; ahead--)
        bitmap &= bitmap - 1;
    if (!bitmap)
        return 0;
    const uint32_t slot = node * SLOTS_PER_LEAF + (uint32_t)__builtin_ctz(bitmap);
    return (uint32_t)cell_value(&room->slots[slot]);
}

static void count_slot(room_call *c, uint32_t slot, int64_t change)
{
    const cell_tree *counts = &c->room->slot_counts;
    uint32_t node = slot / SLOTS_PER_LEAF;
    const int64_t bit = INT64_C(1) << (LEAF_COUNT_BITS + slot % SLOTS_PER_LEAF);
    txn_add(&c->tx, &counts->levels[0][node], change * (bit + 1));
    for (uint32_t level = 1; level < counts->height; level++) {
        node /= FANOUT;
        txn_add(&c->tx, &counts->levels[level][node], change);
    }
}

static void put_in_slot(room_call *c, uint32_t index, uint32_t slot)
{
    hfi_txn_set(&c->tx, &c->room->slots[slot], index);
    hfi_txn_set(&c->tx, &c->room->places[index].slot, slot);
}

static uint32_t slot_of(room_call *c, uint32_t index)
{
    return txn_get32(&c->tx, &c->room->places[index].slot);
}

void hfi_waiters_insert(room_call *c, uint32_t index, uint32_t ahead)
{
    hf_room *room = c->room;
    const uint32_t tail = txn_get32(&c->tx, &room->tail);
    if (ahead < waiters_count(c)) {
        const uint32_t displaced = hfi_waiters_place_at(room, ahead);
        put_in_slot(c, index, slot_of(c, displaced));
        index = displaced;
    }
    put_in_slot(c, index, tail);
    count_slot(c, tail, 1);
    hfi_txn_set(&c->tx, &room->tail, tail + 1);
}

static void end_compaction(room_call *c, uint32_t tail)
{
    hfi_txn_set(&c->tx, &c->room->tail, tail);
    hfi_txn_set(&c->tx, &c->room->compacted, 0);
}

void hfi_waiters_remove(room_call *c, uint32_t index)
{
    count_slot(c, slot_of(c, index), -1);
    if (!waiters_count(c))
        end_compaction(c, 0);
}

bool hfi_waiters_compact(room_call *c, uint32_t moves)
{
    hf_room *room = c->room;
    const uint32_t tail = txn_get32(&c->tx, &room->tail);
    if (tail <= room->slot_count / 4 * 3 || (moves >= MOVES_PER_JOIN && tail < room->slot_count))
        return false;
    const uint32_t compacted = txn_get32(&c->tx, &room->compacted);
    const uint32_t index = hfi_waiters_place_at(room, hfi_waiters_ahead_of(room, compacted));
    if (!index) {
        end_compaction(c, compacted);
        return true;
    }
    const uint32_t slot = slot_of(c, index);
    if (slot != compacted) {
        count_slot(c, slot, -1);
        count_slot(c, compacted, 1);
        put_in_slot(c, index, compacted);
    }
    hfi_txn_set(&c->tx, &room->compacted, compacted + 1);
    return true;
}
