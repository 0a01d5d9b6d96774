#include "commit/checkpoint.h"

#include "base/fail.h"

enum {
    PART_BYTES = 256 * 1024,
    RETRY_MS = 1000,
};

/* How large the debt may grow before a checkpoint is due. */
static uint64_t debt_allowed(const hf_store *store)
{
    const uint64_t least = store->options.checkpoint_bytes, last = store->writer.checkpoint_size;
    return last > least ? last : least;
}

bool hfi_store_checkpoint_is_due(const hf_store *store)
{
    const writer *w = &store->writer;
    if (w->unwritten.count)
        return false;
    return w->snapshot.taken || (w->debt >= debt_allowed(store) &&
                                 system_ms(CLOCK_MONOTONIC) >= w->retry_checkpoint_at_ms);
}

void hfi_store_checkpoint_soon(hf_store *store)
{
    store->writer.debt += store->writer.checkpoint_size;
}

static void snapshot_free(snapshot *s)
{
    for (size_t i = 0; i < s->parts.count; i++)
        vector_free((vector *)s->parts.items + i);
    vector_free(&s->parts);
    *s = (snapshot){0};
}

void hfi_store_checkpoint_abandon(hf_store *store)
{
    snapshot_free(&store->writer.snapshot);
}

/* Moves the writer's list into the snapshot, and starts the next. False if memory runs out. */
static bool end_part(writer *w, snapshot *s)
{
    const scanner list = hfi_store_list_finish(&w->list);
    const size_t size = scanner_left(&list);
    vector *part = vector_push(&s->parts, sizeof *part);
    if (!part)
        return false;
    *part = (vector){0};
    if (!vector_reserve(part, size, 1))
        return false;
    memcpy(part->items, list.at, size);
    part->count = size;
    s->bytes += size;
    return hfi_store_list_start(&w->list, w->read_at);
}

/* Copies the state as of the last read: of one sale, or with NULL of all. */
static hf_status snapshot_take(hf_store *store, stored_sale *only, snapshot *s, hf_error *error)
{
    writer *w = &store->writer;
    *s = (snapshot){.taken = true,
                    .batch = store->head.last_batch,
                    .debt_when_taken = w->debt,
                    .debt_at_last_step = w->debt};
    if (!hfi_store_list_start(&w->list, w->read_at))
        return FAIL_NO_MEMORY(error);
    stored_sale *stored = only;
    hf_feed_entry entry;
    hf_status status;
    for (uint64_t cursor = 0;
         (status = hf_group_next_in_state(store->group, &cursor, &entry)) == HF_OK;) {
        if (!only && (!stored || stored->sale != entry.sale))
            stored = hfi_store_registry_of(&store->sales, entry.sale);
        if (!stored || stored->sale != entry.sale)
            continue;
        if (!writer_add_entry(store, stored, &entry) ||
            (w->list.bytes.count >= PART_BYTES && !end_part(w, s)))
            return FAIL_NO_MEMORY(error);
    }
    if (status != HF_NOT_FOUND)
        return FAIL(error, status, "the store cannot walk its sales: %s", hf_status_name(status));
    return end_part(w, s) ? HF_OK : FAIL_NO_MEMORY(error);
}

/* Writes further parts behind the checkpoint that is in place, until `budget` bytes are passed.
 * Before the first, it deletes what an unfinished checkpoint left there. */
static hf_status write_parts(transaction *t, snapshot *s, uint64_t budget, hf_error *error)
{
    const uint64_t first = t->head.end_part;
    if (!s->written)
        TRY(hfi_store_db_delete(t->db, PARTS_TABLE, (row_range){first, END_OF_ROWS}, error));
    for (uint64_t bytes = 0; s->written < s->parts.count && bytes <= budget; s->written++) {
        const vector *part = (const vector *)s->parts.items + s->written;
        const scanner blob = {.at = part->items, .end = (uint8_t *)part->items + part->count};
        TRY(hfi_store_db_put(t->db, PARTS_TABLE, first + s->written, blob, error));
        bytes += part->count;
    }
    return HF_OK;
}

/* A step writes twice what the batches have since the last one, so that it always catches up. */
static hf_status write_step(transaction *t, void *context, hf_error *error)
{
    snapshot *s = context;
    const uint64_t debt = t->store->writer.debt;
    TRY(write_parts(t, s, 2 * (debt - s->debt_at_last_step), error));
    s->debt_at_last_step = debt;
    if (s->written < s->parts.count)
        return HF_OK;

    t->head.checkpoint_batch = s->batch;
    t->head.first_part = t->head.end_part;
    t->head.end_part += s->parts.count;
    TRY(hfi_store_db_delete(t->db, PARTS_TABLE, (row_range){0, t->head.first_part}, error));
    TRY(hfi_store_trim_batches(t, error));
    /* The batches before the next checkpoint, and that one, will need about this much again. */
    return hfi_store_db_shrink(t->db, 2 * (s->bytes + t->store->options.checkpoint_bytes), error);
}

static hf_status step(hf_store *store)
{
    snapshot *s = &store->writer.snapshot;
    if (s->taken)
        return hfi_store_run_transaction(store, write_step, s, NULL);
    /* The walk is sure to meet only the sales that had joined by the last read. */
    TRY(hfi_store_flush(store, NULL));
    return snapshot_take(store, NULL, s, NULL);
}

void hfi_store_checkpoint_step(hf_store *store)
{
    writer *w = &store->writer;
    snapshot *s = &w->snapshot;
    if (!hfi_store_checkpoint_is_due(store))
        return;
    if (step(store) != HF_OK) {
        w->retry_checkpoint_at_ms = system_ms(CLOCK_MONOTONIC) + RETRY_MS;
        snapshot_free(s);
    } else if (s->written == s->parts.count) {
        w->debt -= s->debt_when_taken;
        w->checkpoint_size = s->bytes;
        snapshot_free(s);
        store_lock(store);
        store->stats.checkpoints++;
        store_unlock(store);
    }
}

hf_status hfi_store_checkpoint_add_sale(transaction *t, stored_sale *stored, hf_error *error)
{
    snapshot s;
    hf_status status = snapshot_take(t->store, stored, &s, error);
    if (status == HF_OK)
        status = write_parts(t, &s, UINT64_MAX, error);
    if (status == HF_OK) {
        t->head.end_part += s.parts.count;
        t->store->writer.checkpoint_size += s.bytes;
    }
    snapshot_free(&s);
    return status;
}
