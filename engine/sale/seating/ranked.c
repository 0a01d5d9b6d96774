#include "sale/seating/ranked.h"

#include "sale/stock/seats.h"

_Static_assert(UINT64_C(1) * LARGEST_SCORED_PARTY * UINT32_MAX < BOUND_MASK,
               "a place's score is above 0");

/* Higher is better; 0 for no place. */
static uint64_t score_of(placement place)
{
    return place.rank_sum < BOUND_MASK ? BOUND_MASK - place.rank_sum : 0;
}

static uint32_t tree_for(const search *s)
{
    return 2 * (s->size - 1) + s->may_strand;
}

uint64_t hfi_segment_score(const seat_filter *filter, const segment *in, uint32_t which)
{
    return score_of(hfi_best_place(filter, in, which / 2 + 1, which % 2));
}

typedef struct ranked_search {
    search *search;
    bounds_tree scores;
    uint64_t wanted; /* the least score that this round looks for */
    bool stopped;    /* the last round found it */
} ranked_search;

static uint64_t measure_score(void *context, uint32_t position)
{
    const search *s = context;
    const segment *in = segment_at(s->query, position);
    hfi_index_note_narrowing(s->query->sale, in->seats);
    const seat_filter audience = hfi_audience_filter(s->query->sale, s->query->audience);
    return hfi_segment_score(&audience, in, tree_for(s));
}

/* The leaf of the best place so far is not narrowed, since its seats may be about to change. */
static bool visit_score(void *context, uint32_t position)
{
    ranked_search *r = context;
    search *s = r->search;
    const segment *in = segment_at(s->query, position);
    if (search_is_over(s, in)) {
        s->resume = s->query->positions.end;
        return true;
    }
    if (view_has_touched(s->query->view, s->query->order, position))
        return false;
    const placement here = hfi_best_place(&s->query->filter, in, s->size, s->may_strand);
    const uint64_t score = score_of(here);
    if (score && is_better(here, s->best))
        s->best = here;
    else if (node_bound(TREE_OF_CEILINGS, LOAD(&r->scores.nodes[position], RELAXED)) > score)
        hfi_tree_narrow(&r->scores, position, measure_score, s);
    if (score < r->wanted)
        return false;
    s->resume = position + 1;
    return r->stopped = true;
}

/* Each round searches the tree until it finds a place that ties with the best so far or beats it. A
 * later row loses a tie. So where the next positions are known to be later rows, the round asks for
 * a strictly better score. Otherwise it would read every row of a hall whose rows are all alike. */
void hfi_ranked_finish(search *s)
{
    const run_query *q = s->query;
    /* As with an order's first search, a new tree allows everything and needs no building. */
    set_bit_once(&q->sale->score_trees_kept[q->order], tree_for(s));
    ranked_search r = {s, score_tree(q->sale, query_index(q), tree_for(s)), 0, true};
    while (s->resume < q->positions.end) {
        span rest = {s->resume, q->positions.end};
        r.wanted = score_of(s->best);
        if (!r.wanted) {
            r.wanted = 1;
        } else if (r.stopped && segment_at(q, rest.first)->row_seats.first > s->best.row_first) {
            rest.end = hfi_end_of_rank(q, rest.first);
            r.wanted++;
        }
        s->resume = rest.end;
        r.stopped = false;
        (void)hfi_tree_search(&r.scores, rest.first, rest.end, r.wanted, visit_score, &r);
    }
}
