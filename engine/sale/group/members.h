/* A group's sales, and what they bring into the mirror. The caller has the group to itself. */
#ifndef HOLDFAST_SALE_GROUP_MEMBERS_H
#define HOLDFAST_SALE_GROUP_MEMBERS_H

#include "sale/group/state.h"

/* With a feed, it takes the sale as it stands for what was last reported. False, with nothing done,
 * if memory ran out. */
bool hfi_member_add(hf_group *group, hf_sale *sale);

/* For a bundle that is restored: the first comes before its parts are tied, and the second after.
 */
hf_status hfi_mirror_make_room_for_bundle(hf_group *group, const hf_part_id *parts, uint32_t count,
                                          hf_error *error);
void hfi_mirror_bundle(hf_group *group, const hf_part_id *parts, uint32_t count);

/* Finds out which of the destroyed members are quiet. */
void hfi_members_note_quiet(hf_group *group);

/* For the quiet ones, once a read has given their last changes: takes their holds out of the
 * mirror, and moves them to `last_read`. */
void hfi_members_retire(hf_group *group);

/* Frees the quiet members of that list, with their sales. */
void hfi_members_free(member **destroyed);

#endif
