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
    const uint32_t *touched, *touched_end; /* the positions still to try */
    uint32_t first_fit;                    /* the first position that had a fitting run */
    uint32_t fitting;                      /* how many untouched segments had one */
} walk;

static uint64_t measure_position(void *context, uint32_t position)
{
    const run_query *q = context;
    const segment *in = segment_at(q, position);
    hfi_index_note_narrowing(q->sale, in->seats);
    return lengths_of(runs_as_written(q->sale, in));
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
    else
        hfi_tree_narrow(&q->sale->run_lengths[q->order], position, measure_position, (void *)q);
    return false;
}

static bool find(const run_query *q, uint32_t size, bool may_strand, uint64_t lengths,
                 uint32_t *first)
{
    uint32_t *start = hfi_view_start(q->view, q->order, q->positions.first, lengths);
    const sorted_list *touched = &q->view->touched[q->order];
    walk w = {
        .search = {q, size, may_strand, lengths, NOWHERE, 0},
        .touched = touched->items + sorted_list_from(touched, *start),
        .touched_end = touched->items + touched->count,
        .first_fit = q->positions.end,
    };
    (void)hfi_tree_search(&q->sale->run_lengths[q->order], *start, q->positions.end, lengths,
                          visit_position, &w);
    try_touched(&w, q->positions.end);
    if (w.search.resume)
        hfi_ranked_finish(&w.search);
    *start = w.first_fit;
    *first = w.search.best.first;
    return w.search.best.rank_sum != UINT64_MAX;
}

bool hfi_run_find(const run_query *query, uint32_t size, uint32_t *first)
{
    if (size > query->sale->longest_segment)
        return false;
    if (query->tight) {
        for (uint64_t length = length_bit(size); length & BOUND_MASK; length <<= 1)
            if (find(query, size, true, length, first))
                return true;
        return false;
    }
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
