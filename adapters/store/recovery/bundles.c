#include "recovery/bundles.h"

#include "base/fail.h"

static int compare_parts(const void *a, const void *b)
{
    const hf_part_id *x = a, *y = b;
    if (x->sale != y->sale)
        return (uintptr_t)x->sale > (uintptr_t)y->sale ? 1 : -1;
    return (x->id > y->id) - (x->id < y->id);
}

static part_link *link_after(const vector *links, const part_link *from)
{
    return bsearch(&from->next, links->items, links->count, sizeof *from, compare_parts);
}

/* A ring is broken if one of its sales was removed, and the crash came before the release of the
 * other parts was stored. That release is made now. */
static hf_status follow_ring(hf_group *group, const vector *links, part_link *first,
                             hf_error *error)
{
    hf_part_id parts[HF_GROUP_MAX_PARTS];
    uint32_t count = 0;
    part_link *at = first;
    for (; at && !at->visited && count < HF_GROUP_MAX_PARTS; at = link_after(links, at)) {
        at->visited = true;
        parts[count++] = at->part;
    }
    if (at != first) {
        for (uint32_t i = 0; i < count; i++)
            (void)hf_sale_release(parts[i].sale, parts[i].id, HF_ANY_REVISION);
        return HF_OK;
    }
    hf_error cause;
    const hf_status status = hf_group_restore_bundle(group, parts, count, &cause);
    const bool is_over = status == HF_GONE || status == HF_INVALID; /* it ended, or is sold */
    if (status == HF_OK || is_over)
        return HF_OK;
    return FAIL(error, status == HF_NO_MEMORY ? status : HF_CORRUPT, "cannot restore a bundle: %s",
                cause.message);
}

hf_status hfi_store_tie_bundles(hf_group *group, vector *links, hf_error *error)
{
    part_link *all = links->items;
    if (links->count)
        qsort(all, links->count, sizeof *all, compare_parts);
    for (size_t i = 0; i < links->count; i++)
        if (!all[i].visited)
            TRY(follow_ring(group, links, &all[i], error));
    return HF_OK;
}
