/* The host's own transactions, backups and statistics. */
#include "base/fail.h"
#include "commit/transaction.h"
#include "commit/turns.h"

static hf_status flush_and_write_head(hf_store *store, hf_error *error)
{
    TRY(hfi_store_take_turn(store, error));
    hf_status status = hfi_store_flush(store, error);
    if (status == HF_OK)
        status = hfi_store_run_transaction(store, hfi_store_run_host_work, &(host_work){0}, error);
    hfi_store_pass_turn(store);
    return status;
}

hf_status hf_store_transact(hf_store *store, hf_store_hook *work, void *context, hf_error *error)
{
    if (!store || !work)
        return FAIL(error, HF_INVALID, "the store or the work is NULL");
    TRY(hfi_store_take_turn(store, error));
    const hf_status status = hfi_store_flush_with(store, (host_work){work, context}, error);
    hfi_store_pass_turn(store);
    return status;
}

/* Checks the copy's rows, so that damage shows now and not on the day it is needed. Then gives it
 * an identity of its own, so that the original's progress says nothing about it. */
static hf_status finish_copy(database *copy, const char *path, hf_error *error)
{
    TRY(hfi_store_db_open_new(copy, path, error));
    for (table t = 0; t < TABLE_COUNT; t++)
        TRY(hfi_store_db_read(copy, t, ALL_ROWS, NULL, NULL, error));
    head h;
    TRY(hfi_store_db_read_head(copy, &h, error));
    sqlite3_randomness(sizeof h.identity, &h.identity);
    return hfi_store_db_put_head(copy, &h, error);
}

static hf_status write_backup(const hf_store *store, const locked_file *target, hf_error *error)
{
    TRY(hfi_store_file_start_new(target, error));
    database db;
    hf_status status = hfi_store_db_open(&db, store->file.path, error);
    if (status == HF_OK)
        status = hfi_store_db_copy(&db, target->new_path, error);
    hfi_store_db_close(&db);
    if (status == HF_OK)
        status = finish_copy(&db, target->new_path, error);
    hfi_store_db_close(&db);
    return status == HF_OK ? hfi_store_file_publish_new(target, error) : status;
}

hf_status hf_store_backup(hf_store *store, const char *path, hf_error *error)
{
    if (!store || !path || !path[0])
        return FAIL(error, HF_INVALID, "a backup needs a store and a path");
    locked_file target;
    TRY(hfi_store_file_lock(&target, path, error));
    hf_status status = hfi_store_file_check_size(&target, error) == HF_IO ? HF_IO : HF_OK;
    /* Unlike a sync this writes the head, so that the copy knows which batches it must have. */
    if (status == HF_OK)
        status = flush_and_write_head(store, error);
    if (status == HF_OK)
        status = write_backup(store, &target, error);
    hfi_store_file_unlock(&target, status == HF_OK);
    return status;
}

hf_status hf_store_get_stats(hf_store *store, hf_store_stats *out)
{
    if (!store || !out)
        return HF_INVALID;
    store_lock(store);
    const head *h = &store->head;
    *out = store->stats;
    out->first_batch =
        h->first_batch > store->acknowledged ? h->first_batch : store->acknowledged + 1;
    out->last_batch = h->last_batch;
    out->failing = store->rounds.durable < store->rounds.ended;
    store_unlock(store);
    return HF_OK;
}
