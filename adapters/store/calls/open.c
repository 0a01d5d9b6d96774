/* Opening and closing a store. */
#include "base/fail.h"
#include "commit/checkpoint.h"
#include "commit/turns.h"
#include "recovery/recover.h"

enum {
    DEFAULT_FEED_BYTES = 64 << 20,
    DEFAULT_FLUSH_MS = 20,
    DEFAULT_CHECKPOINT_BYTES = 4 << 20,
};

#define MOST_CHECKPOINT_BYTES (UINT64_C(1) << 48) /* keeps sums of sizes from wrapping */

static hf_store *store_new(const hf_store_options *options)
{
    hf_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    hf_store_options *o = &store->options;
    *o = *options;
    o->path = NULL;
    o->feed_bytes = o->feed_bytes ? o->feed_bytes : DEFAULT_FEED_BYTES;
    o->flush_ms = o->flush_ms ? o->flush_ms : DEFAULT_FLUSH_MS;
    o->checkpoint_bytes = o->checkpoint_bytes ? o->checkpoint_bytes : DEFAULT_CHECKPOINT_BYTES;
    if (o->checkpoint_bytes > MOST_CHECKPOINT_BYTES)
        o->checkpoint_bytes = MOST_CHECKPOINT_BYTES;

    pthread_condattr_t monotonic;
    (void)pthread_condattr_init(&monotonic);
    (void)pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    (void)pthread_cond_init(&store->work, &monotonic);
    (void)pthread_condattr_destroy(&monotonic);
    (void)pthread_cond_init(&store->turns.passed, NULL);
    (void)pthread_mutex_init(&store->mutex, NULL);
    (void)pthread_mutex_init(&store->reader_mutex, NULL);
    return store;
}

/* `closed_cleanly` says that the head has the last batch. */
static void store_free(hf_store *store, bool closed_cleanly)
{
    hf_group_destroy(store->group);
    hfi_store_registry_free(&store->sales);
    hfi_store_checkpoint_abandon(store);
    vector_free(&store->writer.list.bytes);
    hfi_store_db_close(&store->reader);
    hfi_store_db_close(&store->writer.db);
    hfi_store_file_unlock(&store->file, closed_cleanly && !hfi_store_file_has_log(&store->file));
    while (store->watches.count)
        (void)hf_store_unwatch(store, ((watch *)store->watches.items)->read_end);
    vector_free(&store->watches);
    (void)pthread_cond_destroy(&store->work);
    (void)pthread_cond_destroy(&store->turns.passed);
    (void)pthread_mutex_destroy(&store->mutex);
    (void)pthread_mutex_destroy(&store->reader_mutex);
    free(store);
}

static hf_status write_empty_store(database *db, const char *path, hf_error *error)
{
    head empty = {.revision = 1, .next_sale = 1, .first_batch = 1};
    sqlite3_randomness(sizeof empty.identity, &empty.identity);
    TRY(hfi_store_db_open_new(db, path, error));
    TRY(hfi_store_db_make_tables(db, error));
    return hfi_store_db_put_head(db, &empty, error);
}

/* The file gets its name only once it is whole, so any shorter one is damaged. */
static hf_status make_file(const locked_file *file, hf_error *error)
{
    TRY(hfi_store_file_start_new(file, error));
    database db;
    const hf_status status = write_empty_store(&db, file->new_path, error);
    hfi_store_db_close(&db);
    return status == HF_OK ? hfi_store_file_publish_new(file, error) : status;
}

static hf_status open_store(hf_store *store, const char *path, hf_error *error)
{
    database *db = &store->writer.db;
    TRY(hfi_store_file_lock(&store->file, path, error));
    const hf_status found = hfi_store_file_check_size(&store->file, error);
    TRY(found == HF_NOT_FOUND ? make_file(&store->file, error) : found);
    TRY(hfi_store_db_open(db, store->file.path, error));
    TRY(hfi_store_db_check(db, error));
    TRY(hfi_store_recover(store, error));
    store->acknowledged = store->head.acknowledged;
    store->announced_batch = store->head.last_batch;

    /* This commit records the downtime, so that a hold which has lapsed stays so. It also syncs
     * whatever a killed process wrote and did not, before anyone can see that. */
    TRY(hfi_store_db_start_writing(db, error));
    host_work on_open = {store->options.on_open, store->options.context};
    TRY(hfi_store_run_transaction(store, hfi_store_run_host_work, &on_open, error));
    return hfi_store_start_thread(store, error);
}

hf_status hf_store_open(const hf_store_options *options, hf_store **store, hf_error *error)
{
    if (store)
        *store = NULL;
    if (!options || !store)
        return FAIL(error, HF_INVALID, "the options or the place for the store is NULL");
    if (!options->path || !options->path[0])
        return FAIL(error, HF_INVALID, "the store needs a path");
    if (!options->allocator.allocate != !options->allocator.release)
        return FAIL(error, HF_INVALID, "an allocator needs both of its functions");
    if (options->feed_bytes > HF_GROUP_MAX_FEED_BYTES)
        return FAIL(error, HF_INVALID, "feed_bytes is over %zu", HF_GROUP_MAX_FEED_BYTES);
    hf_store *opened = store_new(options);
    if (!opened)
        return FAIL_NO_MEMORY(error);
    const hf_status status = open_store(opened, options->path, error);
    if (status == HF_OK)
        *store = opened;
    else
        store_free(opened, false);
    return status;
}

static hf_status write_last_commits(hf_store *store, hf_error *error)
{
    TRY(hfi_store_flush(store, error));
    /* Otherwise a store that is only ever open for a moment would grow with its history. */
    while (hfi_store_checkpoint_is_due(store))
        hfi_store_checkpoint_step(store);
    return hfi_store_run_transaction(store, hfi_store_run_host_work, &(host_work){0}, error);
}

hf_status hf_store_close(hf_store *store, hf_error *error)
{
    if (!store)
        return HF_OK;
    TRY(hfi_store_stop_thread(store, error));
    TRY(hfi_store_take_turn(store, error));
    const hf_status status = write_last_commits(store, error);
    store_free(store, status == HF_OK);
    return status;
}

hf_group *hf_store_group(hf_store *store)
{
    return store ? store->group : NULL;
}
