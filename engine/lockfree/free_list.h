/* A stack of free items (Treiber's), linked through a field of the items themselves. */
#ifndef HOLDFAST_LOCKFREE_FREE_LIST_H
#define HOLDFAST_LOCKFREE_FREE_LIST_H

#include "lockfree/link.h"

typedef struct free_list {
    _Atomic uint64_t top; /* a link */
    item_field next;      /* an _Atomic uint32_t that serves nothing else */
} free_list;

static inline _Atomic uint32_t *free_list_next(const free_list *list, uint32_t item)
{
    return field_of(list->next, item);
}

/* The item that was pushed last, or 0. */
uint32_t hfi_free_list_pop(free_list *list);

void hfi_free_list_push(free_list *list, uint32_t item);

#endif
