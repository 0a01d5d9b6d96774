/* Adding, finding, listing and removing sales. */
#include "base/fail.h"
#include "commit/checkpoint.h"
#include "commit/turns.h"
#include "recovery/empty_copy.h"

#include <holdfast/image.h>

/* One commit's change to the list of sales. */
typedef struct sale_change {
    stored_sale *added, *removed; /* either may be NULL */
    vector row;                   /* the added sale's */
    bool adopted;                 /* it may have holds, and may replace another */
} sale_change;

static hf_status check_name(const hf_store *store, const char *name, hf_error *error)
{
    if (!store || !name)
        return FAIL(error, HF_INVALID, "the store or the name is NULL");
    if (!name[0] || strnlen(name, HF_STORE_MAX_NAME + 1) > HF_STORE_MAX_NAME)
        return FAIL(error, HF_INVALID, "a sale's name has 1 to %u bytes", HF_STORE_MAX_NAME);
    return HF_OK;
}

static hf_status encode_row(const char *name, hf_sale *empty, vector *row, hf_error *error)
{
    hf_image image = {0};
    TRY(hf_sale_save(empty, &image, error));
    const size_t size = strlen(name) + 1 + image.size;
    const bool have_memory = vector_reserve(row, size, 1);
    if (have_memory) {
        memcpy(put_string(row->items, name), image.bytes, image.size);
        row->count = size;
    }
    hf_image_free(&image);
    return have_memory ? HF_OK : FAIL_NO_MEMORY(error);
}

static hf_status write_change(transaction *t, void *context, hf_error *error)
{
    const sale_change *change = context;
    if (change->removed) {
        const uint64_t number = change->removed->label.number;
        TRY(hfi_store_db_delete(t->db, SALES_TABLE, (row_range){number, number + 1}, error));
        t->head.sale_count--;
    }
    if (!change->added)
        return HF_OK;
    const uint8_t *row = change->row.items;
    change->added->label.number = t->head.next_sale++;
    t->head.sale_count++;
    TRY(hfi_store_db_put(t->db, SALES_TABLE, change->added->label.number,
                         (scanner){.at = row, .end = row + change->row.count}, error));
    return change->adopted ? hfi_store_checkpoint_add_sale(t, change->added, error) : HF_OK;
}

/* As the leader. The flush gives the hook the last changes of a sale that is going, and lets the
 * walk of the group's state meet one that has just joined. */
static hf_status commit_change(hf_store *store, sale_change *change, hf_error *error)
{
    TRY(hfi_store_flush(store, error));
    /* A checkpoint that is under way lacks the adopted state, and is using the same rows. */
    if (change->adopted)
        hfi_store_checkpoint_abandon(store);
    TRY(hfi_store_run_transaction(store, write_change, change, error));
    store_lock(store);
    if (change->removed)
        hfi_store_registry_remove(&store->sales, change->removed);
    if (change->added)
        hfi_store_registry_add(&store->sales, change->added);
    store_unlock(store);
    if (change->removed)
        hfi_store_checkpoint_soon(store);
    hfi_store_sale_free(change->removed);
    return HF_OK;
}

/* The old sale's held bundles are released with it. A successor that was loaded from its image has
 * their parts as ordinary holds, which must not be sold without the rest. */
static void release_copied_parts(hf_sale *old, hf_sale *successor)
{
    hf_hold_id id;
    uint32_t count;
    for (uint64_t cursor = 0; hf_sale_next_hold(old, &cursor, &id) == HF_OK;)
        if (hf_sale_get_bundle(old, id, NULL, 0, &count) == HF_OK)
            (void)hf_sale_release(successor, id, HF_ANY_REVISION);
}

static hf_status add_as_leader(hf_store *store, sale_change *change, hf_error *error)
{
    const char *name = change->added->name;
    change->removed = hfi_store_registry_named(&store->sales, name);
    if (change->removed && !change->adopted)
        return FAIL(error, HF_TAKEN, "the store already has a sale named '%s'", name);
    store_lock(store);
    const bool have_memory = hfi_store_registry_reserve(&store->sales);
    store_unlock(store);
    if (!have_memory)
        return FAIL_NO_MEMORY(error);
    TRY(hf_group_add(store->group, change->added->sale, error));
    if (change->removed)
        release_copied_parts(change->removed->sale, change->added->sale);
    return commit_change(store, change, error);
}

