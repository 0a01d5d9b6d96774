#include "lockfree/free_list.h"

uint32_t hfi_free_list_pop(free_list *list)
{
    /* Acquires the item, and its place in the stack, that the push released. */
    uint64_t top = LOAD(&list->top, ACQUIRE);
    while (link_item(top)) {
        const uint32_t next = LOAD(free_list_next(list, link_item(top)), RELAXED);
        if (CAS(&list->top, &top, link_after(top, next), ACQUIRE, ACQUIRE))
            break;
    }
    return link_item(top);
}

void hfi_free_list_push(free_list *list, uint32_t item)
{
    uint64_t top = LOAD(&list->top, RELAXED);
    do
        STORE(free_list_next(list, item), link_item(top), RELAXED);
    while (!CAS(&list->top, &top, link_after(top, item), RELEASE, RELAXED));
}
