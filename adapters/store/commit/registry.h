/* The store's sales, to be found by name or by address. */
#ifndef STORE_COMMIT_REGISTRY_H
#define STORE_COMMIT_REGISTRY_H

#include "format/entries.h"

typedef struct stored_sale {
    sale_label label;
    hf_sale *sale;
    mention mention;
    char name[];
} stored_sale;

/* Two sorted arrays of stored_sale pointers. */
typedef struct registry {
    vector by_name, by_address;
} registry;

static inline size_t registry_count(const registry *r)
{
    return r->by_name.count;
}

/* In the order of names. */
static inline stored_sale *registry_at(const registry *r, size_t index)
{
    return ((stored_sale **)r->by_name.items)[index];
}

/* Takes over `sale`, unless memory runs out and the answer is NULL. */
stored_sale *hfi_store_sale_new(uint64_t number, const char *name, hf_sale *sale);

/* Destroys its sale too. NULL is ignored. */
void hfi_store_sale_free(stored_sale *stored);

/* Makes room for one more, so that adding cannot fail. False if memory runs out. */
bool hfi_store_registry_reserve(registry *r);
void hfi_store_registry_add(registry *r, stored_sale *stored);
void hfi_store_registry_remove(registry *r, const stored_sale *stored);

/* Frees the sales too. */
void hfi_store_registry_free(registry *r);

/* NULL if there is none. */
stored_sale *hfi_store_registry_named(const registry *r, const char *name);
stored_sale *hfi_store_registry_after(const registry *r, const char *name);
stored_sale *hfi_store_registry_of(const registry *r, const hf_sale *sale);

#endif
