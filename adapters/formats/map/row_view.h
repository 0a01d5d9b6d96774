/* One row's seats, while their physical order and their aisles are worked out. */
#ifndef HOLDFAST_FORMATS_ROW_VIEW_H
#define HOLDFAST_FORMATS_ROW_VIEW_H

#include "map/seat_map.h"

#include <math.h>

typedef struct row_view {
    const seat_map *map;
    uint32_t *seats; /* indexes in the map's `seats` */
    uint32_t count;
    bool all_have_positions; /* every seat has coordinates */
    bool positions_differ;   /* every seat has coordinates, and they are not all the same */
} row_view;

/* A seat with a key to sort it by. A `scratch` array has one for each seat of the longest row. */
typedef struct sort_item {
    double key;
    const char *label;
    uint32_t seat;
} sort_item;

static inline const map_seat *view_seat(const row_view *row, uint32_t at)
{
    return map_seat_at(row->map, row->seats[at]);
}

static inline const char *view_label(const row_view *row, uint32_t at)
{
    return map_name(row->map, view_seat(row, at)->label);
}

/* The part of a row from `first` up to the next change of category. */
static inline row_view category_run(const row_view *row, uint32_t first)
{
    row_view run = *row;
    run.seats += first;
    run.count = 1;
    while (first + run.count < row->count &&
           view_seat(&run, run.count)->category == view_seat(&run, 0)->category)
        run.count++;
    return run;
}

static inline double seat_distance(const map_seat *a, const map_seat *b)
{
    const double dx = (double)a->x - b->x, dy = (double)a->y - b->y;
    return sqrt(dx * dx + dy * dy);
}

#endif
