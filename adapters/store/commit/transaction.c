#include "commit/transaction.h"

#include "base/fail.h"

enum {
    HEARTBEAT_MS = 1000
};

static hf_status write_and_commit(transaction *t, transaction_body *body, void *context,
                                  hf_error *error)
{
    TRY(hfi_store_db_begin(t->db, error));
    TRY(body(t, context, error));
    if (t->writes_head) {
        t->head.revision++;
        t->head.time = store_now(t->store);
        TRY(hfi_store_db_put_head(t->db, &t->head, error));
    }
    return hfi_store_db_commit(t->db, error);
}

hf_status hfi_store_run_transaction(hf_store *store, transaction_body *body, void *context,
                                    hf_error *error)
{
    writer *w = &store->writer;
    transaction t = {store, &w->db, store->head, w->batch_bytes, .writes_head = true};
    hf_error cause;
    cause.message[0] = '\0';
    const hf_status status = write_and_commit(&t, body, context, &cause);
    if (status == HF_OK) {
        hfi_store_file_note_progress(&store->file, &t.head);
        w->batch_bytes = t.batch_bytes;
    } else {
        hfi_store_db_roll_back(&w->db);
    }
    store_lock(store);
    if (status == HF_OK) {
        store->head = t.head;
        store->stats.commits++;
    } else {
        store->stats.failed_commits++;
    }
    store_unlock(store);
    if (store->options.on_end)
        store->options.on_end(store->options.context, status, &cause);
    return status == HF_OK ? HF_OK : FAIL(error, status, "%s", cause.message);
}

/* ---- hooks ---- */

/* On a full disk SQLite may roll back by itself. If the hook went on regardless, what the store
 * wrote next would commit without what it wrote before. */
static hf_status after_hook(const transaction *t, hf_status answer, const hf_error *cause,
                            hf_error *error)
{
    if (answer != HF_OK)
        return FAIL(error, answer, "the host's hook failed: %s",
                    cause->message[0] ? cause->message : hf_status_name(answer));
    if (sqlite3_get_autocommit(t->db->handle))
        return FAIL(error, HF_IO, "the transaction ended inside the host's hook");
    return HF_OK;
}

hf_status hfi_store_run_host_work(transaction *t, void *context, hf_error *error)
{
    const host_work *work = context;
    hf_error cause = {{0}};
    if (!work->hook)
        return HF_OK;
    return after_hook(t, work->hook(work->context, t->db->handle, &cause), &cause, error);
}

static hf_status run_batch_hook(const transaction *t, scanner bytes, hf_error *error)
{
    const hf_store_options *options = &t->store->options;
    if (!options->on_batch)
        return HF_OK;
    hf_store_batch batch = {.store = t->store, .number = t->head.last_batch};
    hf_error cause = {{0}};
    hfi_store_list_open(&batch.list, bytes);
    const hf_status answer = options->on_batch(options->context, t->db->handle, &batch, &cause);
    hfi_store_list_close(&batch.list);
    return after_hook(t, answer, &cause, error);
}

/* ---- batches ---- */

static bool drop_batch_if_unwanted(void *context, uint64_t number, uint64_t size)
{
    transaction *t = context;
    if (number > t->head.acknowledged && t->batch_bytes - size < t->store->options.keep_bytes)
        return false;
    t->batch_bytes -= size;
    t->head.first_batch = number + 1;
    return true;
}

hf_status hfi_store_trim_batches(transaction *t, hf_error *error)
{
    const row_range covered = {t->head.first_batch, t->head.checkpoint_batch + 1};
    TRY(hfi_store_db_measure(t->db, BATCHES_TABLE, covered, drop_batch_if_unwanted, t, error));
    return hfi_store_db_delete(t->db, BATCHES_TABLE, (row_range){0, t->head.first_batch}, error);
}

static uint64_t acknowledged_now(hf_store *store)
{
    store_lock(store);
    const uint64_t acknowledged = store->acknowledged;
    store_unlock(store);
    return acknowledged;
}

static hf_status write_acknowledgement(transaction *t, void *context, hf_error *error)
{
    (void)context;
    const uint64_t acknowledged = acknowledged_now(t->store);
    if (acknowledged == t->head.acknowledged)
        return HF_OK;
    t->head.acknowledged = acknowledged;
    t->writes_head = true;
    return hfi_store_trim_batches(t, error);
}

