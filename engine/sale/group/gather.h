/* Gathering the entries of one batch from the logs; feed/log.h has the argument. */
#ifndef HOLDFAST_SALE_GROUP_GATHER_H
#define HOLDFAST_SALE_GROUP_GATHER_H

#include "sale/group/state.h"

/* Starts a new epoch, and appends all that belongs to earlier ones to the mirror's words. False if
 * memory ran out; what was gathered then stays, and the next call goes on from there. */
bool hfi_gather(hf_group *group);

#endif
