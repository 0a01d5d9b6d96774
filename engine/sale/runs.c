#include "sale/ranked.h"

enum {
    LONGEST_TOLD = 38,
    WALKED_SEGMENTS = 8, /* with a fitting run, before a search turns to a tree of merit */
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

placement hfi_best_place(const hf_sale *sale, const segment *in, uint32_t size, bool may_strand)
{
    const run_query anywhere = {.sale = sale};
    hunt h = {.query = &anywhere, .size = size, .may_strand = may_strand, .best = NOWHERE};
    (void)try_segment(&h, in, true);
    return h.best;
}

static uint64_t measure_position(void *context, uint32_t position)
{
    const run_query *q = ((const hunt *)context)->query;
    const uint32_t id = q->sale->layout->segment_at[q->order][position];
    hfi_index_watch(q->sale, q->sale->layout->segments[id].seats);
    return hfi_run_lengths(q->sale, id);
}

/* True once no segment from this one on can do better, or the rest is left to ranked.c. */
static bool visit_position(void *context, uint32_t position)
{
    hunt *h = context;
    const run_query *q = h->query;
    const segment *in = segment_at(q, position);
    if (hunt_is_over(h, in))
        return true;
    if (UNLIKELY(h->fitting == WALKED_SEGMENTS) && hunt_has_merits(h)) {
        h->resume = position;
        return true;
    }
    if (segment_is_listed(q, in))
        return false;
    if (try_segment(h, in, true) & h->lengths)
        h->fitting++;
    else
        hfi_tree_narrow(&q->sale->seating[q->order], position, measure_position, h);
    return false;
}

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
    hunt h = {q, size, may_strand, lengths, NOWHERE, 0, 0};
    if (q->own->count)
        try_listed(&h, q->own);
    if (q->excluded->count)
        try_listed(&h, q->excluded);
    (void)hfi_tree_search(&q->sale->seating[q->order], q->positions, lengths, visit_position, &h);
    if (h.resume)
        hfi_ranked_finish(&h);
    *first = h.best.first;
    return h.best.rank_sum != UINT64_MAX;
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
    uint32_t low = (size < LONGEST_TOLD ? size : LONGEST_TOLD) - 1, first;
    for (uint32_t high = size - 1; low < high;) {
        const uint32_t middle = high - (high - low) / 2;
        if (find(query, middle, true, lengths_from(middle), &first))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
