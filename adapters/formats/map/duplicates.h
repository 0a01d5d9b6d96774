/* The check that no seat is on sale twice. */
#ifndef HOLDFAST_FORMATS_DUPLICATES_H
#define HOLDFAST_FORMATS_DUPLICATES_H

#include "map/seat_map.h"

/* Refuses a seat or a pool that is listed twice. */
bool hfi_check_duplicates(const seat_map *map);

#endif
