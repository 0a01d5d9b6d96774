/* The room has no thread of its own, so every call begins by doing the work that is due. */
#ifndef HOLDFAST_ROOM_ADMISSION_H
#define HOLDFAST_ROOM_ADMISSION_H

#include "room/rate.h"

/* Opens the room if it is time, expires the admitted visitors who have lapsed, and gives every turn
 * that is due, each in a transaction of its own. Then begins an attempt for the caller, and returns
 * the state that this attempt has read. */
rate_state hfi_room_begin(room_call *c);

#endif
