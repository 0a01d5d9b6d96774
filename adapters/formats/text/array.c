#include "text/array.h"

#include <stdlib.h>
#include <string.h>

void *hfi_append(array *list, size_t count, size_t item_size)
{
    if (!list->items || count > list->capacity - list->count) {
        const size_t capacity = list->capacity * 2 + count + 16;
        void *items = reallocarray(list->items, capacity, item_size);
        if (!items)
            return NULL;
        list->items = items;
        list->capacity = capacity;
    }
    char *first = (char *)list->items + list->count * item_size;
    list->count += count;
    return memset(first, 0, count * item_size);
}
