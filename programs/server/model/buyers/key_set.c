#include "model/buyers/key_set.h"

#include "base/support.h"

#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct buyer_key));
}

void key_set_add(struct key_set *set, uint64_t buyer, uint64_t key)
{
    if (set->count == set->capacity) {
        set->capacity = 2 * set->capacity + 64;
        set->pairs = must(realloc(set->pairs, set->capacity * sizeof *set->pairs));
    }
    set->pairs[set->count++] = (struct buyer_key){buyer, key};
}

void key_set_seal(struct key_set *set)
{
    if (set->count > 0)
        qsort(set->pairs, set->count, sizeof *set->pairs, compare);
}

bool key_set_has(const struct key_set *set, uint64_t buyer, uint64_t key)
{
    const struct buyer_key wanted = {buyer, key};
    return set->count > 0 && bsearch(&wanted, set->pairs, set->count, sizeof wanted, compare);
}

void key_set_destroy(struct key_set *set)
{
    free(set->pairs);
}
