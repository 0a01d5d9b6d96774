/* Swapping seat words, and keeping the seating index wide enough for them.
 *
 * A word that names a hold or a change that is over is stale, and stands for a free seat.
 * Generations do not recur, so it stays stale for good. Any thread may swap such a word out, so a
 * thread that stops while it gives seats back keeps none. lifecycle/occupancy.h tells which words
 * are stale. */
#ifndef HOLDFAST_SALE_STOCK_SEATS_H
#define HOLDFAST_SALE_STOCK_SEATS_H

#include "sale/state/sale.h"

/* A word of `seat_groups` is version:31 | narrowed:1; see seats.c. */
enum {
    GROUP_NARROWED = 1,
    GROUP_VERSION_ONE = 2,
};

/* Widens the bounds of every segment that has a seat in the same group as `seat`. */
void hfi_index_widen(const hf_sale *sale, uint32_t seat);

/* Comes between marking a segment's leaf and reading its seats, in order to narrow it. */
void hfi_index_note_narrowing(const hf_sale *sale, span seats);

/* Until the first best-available request there is no index to keep. */
ALWAYS_INLINE bool index_is_kept(const hf_sale *sale)
{
    return LOAD(&sale->seat_watch, SEQ_CST) != 0;
}

/* Follows every change of a seat word to or from SEAT_FREE, if the index is kept. */
ALWAYS_INLINE void index_touch(const hf_sale *sale, uint32_t seat)
{
    if (UNLIKELY(LOAD(&sale->seat_groups[seat / SEATS_PER_GROUP], SEQ_CST) & GROUP_NARROWED))
        hfi_index_widen(sale, seat);
}

/* Each audience (channels.h) has a seating index for each order. This is its number. */
static inline uint32_t seating_index(uint32_t audience, seating_order order)
{
    return audience * SEATING_ORDERS + order;
}

/* A bit for each index that has been searched. */
static inline uint32_t indexes_kept(const hf_sale *sale)
{
    return LOAD(&sale->seat_watch, SEQ_CST) & ~(1U << WATCH_RULES_BIT);
}

/* An index's tree of run lengths; see seating/runs.h. */
static inline bounds_tree run_tree(const hf_sale *sale, uint32_t index)
{
    bounds_tree lengths = sale->run_lengths;
    lengths.nodes += (size_t)index * tree_size(&lengths);
    return lengths;
}

/* One of its SCORE_TREES; see seating/ranked.h. */
static inline bounds_tree score_tree(const hf_sale *sale, uint32_t index, uint32_t which)
{
    bounds_tree scores = sale->run_lengths;
    scores.kind = TREE_OF_CEILINGS;
    scores.nodes = sale->score_nodes + ((size_t)index * SCORE_TREES + which) * tree_size(&scores);
    return scores;
}

/* False, with what is there in *from, if the seat has another word. The caller touches the index.
 */
ALWAYS_INLINE bool seat_swap(_Atomic uint64_t *seat, uint64_t *from, uint64_t to)
{
    /* Acquires what the last holder wrote before it let go, or the record that a rival filled in.
     */
    return CAS(seat, from, to, SEQ_CST, ACQUIRE);
}

/* Swaps both seats at once, if they are an even seat and the next and both have `from`. A party's
 * seats are adjacent, so this saves up to half of the atomic instructions on them. */
ALWAYS_INLINE bool seats_swap_two(_Atomic uint64_t *words, uint32_t a, uint32_t b, uint64_t from,
                                  uint64_t to)
{
    return LIKELY((a ^ b) == 1) && try_swap_two(&words[a & b], from, to);
}

/* Swaps the word if it is `from`, and touches the index. */
ALWAYS_INLINE bool seat_replace(const hf_sale *sale, uint32_t seat, uint64_t from, uint64_t to)
{
    if (!seat_swap(&sale->seats[seat], &from, to))
        return false;
    if ((to == SEAT_FREE || from == SEAT_FREE) && index_is_kept(sale))
        index_touch(sale, seat);
    return true;
}

#endif
