/* The reader of pretix seating plans. */
#ifndef HOLDFAST_FORMATS_PRETIX_READ_H
#define HOLDFAST_FORMATS_PRETIX_READ_H

#include "map/seat_map.h"

/* Fills an empty map from UTF-8. False after a failure, which the map's job records. */
bool hfi_read_pretix(seat_map *map, text content);

#endif
