/* One row's seats, while their physical order and their aisles are worked out. */
#ifndef HOLDFAST_FORMATS_LINEUP_H
#define HOLDFAST_FORMATS_LINEUP_H

#include "plan.h"

#include <math.h>

typedef struct lineup {
    const plan *map;
    uint32_t *seats; /* numbers in the plan */
    uint32_t count;
    bool placed; /* every seat has coordinates */
    bool spread; /* and they are not all the same */
} lineup;

/* Scratch room: one item for each seat of the longest row. */
typedef struct sort_item {
    double key;
    const char *label;
    uint32_t seat;
} sort_item;

static inline const plan_seat *lineup_seat(const lineup *row, uint32_t at)
{
    return plan_seat_at(row->map, row->seats[at]);
}

static inline const char *lineup_label(const lineup *row, uint32_t at)
{
    return plan_name(row->map, lineup_seat(row, at)->label);
}

/* The seats from `first` up to the next change of category. */
static inline lineup lineup_stretch(const lineup *row, uint32_t first)
{
    lineup stretch = *row;
    stretch.seats += first;
    stretch.count = 1;
    while (first + stretch.count < row->count &&
           lineup_seat(&stretch, stretch.count)->category == lineup_seat(&stretch, 0)->category)
        stretch.count++;
    return stretch;
}

static inline double seat_distance(const plan_seat *a, const plan_seat *b)
{
    const double dx = (double)a->x - b->x, dy = (double)a->y - b->y;
    return sqrt(dx * dx + dy * dy);
}

/* Each is true if it changed the order. Neither changes an order that it has produced. */
bool hfi_order_by_coordinates(lineup *row, sort_item *scratch);
bool hfi_undo_text_order(lineup *row, sort_item *scratch);

/* How far apart neighbours usually are. 0: the row is too short to tell. */
typedef struct spacing {
    double pitch; /* in coordinates */
    double step;  /* in numbering */
} spacing;

spacing hfi_measure_spacing(const lineup *row, sort_item *scratch);

/* Each sets aisle_before in the row's places, and returns how many it set. */
uint32_t hfi_mark_gaps(const lineup *row, double pitch, hf_place *places);
uint32_t hfi_mark_jumps(const lineup *row, double step, sort_item *scratch, hf_place *places);

#endif
