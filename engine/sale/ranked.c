#include "sale/ranked.h"

_Static_assert(UINT64_C(1) * RANKED_SIZES * UINT32_MAX < BOUND_MASK, "a place's merit is above 0");

/* Higher is better; 0 for no place. */
static uint64_t merit_of(placement place)
{
    return place.rank_sum < BOUND_MASK ? BOUND_MASK - place.rank_sum : 0;
}

static uint32_t tree_for(const hunt *h)
{
    return 2 * (h->size - 1) + h->may_strand;
}

uint64_t hfi_segment_merit(const hf_sale *sale, const segment *in, uint32_t which)
{
    return merit_of(hfi_best_place(sale, in, which / 2 + 1, which % 2));
}

typedef struct ranked_hunt {
    hunt *hunt;
    tree merits;
    uint64_t wanted; /* the least merit that this round looks for */
    bool stopped;    /* the last round found it */
} ranked_hunt;

static uint64_t measure_merit(void *context, uint32_t position)
{
    const hunt *h = context;
    const segment *in = segment_at(h->query, position);
    hfi_index_watch(h->query->sale, in->seats);
    return hfi_segment_merit(h->query->sale, in, tree_for(h));
}

/* A winner's leaf stays wide, since its seats are about to change. */
static bool visit_merit(void *context, uint32_t position)
{
    ranked_hunt *r = context;
    hunt *h = r->hunt;
    const segment *in = segment_at(h->query, position);
    if (hunt_is_over(h, in)) {
        h->resume = h->query->positions.end;
        return true;
    }
    if (segment_is_listed(h->query, in))
        return false;
    const placement here = hfi_best_place(h->query->sale, in, h->size, h->may_strand);
    const uint64_t merit = merit_of(here);
    if (merit && is_better(here, h->best))
        h->best = here;
    else if (node_bound(TREE_OF_HOPES, LOAD(&r->merits.nodes[position], RELAXED)) > merit)
        hfi_tree_narrow(&r->merits, position, measure_merit, h);
    if (merit < r->wanted)
        return false;
    h->resume = position + 1;
    return r->stopped = true;
}

/* Past the last position whose segment has the same best rank. Up to there, rows are in order. */
static uint32_t end_of_rank(const run_query *q, uint32_t position)
{
    const uint32_t rank = segment_at(q, position)->best_rank;
    uint32_t low = position + 1, high = q->positions.end;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (segment_at(q, middle)->best_rank == rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Each round stops at a place that ties with the best or beats it. Later rows lose a tie, so the
 * next round asks more of those that are known to be later, or a hall of like rows is all read. */
void hfi_ranked_finish(hunt *h)
{
    const run_query *q = h->query;
    /* As with an order's first search, a new tree allows everything and needs no building. */
    set_bit_once(&q->sale->merits_kept[q->order], tree_for(h));
    ranked_hunt r = {h, merit_tree(q->sale, q->order, tree_for(h)), 0, true};
    while (h->resume < q->positions.end) {
        span rest = {h->resume, q->positions.end};
        r.wanted = merit_of(h->best);
        if (!r.wanted) {
            r.wanted = 1;
        } else if (r.stopped && segment_at(q, rest.first)->row_seats.first > h->best.row_first) {
            rest.end = end_of_rank(q, rest.first);
            r.wanted++;
        }
        h->resume = rest.end;
        r.stopped = false;
        (void)hfi_tree_search(&r.merits, rest, r.wanted, visit_merit, &r);
    }
}
