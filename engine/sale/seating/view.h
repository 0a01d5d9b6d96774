/* The seats as one request sees them. The seats of the hold that it changes count as free, and
 * those that it has named or chosen count as taken. The seat words and the trees know nothing of
 * either, so the view lists the segments that it has touched in these ways, for searches to read
 * apart.
 *
 * The view also remembers how far each kind of search has found nothing. Without that, every party
 * of a request would read all the segments that the parties before it have filled. */
#ifndef HOLDFAST_SALE_SEATING_VIEW_H
#define HOLDFAST_SALE_SEATING_VIEW_H

#include "sale/seating/filter.h"
#include "sale/seating/sorted_list.h"

/* A set of lengths has bit n - 1 for a run of n seats. Its last bit stands for all from there on.
 */
enum {
    LONGEST_KNOWN_RUN = 38
};

static inline uint64_t length_bit(uint32_t length)
{
    return UINT64_C(1) << ((length < LONGEST_KNOWN_RUN ? length : LONGEST_KNOWN_RUN) - 1);
}

static inline uint64_t lengths_from(uint32_t length)
{
    return -length_bit(length) & BOUND_MASK;
}

/* No position from `first` up to `start` has a free run in these channels with one of these
 * lengths. */
typedef struct search_start {
    uint64_t lengths;
    seating_order order;
    uint32_t channels, first, start;
} search_start;

enum {
    REMEMBERED_STARTS = 48 /* a tight search has one for each length */
};

typedef struct view {
    const hf_sale *sale;
    uint32_t orders; /* a bit for each that the request searches */
    const sorted_list *own;
    sorted_list *chosen;
    sorted_list touched[SEATING_ORDERS]; /* positions, in each of `orders` */
    uint32_t starts_made;
    search_start starts[REMEMBERED_STARTS];
} view;

/* Forgets all searches, and lists the segments of the seats that are now in `own` and `chosen`. */
void hfi_view_reset(view *v);

/* Follows a change to `chosen` in this seat's segment. */
void hfi_view_touch(view *v, uint32_t seat);

/* Where a search for those lengths can start, in the scope that begins at position `first`. The
 * search moves it on to the first position that fits. */
uint32_t *hfi_view_start(view *v, seating_order order, uint32_t channels, uint32_t first,
                         uint64_t lengths);

static inline bool view_has_touched(const view *v, seating_order order, uint32_t position)
{
    return sorted_list_has(&v->touched[order], position);
}

/* ---- reading a segment's runs of free seats ---- */

/* The rest of a sorted list, for asking about ascending seats. */
typedef struct list_reader {
    const uint32_t *next, *end;
} list_reader;

ALWAYS_INLINE list_reader list_reader_at(const sorted_list *list, uint32_t seat)
{
    return (list_reader){list->items + sorted_list_from(list, seat), list->items + list->count};
}

ALWAYS_INLINE bool list_reader_has(list_reader *list, uint32_t seat)
{
    while (list->next != list->end && *list->next < seat)
        list->next++;
    return list->next != list->end && *list->next == seat;
}

typedef struct run_reader {
    const _Atomic uint64_t *words;
    span seats; /* still to read */
    list_reader own, chosen;
    const seat_filter *filter; /* or NULL */
} run_reader;

/* Goes by the seat words and the filter alone. */
ALWAYS_INLINE run_reader runs_as_written(const seat_filter *filter, const segment *in)
{
    return (run_reader){
        .words = filter->sale->seats, .seats = in->seats, .filter = filter_if_any(filter)};
}

ALWAYS_INLINE run_reader runs_in_view(const view *v, const seat_filter *filter, const segment *in)
{
    return (run_reader){v->sale->seats, in->seats, list_reader_at(v->own, in->seats.first),
                        list_reader_at(v->chosen, in->seats.first), filter_if_any(filter)};
}

ALWAYS_INLINE bool run_reader_is_free(run_reader *r, uint32_t seat)
{
    if (list_reader_has(&r->chosen, seat))
        return false;
    if (LOAD(&r->words[seat], RELAXED) != SEAT_FREE)
        return list_reader_has(&r->own, seat);
    return LIKELY(!r->filter) || filter_passes(r->filter, seat);
}

ALWAYS_INLINE bool next_run(run_reader *r, span *run)
{
    uint32_t seat = r->seats.first;
    while (seat < r->seats.end && !run_reader_is_free(r, seat))
        seat++;
    if (seat >= r->seats.end)
        return false;
    run->first = seat++;
    while (seat < r->seats.end && run_reader_is_free(r, seat))
        seat++;
    run->end = seat;
    r->seats.first = seat + 1;
    return true;
}

ALWAYS_INLINE uint64_t lengths_of(run_reader reader)
{
    uint64_t lengths = 0;
    for (span run; next_run(&reader, &run);)
        lengths |= length_bit(run.end - run.first);
    return lengths;
}

#endif
