#include "sale/slab.h"

uint32_t hfi_slab_pop(slab *from)
{
    /* Acquires the item, and its place in the stack, that hfi_slab_give released. */
    uint64_t top = LOAD(&from->top, ACQUIRE);
    while (link_item(top)) {
        const uint32_t next = LOAD(&from->below[link_item(top)], RELAXED);
        if (CAS(&from->top, &top, link_after(top, next), ACQUIRE, ACQUIRE))
            break;
    }
    return link_item(top);
}

uint32_t hfi_slab_take(slab *from)
{
    const uint32_t item = hfi_slab_pop(from);
    if (item)
        return item;
    uint32_t issued = LOAD(&from->issued, RELAXED);
    while (issued < from->capacity)
        if (CAS(&from->issued, &issued, issued + 1, RELAXED, RELAXED))
            return issued + 1;
    return 0;
}

void hfi_slab_give(slab *to, uint32_t item)
{
    uint64_t top = LOAD(&to->top, RELAXED);
    do
        STORE(&to->below[item], link_item(top), RELAXED);
    while (!CAS(&to->top, &top, link_after(top, item), RELEASE, RELAXED));
}
