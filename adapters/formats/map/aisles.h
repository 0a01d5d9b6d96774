/* Aisles that a file does not state: gaps in a row's coordinates, or jumps in its numbering. */
#ifndef HOLDFAST_FORMATS_AISLES_H
#define HOLDFAST_FORMATS_AISLES_H

#include "map/row_view.h"

/* How far apart neighbouring seats usually are. 0 means that the row is too short to tell. */
typedef struct spacing {
    double pitch; /* the distance between their coordinates */
    double step;  /* the difference between their numbers */
} spacing;

spacing hfi_measure_spacing(const row_view *row, sort_item *scratch);

/* Each sets aisle_before in `places`, which has an item for each of the row's seats, and returns
 * the number of aisles. */
uint32_t hfi_mark_gaps(const row_view *row, double pitch, hf_place *places);
uint32_t hfi_mark_jumps(const row_view *row, double step, sort_item *scratch, hf_place *places);

#endif
