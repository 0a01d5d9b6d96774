/* The keys of a pretix plan that the reader does not use. Some plans keep aisles or wheelchair
 * places in keys of their own, so the user hears of each. */
#ifndef HOLDFAST_FORMATS_PRETIX_IGNORED_KEYS_H
#define HOLDFAST_FORMATS_PRETIX_IGNORED_KEYS_H

#include "text/dictionary.h"
#include "text/report.h"

#include <jansson.h>

enum {
    MAX_KEYS_NAMED = 100
};

/* Zeroed, it is empty. */
typedef struct ignored_keys {
    dictionary names; /* each a key and the kind of object that has it, worded for the note */
    struct {
        uint32_t uses, first_line;
    } counts[MAX_KEYS_NAMED];
    uint32_t other_uses; /* of the keys that came after the first MAX_KEYS_NAMED */
} ignored_keys;

/* Counts one use of a key. `owner` is the kind of object that has it, such as "a seat". These two
 * are false if memory ran out. */
bool hfi_ignore_key(ignored_keys *ignored, reading *job, const char *owner, const char *key,
                    uint32_t line);

/* Counts each key of `object` that is not in `known`, a list that ends with NULL. */
bool hfi_ignore_other_keys(ignored_keys *ignored, reading *job, const char *owner, json_t *object,
                           const char *const *known, uint32_t line);

void hfi_note_ignored_keys(const ignored_keys *ignored, const reading *job);

#endif
