/* Growing arrays, and a dictionary that numbers distinct keys from 0 as they come. */
#ifndef HOLDFAST_FORMATS_DICTIONARY_H
#define HOLDFAST_FORMATS_DICTIONARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, an array is empty. Its owner frees `items`. */
typedef struct array {
    void *items;
    size_t count, room;
} array;

/* Appends `count` zeroed items and returns the first; NULL if memory ran out. */
void *hfi_append(array *list, size_t count, size_t item_size);

/* Zeroed, a dictionary is empty. */
typedef struct dictionary {
    array keys;   /* char: each key, then a NUL */
    array starts; /* uint32_t: where each begins */
    struct dictionary_slot *slots;
    size_t slot_count;
    uint64_t secret[2];
} dictionary;

typedef enum entry {
    ENTRY_FAILED, /* memory ran out */
    ENTRY_NEW,
    ENTRY_KNOWN,
} entry;

entry hfi_enter(dictionary *known, const void *key, size_t size, uint32_t *number);
entry hfi_enter_pair(dictionary *known, uint32_t first, uint32_t second, uint32_t *number);
void hfi_dictionary_free(dictionary *known);

/* Terminated; it lasts until the next entry. */
static inline const char *dictionary_key(const dictionary *known, uint32_t number)
{
    return (const char *)known->keys.items + ((const uint32_t *)known->starts.items)[number];
}

#endif
