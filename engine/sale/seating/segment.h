/* One search for a run of seats, and the best place for its party within one segment. */
#ifndef HOLDFAST_SALE_SEATING_SEGMENT_H
#define HOLDFAST_SALE_SEATING_SEGMENT_H

#include "sale/seating/view.h"
#include "sale/stock/seats.h"

/* Where to search. */
typedef struct run_query {
    hf_sale *sale;
    seating_order order;
    span positions;
    view *view;
    uint32_t audience;
    seat_filter filter;
    /* The audience's index allows more than the filter, and what it says of a run's length may be
     * true only of a longer one. */
    bool is_choosier;
    bool tight; /* the start of the shortest run that will do */
    bool packs; /* as HF_PACK asks */
} run_query;

/* Compared field by field; lower is better. */
typedef struct placement {
    uint64_t rank_sum;
    uint32_t row_first;
    uint32_t off_middle; /* in half seats */
    uint32_t first;
} placement;

#define NOWHERE ((placement){.rank_sum = UINT64_MAX})

static inline bool is_better(placement a, placement b)
{
    if (a.rank_sum != b.rank_sum)
        return a.rank_sum < b.rank_sum;
    if (a.row_first != b.row_first)
        return a.row_first < b.row_first;
    return a.off_middle != b.off_middle ? a.off_middle < b.off_middle : a.first < b.first;
}

typedef struct search {
    const run_query *query;
    uint32_t size;
    bool may_strand;  /* leave a single seat free beside the party */
    uint64_t lengths; /* of the free runs that will do */
    placement best;   /* so far */
    uint32_t resume;  /* if not 0, the position at which ranked.c goes on */
} search;

static inline const segment *segment_at(const run_query *q, uint32_t position)
{
    const layout *venue = q->sale->layout;
    return &venue->segments[venue->segment_at[q->order][position]];
}

static inline uint32_t query_index(const run_query *q)
{
    return seating_index(q->audience, q->order);
}

/* Past the last position whose segment has the same best rank. Up to there, rows are in order. */
uint32_t hfi_end_of_rank(const run_query *q, uint32_t position);

/* Whether no segment from this one on can do better. */
static inline bool search_is_over(const search *s, const segment *in)
{
    const placement lower_bound = {(uint64_t)s->size * in->best_rank, in->row_seats.first, 0, 0};
    return is_better(s->best, lower_bound);
}

/* Each keeps the segment's best place if it is the best so far, and returns the lengths of the
 * segment's runs. The first goes by the seat words and the filter, and the second by the query's
 * view. */
uint64_t hfi_try_segment(search *s, const segment *in);
uint64_t hfi_try_touched_segment(search *s, const segment *in);

/* The best place in one segment, going by the seat words and the filter, or NOWHERE. */
placement hfi_best_place(const seat_filter *filter, const segment *in, uint32_t size,
                         bool may_strand);

#endif
