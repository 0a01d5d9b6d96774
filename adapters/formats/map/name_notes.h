/* Notes on names that may not be what their author meant. No name is changed. */
#ifndef HOLDFAST_FORMATS_NAME_NOTES_H
#define HOLDFAST_FORMATS_NAME_NOTES_H

#include "map/seat_map.h"

/* Notes names that look alike, such as "Stalls" and "stalls.", and those that a spreadsheet has
 * damaged, such as "1.0" and "#REF!". False if memory ran out, which the map's job records. */
bool hfi_note_doubtful_names(const seat_map *map);

#endif
