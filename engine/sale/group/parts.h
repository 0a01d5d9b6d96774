/* Held bundles in the mirror. Their parts follow a decision one by one, and a batch may be cut in
 * between. So the mirror links the parts in a ring, and what is noted of one is reported of all. */
#ifndef HOLDFAST_SALE_GROUP_PARTS_H
#define HOLDFAST_SALE_GROUP_PARTS_H

#include "sale/group/state.h"

/* Files the LOG_LINK at `at`, for which the table has room. Returns the copy of its part. */
uint64_t *hfi_link_keep(hf_group *g, size_t at);

static inline hf_part_id link_next(const uint64_t *link)
{
    return (hf_part_id){(hf_sale *)(uintptr_t)link[WORD_STATE], link[WORD_VALUE]};
}

/* The part after this one. */
hf_part_id hfi_part_after(const hf_group *g, hf_part_id part);

/* The same, and makes this one an ordinary hold. It may move the mirror's slots. */
hf_part_id hfi_part_unlink(hf_group *g, hf_part_id part);

#endif
