#include "commit/registry.h"

typedef bool is_before(const stored_sale *stored, const void *key);

static bool name_is_before(const stored_sale *stored, const void *name)
{
    return strcmp(stored->name, name) < 0;
}

static bool name_is_not_after(const stored_sale *stored, const void *name)
{
    return strcmp(stored->name, name) <= 0;
}

static bool address_is_before(const stored_sale *stored, const void *sale)
{
    return (uintptr_t)stored->sale < (uintptr_t)sale;
}

/* How many of the sorted sales are before the key. */
static size_t place_of(const vector *sorted, is_before *before, const void *key)
{
    stored_sale *const *sales = sorted->items;
    size_t low = 0, high = sorted->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (before(sales[middle], key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static stored_sale *first_from(const vector *sorted, is_before *before, const void *key)
{
    const size_t place = place_of(sorted, before, key);
    return place < sorted->count ? ((stored_sale **)sorted->items)[place] : NULL;
}

static void insert_at(vector *sorted, size_t place, stored_sale *stored)
{
    stored_sale **at = (stored_sale **)sorted->items + place;
    memmove(at + 1, at, (sorted->count++ - place) * sizeof(stored_sale *));
    *at = stored;
}

static void remove_at(vector *sorted, size_t place)
{
    stored_sale **at = (stored_sale **)sorted->items + place;
    memmove(at, at + 1, (--sorted->count - place) * sizeof(stored_sale *));
}

stored_sale *hfi_store_sale_new(uint64_t number, const char *name, hf_sale *sale)
{
    const size_t name_size = strlen(name) + 1;
    stored_sale *stored = calloc(1, sizeof *stored + name_size);
    if (!stored)
        return NULL;
    hf_venue_info venue = {0};
    (void)hf_venue_get_info(hf_sale_venue(sale), &venue);
    memcpy(stored->name, name, name_size);
    stored->label = (sale_label){number, venue.fingerprint, stored->name};
    stored->sale = sale;
    return stored;
}

void hfi_store_sale_free(stored_sale *stored)
{
    if (stored)
        hf_sale_destroy(stored->sale);
    free(stored);
}

bool hfi_store_registry_reserve(registry *r)
{
    return vector_reserve(&r->by_name, 1, sizeof(stored_sale *)) &&
           vector_reserve(&r->by_address, 1, sizeof(stored_sale *));
}

void hfi_store_registry_add(registry *r, stored_sale *stored)
{
    insert_at(&r->by_name, place_of(&r->by_name, name_is_before, stored->name), stored);
    insert_at(&r->by_address, place_of(&r->by_address, address_is_before, stored->sale), stored);
}

void hfi_store_registry_remove(registry *r, const stored_sale *stored)
{
    remove_at(&r->by_name, place_of(&r->by_name, name_is_before, stored->name));
    remove_at(&r->by_address, place_of(&r->by_address, address_is_before, stored->sale));
}

void hfi_store_registry_free(registry *r)
{
    for (size_t i = 0; i < registry_count(r); i++)
        hfi_store_sale_free(registry_at(r, i));
    vector_free(&r->by_name);
    vector_free(&r->by_address);
}

stored_sale *hfi_store_registry_named(const registry *r, const char *name)
{
    stored_sale *found = first_from(&r->by_name, name_is_before, name);
    return found && strcmp(found->name, name) == 0 ? found : NULL;
}

stored_sale *hfi_store_registry_after(const registry *r, const char *name)
{
    return first_from(&r->by_name, name_is_not_after, name);
}

stored_sale *hfi_store_registry_of(const registry *r, const hf_sale *sale)
{
    stored_sale *found = first_from(&r->by_address, address_is_before, sale);
    return found && found->sale == sale ? found : NULL;
}
