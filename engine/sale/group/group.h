/* What making and destroying a sale need from its group. */
#ifndef HOLDFAST_SALE_GROUP_GROUP_H
#define HOLDFAST_SALE_GROUP_GROUP_H

#include <holdfast/group.h>

hf_clock hfi_group_clock(const hf_group *group);

/* Destroys a sale that has a feed. Its memory stays until its last changes have been read. */
void hfi_group_destroy_sale(hf_sale *sale);

#endif
