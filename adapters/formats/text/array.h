/* Arrays that grow as items are appended. */
#ifndef HOLDFAST_FORMATS_ARRAY_H
#define HOLDFAST_FORMATS_ARRAY_H

#include <stddef.h>

/* A zeroed array is empty. Its owner frees `items`. */
typedef struct array {
    void *items;
    size_t count, capacity;
} array;

/* Appends `count` zeroed items and returns the first; NULL if memory ran out. */
void *hfi_append(array *list, size_t count, size_t item_size);

#endif
