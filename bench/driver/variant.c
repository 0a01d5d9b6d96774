#include "driver/variant.h"

#include <string.h>

static const variant *variants[MAX_VARIANTS];
static size_t variant_count;

static const char *sort_key(const variant *v)
{
    return strcmp(v->name, HOLDFAST_VARIANT) == 0 && !v->only_in ? "" : v->name;
}

void variant_register(const variant *added)
{
    if (variant_count == MAX_VARIANTS) {
        bench_fail("more than %d variants", MAX_VARIANTS);
        return;
    }
    size_t at = variant_count++;
    for (; at > 0 && strcmp(sort_key(variants[at - 1]), sort_key(added)) > 0; at--)
        variants[at] = variants[at - 1];
    variants[at] = added;
}

const variant *variant_at(size_t index)
{
    return index < variant_count ? variants[index] : NULL;
}
