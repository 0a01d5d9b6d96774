/* Sales joining and leaving a group's feed. The caller has the group's lock. */
#ifndef HOLDFAST_SALE_GROUP_MEMBERS_H
#define HOLDFAST_SALE_GROUP_MEMBERS_H

#include "sale/group/state.h"

/* Copies a sale at rest into the mirror, and starts its feed. False if memory ran out. */
bool hfi_member_add(hf_group *group, hf_sale *sale);

/* Takes a sale's holds and notices out of the mirror, after its last changes have been applied. */
void hfi_member_forget(const member *m);

/* Frees the member and its sale, which the host has destroyed. */
void hfi_member_free(member *m);

/* The same for a list of them, which it empties. */
void hfi_members_free(member **destroyed);

#endif
