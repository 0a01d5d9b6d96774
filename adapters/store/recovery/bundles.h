/* Making held bundles of their restored parts. A history has a link from each part to the next. */
#ifndef STORE_RECOVERY_BUNDLES_H
#define STORE_RECOVERY_BUNDLES_H

#include "base/vector.h"

#include <holdfast/group.h>

typedef struct part_link {
    hf_part_id part, next; /* next.sale is NULL if that sale has been removed */
    bool visited;
} part_link;

/* `links` has those of every bundle in the history, also of ones that have been sold or have ended.
 * The sales are in the group, and have had no call since they were restored. */
hf_status hfi_store_tie_bundles(hf_group *group, vector *links, hf_error *error);

#endif