/* Encodes the unwritten batch, which the group still has. `debt` receives what it will add. */
static hf_status encode_batch(hf_store *store, uint64_t *debt, hf_error *error)
{
    writer *w = &store->writer;
    if (!hfi_store_list_start(&w->list, w->read_at))
        return FAIL_NO_MEMORY(error);
    stored_sale *stored = NULL;
    hf_feed_entry entry;
    for (size_t i = 0; i < w->unwritten.count; i++) {
        const hf_status status = hf_group_entry(store->group, i, &entry);
        if (status != HF_OK)
            return FAIL(error, status, "the store cannot read its feed: %s",
                        hf_status_name(status));
        if (!stored || stored->sale != entry.sale)
            stored = hfi_store_registry_of(&store->sales, entry.sale);
        if (!stored)
            continue; /* of a sale that has been removed */
        const size_t before = w->list.bytes.count;
        if (!writer_add_entry(store, stored, &entry))
            return FAIL_NO_MEMORY(error);
        *debt += extra_debt(&entry, w->list.bytes.count - before);
    }
    *debt += w->list.bytes.count;
    return HF_OK;
}

static hf_status write_batch(transaction *t, void *context, hf_error *error)
{
    writer *w = &t->store->writer;
    const scanner bytes = hfi_store_list_finish(&w->list);
    t->writes_head = false;
    TRY(write_acknowledgement(t, context, error));
    t->head.last_batch = w->unwritten.number;
    t->head.time = w->read_at;
    t->batch_bytes += scanner_left(&bytes);
    TRY(hfi_store_db_put(t->db, BATCHES_TABLE, w->unwritten.number, bytes, error));
    return run_batch_hook(t, bytes, error);
}

static hf_status commit_unwritten(hf_store *store, hf_error *error)
{
    writer *w = &store->writer;
    uint64_t debt = 0;
    TRY(encode_batch(store, &debt, error));
    TRY(hfi_store_run_transaction(store, write_batch, NULL, error));
    w->debt += debt;
    w->unwritten.count = 0;
    return HF_OK;
}

/* While carts are live, time that passes is a change too. On the system's clock the next open
 * counts it as downtime, so the heartbeat matters only if the wall clock is then set back. */
static bool time_needs_writing(const hf_store *store)
{
    const writer *w = &store->writer;
    const uint64_t written_ms = store->head.time.store_ms;
    return ms_between(written_ms, w->carts_until_ms) &&
           ms_between(written_ms, w->read_at.store_ms) >=
               (store->head.on_system_clock ? HEARTBEAT_MS : 1);
}

/* A read drops the batch before it, so that one must have been committed. */
static hf_status read_feed(hf_store *store, hf_error *error)
{
    writer *w = &store->writer;
    hf_batch batch;
    const hf_status status = hf_group_read(store->group, &batch);
    if (status != HF_OK && status != HF_NOT_FOUND)
        return FAIL(error, status, "the store cannot read its feed: %s", hf_status_name(status));
    w->unwritten = batch;
    w->read_at = (stamp){batch.now_ms + store->clock_to_store_ms, system_ms(CLOCK_REALTIME)};
    return HF_OK;
}

static hf_status flush(hf_store *store, hf_error *error)
{
    if (store->writer.unwritten.count)
        TRY(commit_unwritten(store, error));
    TRY(read_feed(store, error));
    if (store->writer.unwritten.count)
        return commit_unwritten(store, error);
    if (time_needs_writing(store) || acknowledged_now(store) != store->head.acknowledged)
        return hfi_store_run_transaction(store, write_acknowledgement, NULL, error);
    return HF_OK;
}

static hf_status as_commit_failure(hf_status status)
{
    return status == HF_OK || status == HF_NO_MEMORY ? status : HF_IO;
}

hf_status hfi_store_flush(hf_store *store, hf_error *error)
{
    return as_commit_failure(flush(store, error));
}

typedef struct work_and_batch {
    host_work work;
    uint64_t debt;
} work_and_batch;

static hf_status write_work_and_batch(transaction *t, void *context, hf_error *error)
{
    work_and_batch *both = context;
    const int changes_before = sqlite3_total_changes(t->db->handle);
    TRY(hfi_store_run_host_work(t, &both->work, error));
    TRY(read_feed(t->store, error));
    if (t->store->writer.unwritten.count) {
        TRY(encode_batch(t->store, &both->debt, error));
        return as_commit_failure(write_batch(t, NULL, error));
    }
    /* With no batch, it takes a new head to show that the host's rows have been lost. */
    t->writes_head =
        sqlite3_total_changes(t->db->handle) != changes_before || time_needs_writing(t->store);
    return write_acknowledgement(t, NULL, error);
}

hf_status hfi_store_flush_with(hf_store *store, host_work work, hf_error *error)
{
    writer *w = &store->writer;
    if (w->unwritten.count)
        TRY(as_commit_failure(commit_unwritten(store, error)));
    work_and_batch both = {.work = work};
    TRY(hfi_store_run_transaction(store, write_work_and_batch, &both, error));
    w->debt += both.debt;
    w->unwritten.count = 0;
    /* This has done the work of a round, so the thread's next one can wait. */
    store_lock(store);
    if (store->rounds.durable == store->rounds.ended)
        store->rounds.started_at_ms = system_ms(CLOCK_MONOTONIC);
    store_unlock(store);
    return HF_OK;
}
