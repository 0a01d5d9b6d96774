/* An array that grows. Zero it to start. Its user knows the size of an item. */
#ifndef STORE_BASE_VECTOR_H
#define STORE_BASE_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct vector {
    void *items;
    size_t count, room;
} vector;

/* Makes room for `more` items past the count. False if memory runs out. */
static inline bool vector_reserve(vector *v, size_t more, size_t item_size)
{
    if (v->items && v->room - v->count >= more)
        return true;
    const size_t room = v->count + (more > v->count ? more : v->count) + 1;
    void *items = realloc(v->items, room * item_size);
    if (!items)
        return false;
    v->items = items;
    v->room = room;
    return true;
}

/* A new last item, not yet set, or NULL if memory runs out. */
static inline void *vector_push(vector *v, size_t item_size)
{
    return vector_reserve(v, 1, item_size) ? (char *)v->items + v->count++ * item_size : NULL;
}

static inline void vector_free(vector *v)
{
    free(v->items);
    *v = (vector){0};
}

#endif
