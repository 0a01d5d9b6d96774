/* One search for a run of seats: what runs.c shares with ranked.c. */
#ifndef HOLDFAST_SALE_HUNT_H
#define HOLDFAST_SALE_HUNT_H

#include "sale/runs.h"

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

typedef struct hunt {
    const run_query *query;
    uint32_t size;
    bool may_strand;
    uint64_t lengths; /* of the free runs that will do */
    placement best;
    uint32_t fitting; /* segments tried that had such a run */
    uint32_t resume;  /* if not 0, the position at which an unfinished search goes on */
} hunt;

static inline bool list_meets(const seat_list *list, span seats)
{
    const uint32_t at = seat_list_from(list, seats.first);
    return at < list->count && list->seats[at] < seats.end;
}

static inline const segment *segment_at(const run_query *q, uint32_t position)
{
    const layout *venue = q->sale->layout;
    return &venue->segments[venue->segment_at[q->order][position]];
}

/* Whether no segment from this one on can do better. */
static inline bool hunt_is_over(const hunt *h, const segment *in)
{
    const placement dream = {(uint64_t)h->size * in->best_rank, in->row_seats.first, 0, 0};
    return is_better(h->best, dream);
}

/* The trees know nothing of the seats in the query's lists, so their segments are tried apart. */
static inline bool segment_is_listed(const run_query *q, const segment *in)
{
    return list_meets(q->own, in->seats) || list_meets(q->excluded, in->seats);
}

/* The best place in one segment, going by the seat words alone, or NOWHERE. */
placement hfi_best_place(const hf_sale *sale, const segment *in, uint32_t size, bool may_strand);

#endif
