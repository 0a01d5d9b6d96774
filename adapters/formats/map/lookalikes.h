/* Notes on names that may be one name typed in two ways. */
#ifndef HOLDFAST_FORMATS_LOOKALIKES_H
#define HOLDFAST_FORMATS_LOOKALIKES_H

#include "map/seat_map.h"

bool hfi_note_lookalikes(reading *job, const hf_venue *venue);

#endif
