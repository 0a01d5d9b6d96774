/* From a seat map, as its file lists it, to a venue. */
#ifndef HOLDFAST_FORMATS_BUILD_H
#define HOLDFAST_FORMATS_BUILD_H

#include "map/seat_map.h"

/* Works out each row's physical order and aisles, and adds the areas and rows to an empty venue.
 * False after a failure, which the map's job records. */
bool hfi_build_venue(const seat_map *map, hf_venue *venue);

#endif
