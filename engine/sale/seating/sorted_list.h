/* A set of numbers, such as seats, in an ascending array that its owner has made long enough. */
#ifndef HOLDFAST_SALE_SEATING_SORTED_LIST_H
#define HOLDFAST_SALE_SEATING_SORTED_LIST_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct sorted_list {
    uint32_t *items;
    uint32_t count;
} sorted_list;

/* The position of the first item that is not below `item`. */
static inline uint32_t sorted_list_from(const sorted_list *list, uint32_t item)
{
    uint32_t low = 0, high = list->count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (list->items[middle] < item)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool sorted_list_has(const sorted_list *list, uint32_t item)
{
    const uint32_t at = sorted_list_from(list, item);
    return at < list->count && list->items[at] == item;
}

/* False if the item is there already. */
static inline bool sorted_list_add(sorted_list *list, uint32_t item)
{
    uint32_t at = list->count;
    if (at && list->items[at - 1] >= item) {
        at = sorted_list_from(list, item);
        if (list->items[at] == item)
            return false;
        memmove(&list->items[at + 1], &list->items[at], (list->count - at) * sizeof item);
    }
    list->items[at] = item;
    list->count++;
    return true;
}

/* The item is in the list. */
static inline void sorted_list_remove(sorted_list *list, uint32_t item)
{
    const uint32_t at = sorted_list_from(list, item);
    memmove(&list->items[at], &list->items[at + 1], (--list->count - at) * sizeof item);
}

#endif
