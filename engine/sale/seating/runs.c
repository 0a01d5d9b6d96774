#include "sale/seating/runs.h"

#include "sale/seating/ranked.h"
#include "sale/stock/seats.h"

enum {
    WALKED_SEGMENTS = 8, /* with a fitting run, before a search turns to a score tree */
};

/* A search that walks the positions in order. The tree leads it to most segments. Those that the
 * request has touched, of which the tree may be wrong, come from the view. */
typedef struct walk {
    search search;
    bounds_tree lengths;
    const uint32_t *touched, *touched_end; /* the positions still to try */
    uint32_t first_fit;                    /* the first position that had a fitting run */
    uint32_t fitting;                      /* how many untouched segments had one */
} walk;

static uint64_t measure_position(void *context, uint32_t position)
{
    const run_query *q = context;
    const segment *in = segment_at(q, position);
    hfi_index_note_narrowing(q->sale, in->seats);
    const seat_filter audience = hfi_audience_filter(q->sale, q->audience);
    return lengths_of(runs_as_written(&audience, in));
}

static bool note_fit(walk *w, uint32_t position, uint64_t lengths)
{
    const bool fits = (lengths & w->search.lengths) != 0;
    if (fits && position < w->first_fit)
        w->first_fit = position;
    return fits;
}

/* Tries the touched segments before `end`, unless the search is over first. */
static void try_touched(walk *w, uint32_t end)
{
    for (; w->touched < w->touched_end && *w->touched < end; w->touched++) {
        const segment *in = segment_at(w->search.query, *w->touched);
        if (search_is_over(&w->search, in))
            return;
        (void)note_fit(w, *w->touched, hfi_try_touched_segment(&w->search, in));
    }
}

/* True once no segment from this one on can do better, or the rest is left to ranked.c. */
static bool visit_position(void *context, uint32_t position)
{
    walk *w = context;
    search *s = &w->search;
    const run_query *q = s->query;
    const segment *in = segment_at(q, position);
    try_touched(w, position);
    if (search_is_over(s, in))
        return true;
    if (UNLIKELY(w->fitting == WALKED_SEGMENTS) && search_has_scores(s)) {
        s->resume = position;
        return true;
    }
    if (w->touched < w->touched_end && *w->touched == position)
        return false;
    if (note_fit(w, position, hfi_try_segment(s, in)))
        w->fitting++;
    else if (!q->is_choosier || tree_leaf_bound(&w->lengths, position) == BOUND_MASK)
        hfi_tree_narrow(&w->lengths, position, measure_position, (void *)q);
    return false;
}

static bool find(const run_query *q, uint32_t size, bool may_strand, uint64_t lengths,
                 uint32_t *first)
{
    uint32_t unremembered = q->positions.first;
    uint32_t *start = q->filter.same_in ? &unremembered
                                        : hfi_view_start(q->view, q->order, q->filter.channels,
                                                         q->positions.first, lengths);
    const sorted_list *touched = &q->view->touched[q->order];
    walk w = {
        .search = {q, size, may_strand, lengths, NOWHERE, 0},
        .lengths = run_tree(q->sale, query_index(q)),
        .touched = touched->items + sorted_list_from(touched, *start),
        .touched_end = touched->items + touched->count,
        .first_fit = q->positions.end,
    };
    (void)hfi_tree_search(&w.lengths, *start, q->positions.end,
                          q->is_choosier ? lengths_from(size) : lengths, visit_position, &w);
    try_touched(&w, q->positions.end);
    if (w.search.resume)
        hfi_ranked_finish(&w.search);
    *start = w.first_fit;
    *first = w.search.best.first;
    return w.search.best.rank_sum != UINT64_MAX;
}

static bool find_shortest(const run_query *q, uint32_t size, uint32_t *first)
{
    for (uint64_t length = length_bit(size); length & BOUND_MASK; length <<= 1)
        if (find(q, size, true, length, first))
            return true;
    return false;
}

/* The shortest run among the segments that rank as well as the best one that has room. */
static bool find_packed(run_query q, uint32_t size, uint32_t *first)
{
    q.tight = true;
    if (!find(&q, size, true, lengths_from(size), first))
        return false;
    const layout *venue = q.sale->layout;
    uint32_t at = venue->position_of[q.order][venue->seat_segment[*first]];
    q.positions.end = hfi_end_of_rank(&q, at);
    /* No earlier row has room, but an earlier segment of this row may. */
    while (at > q.positions.first &&
           segment_at(&q, at - 1)->row_seats.first == segment_at(&q, at)->row_seats.first)
        at--;
    q.positions.first = at;
    uint32_t tightest;
    if (find_shortest(&q, size, &tightest))
        *first = tightest;
    return true;
}

bool hfi_run_find(const run_query *query, uint32_t size, uint32_t *first)
{
    if (size > query->sale->longest_segment)
        return false;
    if (query->tight)
        return find_shortest(query, size, first);
    if (query->packs)
        return find_packed(*query, size, first);
    /* A party strands a seat in a run one longer than itself; in any other it need not. */
    return find(query, size, false, length_bit(size) | lengths_from(size + 2), first) ||
           find(query, size, true, lengths_from(size), first);
}

/* The trees cannot tell long runs apart, so each miss there reads them all: hence the bisection. */
uint32_t hfi_run_shorter(const run_query *query, uint32_t size)
{
    const uint32_t longest = query->sale->longest_segment;
    if (size > longest)
        return longest;
    uint32_t low = (size < LONGEST_KNOWN_RUN ? size : LONGEST_KNOWN_RUN) - 1, first;
    for (uint32_t high = size - 1; low < high;) {
        const uint32_t middle = high - (high - low) / 2;
        if (find(query, middle, true, lengths_from(middle), &first))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
