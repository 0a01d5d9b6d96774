/* Finishing a search where ranks vary from seat to seat.
 *
 * There a segment's best rank says little: every row may have a best seat that is as good as any,
 * and sold. So for each size of party, with and without stranding a seat, a tree over a seating
 * order bounds the merit of the best place below each node. It is widened and narrowed like the
 * tree of lengths, and its memory is untouched until a search has needed it. */
#ifndef HOLDFAST_SALE_RANKED_H
#define HOLDFAST_SALE_RANKED_H

#include "sale/hunt.h"

static inline bool hunt_has_merits(const hunt *h)
{
    return h->query->sale->layout->seat_rank && !h->query->tight && h->size <= RANKED_SIZES;
}

/* `which` is below MERIT_TREES. */
static inline tree merit_tree(const hf_sale *sale, seating_order order, uint32_t which)
{
    tree merits = sale->seating[order];
    merits.kind = TREE_OF_HOPES;
    merits.nodes = sale->merit_nodes + ((size_t)order * MERIT_TREES + which) * tree_size(&merits);
    return merits;
}

/* What a segment's leaf in that tree must cover. */
uint64_t hfi_segment_merit(const hf_sale *sale, const segment *in, uint32_t which);

/* Tries the positions from h->resume on. */
void hfi_ranked_finish(hunt *h);

#endif
