#include "sale/seating/segment.h"

static uint32_t clamp(int64_t value, uint32_t low, uint32_t high)
{
    return value < low ? low : value > high ? high : (uint32_t)value;
}

uint32_t hfi_end_of_rank(const run_query *q, uint32_t position)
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

static void try_run(search *s, const segment *in, span run)
{
    const uint32_t *ranks = s->query->sale->layout->seat_rank;
    const uint32_t size = s->size, last = run.end - size;
    const int64_t twice_middle = (int64_t)in->row_seats.first + in->row_seats.end - size;
    uint32_t from = run.first, to = last;
    uint64_t rank_sum = 0;
    if (s->query->tight && !(length_bit(run.end - run.first) & s->lengths))
        return;
    if (s->query->tight) {
        /* Packing takes the end that is nearer to the middle of the row. */
        from = to = s->query->packs && (int64_t)from + last < twice_middle ? last : from;
        rank_sum = (uint64_t)size * in->best_rank;
    } else if (ranks) {
        for (uint32_t seat = from; seat < from + size; seat++)
            rank_sum += ranks[seat];
    } else {
        /* Only two starts in a run strand a seat. So the best start is at most two seats from the
         * one that is nearest to the middle of the row. */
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
        if ((s->may_strand || !strands) && is_better(here, s->best))
            s->best = here;
        if (ranks && first < to)
            rank_sum = rank_sum + ranks[first + size] - ranks[first];
    }
}

ALWAYS_INLINE uint64_t try_runs(search *s, const segment *in, run_reader reader)
{
    uint64_t lengths = 0;
    for (span run; next_run(&reader, &run);) {
        lengths |= length_bit(run.end - run.first);
        if (run.end - run.first >= s->size)
            try_run(s, in, run);
    }
    return lengths;
}

uint64_t hfi_try_segment(search *s, const segment *in)
{
    return try_runs(s, in, runs_as_written(&s->query->filter, in));
}

uint64_t hfi_try_touched_segment(search *s, const segment *in)
{
    return try_runs(s, in, runs_in_view(s->query->view, &s->query->filter, in));
}

placement hfi_best_place(const seat_filter *filter, const segment *in, uint32_t size,
                         bool may_strand)
{
    const run_query anywhere = {.sale = (hf_sale *)filter->sale, .filter = *filter};
    search s = {.query = &anywhere, .size = size, .may_strand = may_strand, .best = NOWHERE};
    (void)hfi_try_segment(&s, in);
    return s.best;
}
