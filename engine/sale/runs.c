#include "sale/runs.h"

enum {
    LONGEST_TOLD = 38
};

static uint64_t length_bit(uint32_t length)
{
    return UINT64_C(1) << ((length < LONGEST_TOLD ? length : LONGEST_TOLD) - 1);
}

static uint64_t lengths_from(uint32_t length)
{
    return -length_bit(length) & BOUND_MASK;
}

uint64_t hfi_run_lengths(const hf_sale *sale, uint32_t segment_id)
{
    const span seats = sale->layout->segments[segment_id].seats;
    uint64_t lengths = 0;
    uint32_t length = 0;
    for (uint32_t seat = seats.first; seat <= seats.end; seat++) {
        if (seat < seats.end && LOAD(&sale->seats[seat], RELAXED) == SEAT_FREE) {
            length++;
        } else if (length) {
            lengths |= length_bit(length);
            length = 0;
        }
    }
    return lengths;
}

/* Compared field by field; lower is better. */
typedef struct placement {
    uint64_t rank_sum;
    uint32_t row_first;
    uint32_t off_middle; /* in half seats */
    uint32_t first;
} placement;

#define NOWHERE ((placement){.rank_sum = UINT64_MAX})

static bool is_better(placement a, placement b)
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
} hunt;

static uint32_t clamp(int64_t value, uint32_t low, uint32_t high)
{
    return value < low ? low : value > high ? high : (uint32_t)value;
}

static void try_run(hunt *h, const segment *in, span run)
{
    const uint32_t *ranks = h->query->sale->layout->seat_rank;
    const uint32_t size = h->size, last = run.end - size;
    const int64_t twice_middle = (int64_t)in->row_seats.first + in->row_seats.end - size;
    uint32_t from = run.first, to = last;
    uint64_t rank_sum = 0;
    if (h->query->tight && !(length_bit(run.end - run.first) & h->lengths))
        return;
    if (h->query->tight) {
        to = from;
        rank_sum = (uint64_t)size * in->best_rank;
    } else if (ranks) {
        for (uint32_t seat = from; seat < from + size; seat++)
            rank_sum += ranks[seat];
    } else {
        /* Only two starts strand a seat, so the best is within two of the nearest to the middle. */
        const int64_t nearest = clamp(twice_middle / 2, from, last);
        from = clamp(nearest - 2, run.first, last);
        to = clamp(nearest + 2, run.first, last);
        rank_sum = (uint64_t)size * in->best_rank;
    }
    for (uint32_t first = from; first <= to; first++) {
        const int64_t off = 2 * (int64_t)first - twice_middle;
        const placement here = {rank_sum, in->row_seats.first, (uint32_t)(off < 0 ? -off : off),
                                first};
        const bool strands = first == run.first + 1 || first + 1 == last;
        if ((h->may_strand || !strands) && is_better(here, h->best))
            h->best = here;
        if (ranks && first < to)
            rank_sum = rank_sum + ranks[first + size] - ranks[first];
    }
}

static bool list_meets(const seat_list *list, span seats)
{
    const uint32_t at = seat_list_from(list, seats.first);
    return at < list->count && list->seats[at] < seats.end;
}

/* Returns the lengths of the runs that it saw. With `as_written`, it goes by the words alone. */
ALWAYS_INLINE uint64_t try_segment(hunt *h, const segment *in, bool as_written)
{
    const run_query *q = h->query;
    const _Atomic uint64_t *words = q->sale->seats;
    const uint32_t end = in->seats.end;
    uint64_t lengths = 0;
    for (uint32_t seat = in->seats.first; seat < end; seat++) {
        const uint32_t first = seat;
        while (seat < end &&
               (LOAD(&words[seat], RELAXED) == SEAT_FREE ||
                (!as_written && seat_list_has(q->own, seat))) &&
               (as_written || !seat_list_has(q->excluded, seat)))
            seat++;
        if (seat > first)
            lengths |= length_bit(seat - first);
        if (seat - first >= h->size)
            try_run(h, in, (span){first, seat});
    }
    return lengths;
}

static uint64_t measure_position(void *context, uint32_t position)
{
    const run_query *q = ((const hunt *)context)->query;
    const uint32_t id = q->sale->layout->segment_at[q->order][position];
    hfi_index_watch(q->sale, q->sale->layout->segments[id].seats);
    return hfi_run_lengths(q->sale, id);
}

/* True once no segment from this one on can do better. */
static bool visit_position(void *context, uint32_t position)
{
    hunt *h = context;
    const run_query *q = h->query;
    const layout *venue = q->sale->layout;
    const segment *in = &venue->segments[venue->segment_at[q->order][position]];
    const placement dream = {(uint64_t)h->size * in->best_rank, in->row_seats.first, 0, 0};
    if (is_better(h->best, dream))
        return true;
    if (list_meets(q->own, in->seats) || list_meets(q->excluded, in->seats))
        return false;
    if (!(try_segment(h, in, true) & h->lengths))
        hfi_tree_narrow(&q->sale->seating[q->order], position, measure_position, h);
    return false;
}

/* The tree knows nothing of the seats in the query's lists, so their segments are tried apart. */
static void try_listed(hunt *h, const seat_list *list)
{
    const run_query *q = h->query;
    const layout *venue = q->sale->layout;
    for (uint32_t at = 0; at < list->count;) {
        const uint32_t id = venue->seat_segment[list->seats[at]];
        const uint32_t position = venue->position_of[q->order][id];
        if (position >= q->positions.first && position < q->positions.end)
            (void)try_segment(h, &venue->segments[id], false);
        at = seat_list_from(list, venue->segments[id].seats.end);
    }
}

static bool find(const run_query *q, uint32_t size, bool may_strand, uint64_t lengths,
                 uint32_t *first)
{
    hunt h = {q, size, may_strand, lengths, NOWHERE};
    if (q->own->count)
        try_listed(&h, q->own);
    if (q->excluded->count)
        try_listed(&h, q->excluded);
    (void)hfi_tree_search(&q->sale->seating[q->order], q->positions, lengths, visit_position, &h);
    *first = h.best.first;
    return h.best.rank_sum != UINT64_MAX;
}

bool hfi_run_find(const run_query *query, uint32_t size, uint32_t *first)
{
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
