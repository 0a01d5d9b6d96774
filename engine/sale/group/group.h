/* What making and destroying a sale need from its group. */
#ifndef HOLDFAST_SALE_GROUP_GROUP_H
#define HOLDFAST_SALE_GROUP_GROUP_H

#include <holdfast/group.h>

hf_clock hfi_group_clock(const hf_group *group);

/* Destroys a sale of a group, and releases its held bundles. Its memory stays while a call in
 * another sale may still come to it through one of those, and until its last changes have been
 * read. */
void hfi_group_destroy_sale(hf_sale *sale);

#endif
