/* Growing arrays, and a dictionary that numbers distinct keys from 0 as they come. */
#ifndef HOLDFAST_FORMATS_DICTIONARY_H
#define HOLDFAST_FORMATS_DICTIONARY_H

#include "text/array.h"

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, a dictionary is empty. */
typedef struct dictionary {
    array keys;   /* char: each key, then a NUL */
    array starts; /* uint32_t: where each begins */
    struct dictionary_slot *slots;
    size_t slot_count;
    uint64_t secret[2];
} dictionary;

typedef enum intern_result {
    INTERN_FAILED, /* memory ran out */
    INTERN_NEW,
    INTERN_KNOWN,
} intern_result;

intern_result hfi_intern(dictionary *known, const void *key, size_t size, uint32_t *number);
intern_result hfi_intern_pair(dictionary *known, uint32_t first, uint32_t second, uint32_t *number);
void hfi_dictionary_free(dictionary *known);

static inline size_t dictionary_size(const dictionary *known)
{
    return known->starts.count;
}

/* Terminated; it lasts until the next entry. */
static inline const char *dictionary_key(const dictionary *known, uint32_t number)
{
    return (const char *)known->keys.items + ((const uint32_t *)known->starts.items)[number];
}

#endif
