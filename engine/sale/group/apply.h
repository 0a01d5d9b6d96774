/* Turning gathered entries into a batch, by comparing each with what was last reported. */
#ifndef HOLDFAST_SALE_GROUP_APPLY_H
#define HOLDFAST_SALE_GROUP_APPLY_H

#include "sale/group/state.h"

/* Fills the group's reports and brings the mirror up to date. False, with nothing changed, if
 * memory ran out. */
bool hfi_apply_gathered(hf_group *group);

#endif
