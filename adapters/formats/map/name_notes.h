/* Notes on names that may not be what their author meant. No name is changed. */
#ifndef HOLDFAST_FORMATS_NAME_NOTES_H
#define HOLDFAST_FORMATS_NAME_NOTES_H

#include "map/seat_map.h"

/* Notes names that look alike, such as "Stalls" and "stalls.", and whole numbers that were exported
 * as decimals, such as "1.0". False if memory ran out, which the map's job records. */
bool hfi_note_doubtful_names(const seat_map *map);

#endif
