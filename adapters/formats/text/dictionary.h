/* A hash table that stores each distinct key once, and numbers the keys from 0 as they come. */
#ifndef HOLDFAST_FORMATS_DICTIONARY_H
#define HOLDFAST_FORMATS_DICTIONARY_H

#include "text/array.h"

#include <stdbool.h>
#include <stdint.h>

/* A zeroed dictionary is empty. */
typedef struct dictionary {
    array keys;   /* char: each key, then a NUL */
    array starts; /* uint32_t: where each key begins in `keys` */
    struct dictionary_slot *slots;
    size_t slot_count;
    uint64_t secret[2];
} dictionary;

typedef enum intern_result {
    INTERN_FAILED, /* memory ran out */
    INTERN_NEW,
    INTERN_KNOWN,
} intern_result;

/* Each sets *number to the key's number, and adds the key first if it is new. */
intern_result hfi_intern(dictionary *known, const void *key, size_t size, uint32_t *number);
intern_result hfi_intern_pair(dictionary *known, uint32_t first, uint32_t second, uint32_t *number);
void hfi_dictionary_free(dictionary *known);

static inline size_t dictionary_size(const dictionary *known)
{
    return known->starts.count;
}

/* The key, followed by a NUL. The pointer is valid until another key is added. */
static inline const char *dictionary_key(const dictionary *known, uint32_t number)
{
    return (const char *)known->keys.items + ((const uint32_t *)known->starts.items)[number];
}

#endif
