#include "map/order.h"

#include "map/label.h"

#include <stdlib.h>
#include <string.h>

static int compare_items(const void *left, const void *right)
{
    const sort_item *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return hfi_compare_labels(a->label, b->label);
}

static void load_items(const row_view *row, sort_item *items)
{
    for (uint32_t i = 0; i < row->count; i++)
        items[i] = (sort_item){0, view_label(row, i), row->seats[i]};
}

/* Puts labels that were sorted as text (1, 10, 2) in numeric order, in the same direction. */
static bool undo_text_order(row_view *row, sort_item *scratch)
{
    uint32_t rising_as_text = 0, rising_as_numbers = 0;
    const uint32_t steps = row->count - 1;
    for (uint32_t i = 0; i < steps; i++) {
        const char *label = view_label(row, i), *next = view_label(row, i + 1);
        rising_as_text += strcmp(label, next) < 0;
        rising_as_numbers += hfi_compare_labels(label, next) < 0;
    }
    const bool sorted_as_text = rising_as_text == steps || rising_as_text == 0;
    if (!sorted_as_text || rising_as_numbers == steps || rising_as_numbers == 0)
        return false;
    load_items(row, scratch);
    qsort(scratch, row->count, sizeof *scratch, compare_items);
    for (uint32_t i = 0; i < row->count; i++)
        row->seats[rising_as_text ? i : steps - i] = scratch[i].seat;
    return true;
}

/* In a file that was sorted by category first, each category of a row is in text order although the
 * whole row is not. */
bool hfi_undo_text_order(row_view *row, sort_item *scratch)
{
    if (undo_text_order(row, scratch))
        return true;
    bool changed = false;
    for (uint32_t first = 0; first < row->count;) {
        row_view run = category_run(row, first);
        changed |= run.count < row->count && undo_text_order(&run, scratch);
        first += run.count;
    }
    return changed;
}

/* The orders that are tried for a row with coordinates, besides that of the file. None of them
 * depends on the order in the file. */
typedef enum ordering {
    BY_LABEL,
    ALONG_LONGER_SIDE,
    AROUND_CENTRE, /* for horseshoes and tables */
    ORDERINGS,
} ordering;

typedef struct bounds {
    double left, right, top, bottom;
} bounds;

static bounds bounds_of(const row_view *row)
{
    bounds box = {INFINITY, -INFINITY, INFINITY, -INFINITY};
    for (uint32_t i = 0; i < row->count; i++) {
        const map_seat *seat = view_seat(row, i);
        box = (bounds){fmin(box.left, seat->x), fmax(box.right, seat->x), fmin(box.top, seat->y),
                       fmax(box.bottom, seat->y)};
    }
    return box;
}

static double sort_key(ordering order, const bounds *box, const map_seat *seat)
{
    if (order == ALONG_LONGER_SIDE)
        return box->right - box->left >= box->bottom - box->top ? seat->x : seat->y;
    if (order == AROUND_CENTRE)
        return atan2(seat->y - (box->top + box->bottom) / 2,
                     seat->x - (box->left + box->right) / 2);
    return 0;
}

/* The length of the path through the items in their order. If they form a ring, the path begins
 * after the widest gap, and *start is the item there. Otherwise *start is 0. */
static double path_length(const row_view *row, const sort_item *items, bool ring, uint32_t *start)
{
    double length = 0, opening = 0;
    *start = 0;
    for (uint32_t i = 0; i < row->count; i++) {
        const uint32_t previous = items[(i ? i : row->count) - 1].seat;
        const double step =
            seat_distance(map_seat_at(row->map, previous), map_seat_at(row->map, items[i].seat));
        length += step;
        if (i == 0 || (ring && step > opening)) {
            opening = step;
            *start = i;
        }
    }
    return length - opening;
}

/* The physical order is the one with the shortest path from seat to seat. The file's order is kept
 * unless another is shorter by a quarter of the mean gap, so that a rounding error never reverses a
 * row. */
bool hfi_order_by_coordinates(row_view *row, sort_item *scratch)
{
    const double margin = 1 + 0.25 / (row->count - 1);
    uint32_t start;
    load_items(row, scratch);
    double shortest = path_length(row, scratch, false, &start);
    if (shortest <= margin * seat_distance(view_seat(row, 0), view_seat(row, row->count - 1)))
        return false;
    const bounds box = bounds_of(row);
    bool changed = false;
    for (ordering order = 0; order < ORDERINGS; order++) {
        for (uint32_t i = 0; i < row->count; i++)
            scratch[i].key = sort_key(order, &box, map_seat_at(row->map, scratch[i].seat));
        qsort(scratch, row->count, sizeof *scratch, compare_items);
        const double length = path_length(row, scratch, order == AROUND_CENTRE, &start);
        if (length * margin >= shortest)
            continue;
        shortest = length;
        changed = true;
        for (uint32_t i = 0; i < row->count; i++)
            row->seats[i] = scratch[(start + i) % row->count].seat;
    }
    return changed;
}
