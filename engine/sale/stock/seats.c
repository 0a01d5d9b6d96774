/* Keeping the trees that seating/runs.c and seating/ranked.c search.
 *
 * When a seat changes, its segment's bounds must allow everything again. Most often they already
 * do. So that one load can show this, each group of a few seats has a flag that says whether a
 * bound on them may have been narrowed. A thread that narrows a segment sets the flags of its seats
 * after it marks the leaf and before it reads a seat. A thread that changes a flagged seat widens
 * all the segments of that group, and then clears the flag unless it has been set again meanwhile.
 */
#include "sale/stock/seats.h"

static void widen_segment(const hf_sale *sale, uint32_t index, uint32_t id)
{
    const uint32_t order = index % SEATING_ORDERS, position = sale->layout->position_of[order][id];
    const bounds_tree lengths = run_tree(sale, index);
    tree_widen(&lengths, TREE_OF_SETS, position, BOUND_MASK);
    for (uint32_t kept = LOAD(&sale->score_trees_kept[order], SEQ_CST); kept; kept &= kept - 1) {
        const bounds_tree scores = score_tree(sale, index, (uint32_t)__builtin_ctz(kept));
        tree_widen(&scores, TREE_OF_CEILINGS, position, BOUND_MASK);
    }
}

void hfi_index_widen(const hf_sale *sale, uint32_t seat)
{
    const layout *venue = sale->layout;
    _Atomic uint32_t *group = &sale->seat_groups[seat / SEATS_PER_GROUP];
    uint32_t seen = LOAD(group, SEQ_CST);
    const uint32_t indexes = indexes_kept(sale);
    const uint32_t first = seat - seat % SEATS_PER_GROUP;
    for (uint32_t id = venue->seat_segment[first];
         id < venue->segment_count && venue->segments[id].seats.first < first + SEATS_PER_GROUP;
         id++)
        for (uint32_t rest = indexes; rest; rest &= rest - 1)
            widen_segment(sale, (uint32_t)__builtin_ctz(rest), id);
    (void)CAS(group, &seen, seen & ~(uint32_t)GROUP_NARROWED, SEQ_CST, RELAXED);
}

void hfi_index_note_narrowing(const hf_sale *sale, span seats)
{
    for (uint32_t i = seats.first / SEATS_PER_GROUP; i * SEATS_PER_GROUP < seats.end; i++) {
        _Atomic uint32_t *group = &sale->seat_groups[i];
        uint32_t seen = LOAD(group, RELAXED);
        while (!CAS(group, &seen, (seen | GROUP_NARROWED) + GROUP_VERSION_ONE, SEQ_CST, RELAXED)) {
        }
    }
    fence_after_rmw();
}
