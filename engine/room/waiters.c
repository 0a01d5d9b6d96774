/* The waiters stand in an array of slots, in order, with gaps where some have gone. A tree counts
 * the filled slots, so a position is a few sums and the front is one descent. A leaf is
 * bitmap:32 | count:6; a node above is a count.
 *
 * Joins fill the slot at `tail`. There are twice as many slots as places. Once three quarters are
 * behind the tail, each join also moves a few waiters down to `packed`, keeping their order, until
 * the gaps are closed and the tail falls back. So no call pays for the whole queue. */
#include "room/state.h"

/* A pass moves at most max_visitors plus those who join meanwhile, so at this pace it is over
 * within max_visitors / 3 joins, before the last quarter of the slots is used. */
enum {
    MOVES_PER_JOIN = 4
};

uint32_t hfi_queue_ahead_of(const hf_room *room, uint32_t slot)
{
    uint32_t node = slot / SLOTS_PER_LEAF;
    const uint32_t before = (1U << slot % SLOTS_PER_LEAF) - 1;
    uint64_t ahead = (uint64_t)__builtin_popcount(leaf_bitmap(room, node) & before);
    const uint32_t height = room->ranks.height;
    for (uint32_t level = 0; level + 1 < height; level++, node /= FANOUT) {
        const cell *self = &room->ranks.levels[level][node];
        const uint64_t mask = count_mask(level);
        for (const cell *sibling = self - node % FANOUT; sibling < self; sibling++)
            ahead += cell_value(sibling) & mask;
    }
    return (uint32_t)ahead;
}

uint32_t hfi_queue_place_at(const hf_room *room, uint32_t rank)
{
    uint32_t node = 0;
    for (uint32_t level = room->ranks.height - 1; level--;) {
        const uint32_t end = (node + 1) * FANOUT;
        for (node *= FANOUT; node < end; node++) {
            const uint64_t count = rank_count(room, level, node);
            if (rank < count)
                break;
            rank -= (uint32_t)count;
        }
        if (node == end)
            return 0;
    }
    uint32_t bitmap = leaf_bitmap(room, node);
    for (; rank && bitmap; rank--)
        bitmap &= bitmap - 1;
    if (!bitmap)
        return 0;
    const uint32_t slot = node * SLOTS_PER_LEAF + (uint32_t)__builtin_ctz(bitmap);
    return (uint32_t)cell_value(&room->slots[slot]);
}

static void count_slot(call *c, uint32_t slot, int64_t change)
{
    const tree *ranks = &c->room->ranks;
    uint32_t node = slot / SLOTS_PER_LEAF;
    const int64_t bit = INT64_C(1) << (LEAF_COUNT_BITS + slot % SLOTS_PER_LEAF);
    txn_add(&c->tx, &ranks->levels[0][node], change * (bit + 1));
    for (uint32_t level = 1; level < ranks->height; level++) {
        node /= FANOUT;
        txn_add(&c->tx, &ranks->levels[level][node], change);
    }
}

static void seat(call *c, uint32_t index, uint32_t slot)
{
    hfi_txn_set(&c->tx, &c->room->slots[slot], index);
    hfi_txn_set(&c->tx, &c->room->places[index].slot, slot);
}

static uint32_t slot_of(call *c, uint32_t index)
{
    return txn_get32(&c->tx, &c->room->places[index].slot);
}

void hfi_queue_insert(call *c, uint32_t index, uint32_t rank)
{
    hf_room *room = c->room;
    const uint32_t tail = txn_get32(&c->tx, &room->tail);
    if (rank < queue_length(c)) {
        const uint32_t displaced = hfi_queue_place_at(room, rank);
        seat(c, index, slot_of(c, displaced));
        index = displaced;
    }
    seat(c, index, tail);
    count_slot(c, tail, 1);
    hfi_txn_set(&c->tx, &room->tail, tail + 1);
}

static void end_pass(call *c, uint32_t tail)
{
    hfi_txn_set(&c->tx, &c->room->tail, tail);
    hfi_txn_set(&c->tx, &c->room->packed, 0);
}

void hfi_queue_remove(call *c, uint32_t index)
{
    count_slot(c, slot_of(c, index), -1);
    if (!queue_length(c))
        end_pass(c, 0);
}

bool hfi_queue_pack(call *c, uint32_t moves)
{
    hf_room *room = c->room;
    const uint32_t tail = txn_get32(&c->tx, &room->tail);
    if (tail <= room->slot_count / 4 * 3 || (moves >= MOVES_PER_JOIN && tail < room->slot_count))
        return false;
    const uint32_t packed = txn_get32(&c->tx, &room->packed);
    const uint32_t index = hfi_queue_place_at(room, hfi_queue_ahead_of(room, packed));
    if (!index) {
        end_pass(c, packed);
        return true;
    }
    const uint32_t slot = slot_of(c, index);
    if (slot != packed) {
        count_slot(c, slot, -1);
        count_slot(c, packed, 1);
        seat(c, index, packed);
    }
    hfi_txn_set(&c->tx, &room->packed, packed + 1);
    return true;
}
