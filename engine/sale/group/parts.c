#include "sale/group/parts.h"

static uint64_t *filed_under(const hf_group *g, const hf_sale *sale, hf_hold_id id)
{
    return mirror_entry(&g->mirror, mirror_find(&g->mirror, sale, id)->at);
}

uint64_t *hfi_link_keep(hf_group *g, size_t at)
{
    uint64_t *link = mirror_entry(&g->mirror, at);
    uint64_t *copy = filed_under(g, entry_sale(link), link[WORD_SUBJECT]);
    link[WORD_SUBJECT] = link_id(link[WORD_SUBJECT]);
    mirror_keep(&g->mirror, mirror_find(&g->mirror, entry_sale(link), link[WORD_SUBJECT]), at);
    entry_set_kind(link, MIRROR_LINK);
    copy[WORD_STATE] |= SUMMARY_PART;
    g->links++;
    return copy;
}

hf_part_id hfi_part_after(const hf_group *g, hf_part_id part)
{
    return link_next(filed_under(g, part.sale, link_id(part.id)));
}

hf_part_id hfi_part_unlink(hf_group *g, hf_part_id part)
{
    const hf_part_id next = hfi_part_after(g, part);
    hfi_mirror_remove(&g->mirror, mirror_find(&g->mirror, part.sale, link_id(part.id)));
    filed_under(g, part.sale, part.id)[WORD_STATE] &= ~(uint64_t)SUMMARY_PART;
    g->links--;
    return next;
}
