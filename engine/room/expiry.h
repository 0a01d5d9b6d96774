/* Removing the visitors who have lapsed. */
#ifndef HOLDFAST_ROOM_EXPIRY_H
#define HOLDFAST_ROOM_EXPIRY_H

#include "room/leases.h"

/* False if the visitor's lease is live. Otherwise the attempt now frees the place, or else has lost
 * a race and cannot commit. */
bool hfi_room_expire_if_lapsed(room_call *c, uint32_t index, lease seen);

/* For when deadlines_may_be_due. Expires one lapsed visitor in that stage, or else raises one bound
 * that renewals have made too early. */
void hfi_room_expire_step(room_call *c, stage s);

#endif