/* `empty` is `sale` itself, or an empty copy of one that is adopted. The caller destroys `sale`
 * after a failure. */
static hf_status add_sale(hf_store *store, const char *name, hf_sale *sale, hf_sale *empty,
                          hf_error *error)
{
    sale_change change = {.added = hfi_store_sale_new(0, name, sale), .adopted = sale != empty};
    hf_status status =
        change.added ? encode_row(name, empty, &change.row, error) : FAIL_NO_MEMORY(error);
    if (status == HF_OK && (status = hfi_store_take_turn(store, error)) == HF_OK) {
        status = add_as_leader(store, &change, error);
        hfi_store_pass_turn(store);
    }
    if (status != HF_OK)
        free(change.added);
    vector_free(&change.row);
    return status;
}

hf_status hf_store_create_sale(hf_store *store, const char *name, const hf_sale_options *options,
                               hf_sale **sale, hf_error *error)
{
    TRY(check_name(store, name, error));
    if (!options || !sale)
        return FAIL(error, HF_INVALID, "the options or the place for the sale is NULL");
    if (options->clock.now_ms || options->allocator.allocate || options->allocator.release ||
        options->group)
        return FAIL(error, HF_INVALID,
                    "a store's sale uses the store's clock, allocator and group: leave them zero");
    hf_sale_options in_store = *options;
    in_store.clock = store->options.clock;
    in_store.allocator = store->options.allocator;
    hf_sale *made;
    TRY(hf_sale_create(&in_store, &made, error));
    const hf_status status = add_sale(store, name, made, made, error);
    if (status == HF_OK)
        *sale = made;
    else
        hf_sale_destroy(made);
    return status;
}

static bool owns(hf_store *store, const hf_sale *sale)
{
    store_lock(store);
    const bool found = hfi_store_registry_of(&store->sales, sale);
    store_unlock(store);
    return found;
}

hf_status hf_store_adopt_sale(hf_store *store, const char *name, hf_sale *sale, hf_error *error)
{
    if (!sale || (store && owns(store, sale)))
        return FAIL(error, HF_INVALID, "the sale is NULL, or the store has it already");
    hf_sale *empty = NULL;
    hf_status status = check_name(store, name, error);
    if (status == HF_OK)
        status = hfi_store_empty_copy(&store->options, sale, 0, &empty, error);
    if (status == HF_OK)
        status = add_sale(store, name, sale, empty, error);
    hf_sale_destroy(empty);
    if (status != HF_OK)
        hf_sale_destroy(sale);
    return status;
}

hf_status hf_store_remove_sale(hf_store *store, const char *name, hf_error *error)
{
    TRY(check_name(store, name, error));
    TRY(hfi_store_take_turn(store, error));
    sale_change change = {.removed = hfi_store_registry_named(&store->sales, name)};
    const hf_status status =
        change.removed ? commit_change(store, &change, error)
                       : FAIL(error, HF_NOT_FOUND, "the store has no sale named '%s'", name);
    hfi_store_pass_turn(store);
    return status;
}

hf_status hf_store_find_sale(hf_store *store, const char *name, hf_sale **sale)
{
    if (!store || !name || !sale)
        return HF_INVALID;
    store_lock(store);
    const stored_sale *found = hfi_store_registry_named(&store->sales, name);
    if (found)
        *sale = found->sale;
    store_unlock(store);
    return found ? HF_OK : HF_NOT_FOUND;
}

hf_status hf_store_next_sale(hf_store *store, hf_store_listing *listing)
{
    if (!store || !listing || !memchr(listing->name, 0, sizeof listing->name))
        return HF_INVALID;
    store_lock(store);
    const stored_sale *next = hfi_store_registry_after(&store->sales, listing->name);
    if (next) {
        memcpy(listing->name, next->name, strlen(next->name) + 1);
        listing->sale = next->sale;
    }
    store_unlock(store);
    return next ? HF_OK : HF_NOT_FOUND;
}
