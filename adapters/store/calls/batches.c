/* Batches as a hook or a reader sees them. */
#include "base/fail.h"
#include "commit/state.h"

#include <inttypes.h>

hf_status hf_store_get_batch_info(const hf_store_batch *batch, hf_store_batch_info *out)
{
    if (!batch || !out)
        return HF_INVALID;
    *out = (hf_store_batch_info){batch->number, batch->list.time.wall_ms, batch->list.count};
    return HF_OK;
}

/* NULL if it has been removed, even if another now has its name. */
static hf_sale *sale_with(hf_store *store, const sale_label *label)
{
    store_lock(store);
    const stored_sale *named = hfi_store_registry_named(&store->sales, label->name);
    hf_sale *sale = named && named->label.number == label->number ? named->sale : NULL;
    store_unlock(store);
    return sale;
}

hf_status hf_store_next_entry(hf_store_batch *batch, hf_feed_entry *entry, const char **sale_name)
{
    if (!batch || !entry)
        return HF_INVALID;
    const sale_label *label;
    TRY(hfi_store_list_next(&batch->list, entry, &label));
    entry->sale = sale_with(batch->store, label);
    if (entry->next_part.id)
        entry->next_part.sale = sale_with(batch->store, batch->list.of_next_part);
    if (sale_name)
        *sale_name = label->name;
    return HF_OK;
}

static hf_status copy_batch(void *context, uint64_t number, scanner blob, hf_error *error)
{
    const size_t size = scanner_left(&blob);
    hf_store_batch *batch = calloc(1, sizeof *batch + size);
    if (!batch)
        return FAIL_NO_MEMORY(error);
    memcpy(batch->bytes, blob.at, size);
    batch->number = number;
    hfi_store_list_open(&batch->list, (scanner){.at = batch->bytes, .end = batch->bytes + size});
    *(hf_store_batch **)context = batch;
    return HF_OK;
}

/* Leaves *batch NULL if there is no such row. */
static hf_status read_row(hf_store *store, uint64_t number, hf_store_batch **batch, hf_error *error)
{
    database *db = &store->reader;
    (void)pthread_mutex_lock(&store->reader_mutex);
    hf_status status = db->handle ? HF_OK : hfi_store_db_open(db, store->file.path, error);
    if (status == HF_OK)
        status = hfi_store_db_read(db, BATCHES_TABLE, (row_range){number, number + 1}, copy_batch,
                                   batch, error);
    else
        hfi_store_db_close(db);
    (void)pthread_mutex_unlock(&store->reader_mutex);
    return status;
}

hf_status hf_store_read_batch(hf_store *store, uint64_t number, hf_store_batch **batch,
                              hf_error *error)
{
    if (!store || !batch || !number)
        return FAIL(error, HF_INVALID, "the store or the place for the batch is NULL, or it is 0");
    hf_store_stats stats;
    TRY(hf_store_get_stats(store, &stats));
    if (number > stats.last_batch)
        return FAIL(error, HF_NOT_FOUND, "the last batch is %" PRIu64, stats.last_batch);
    hf_store_batch *found = NULL;
    const hf_status status =
        number < stats.first_batch ? HF_OK : read_row(store, number, &found, error);
    if (status != HF_OK) {
        hf_store_free_batch(found);
        return status;
    }
    if (!found)
        return FAIL(error, HF_GONE, "batch %" PRIu64 " is no longer kept", number);
    found->store = store;
    *batch = found;
    return HF_OK;
}

void hf_store_free_batch(hf_store_batch *batch)
{
    if (batch)
        hfi_store_list_close(&batch->list);
    free(batch);
}

hf_status hf_store_acknowledge(hf_store *store, uint64_t number)
{
    if (!store)
        return HF_INVALID;
    store_lock(store);
    const bool exists = number <= store->head.last_batch;
    if (exists && number > store->acknowledged)
        store->acknowledged = number;
    store_unlock(store);
    return exists ? HF_OK : HF_INVALID;
}
