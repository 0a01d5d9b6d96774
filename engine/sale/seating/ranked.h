/* Finishing a search where ranks vary from seat to seat.
 *
 * There a segment's best rank says little: every row may have a seat that is as good as any, and
 * sold. So for each size of party, with and without stranding a seat, a score tree over a seating
 * order bounds the score of the best place below each node. The lower a place's sum of ranks, the
 * higher is its score. These trees are widened and narrowed like the tree of run lengths, and the
 * memory of each is untouched until a search has needed it. */
#ifndef HOLDFAST_SALE_SEATING_RANKED_H
#define HOLDFAST_SALE_SEATING_RANKED_H

#include "sale/seating/segment.h"

static inline bool search_has_scores(const search *s)
{
    const run_query *q = s->query;
    return q->sale->layout->seat_rank && !q->tight && !q->is_choosier &&
           s->size <= LARGEST_SCORED_PARTY;
}

/* What a segment's leaf must cover in a score tree. `which` is below SCORE_TREES. */
uint64_t hfi_segment_score(const seat_filter *filter, const segment *in, uint32_t which);

/* Tries the positions from s->resume on, apart from those that the view has touched. */
void hfi_ranked_finish(search *s);

#endif
