/* Bringing the sales back: load each one empty, read the history (the checkpoint, then the batches
 * since), find the entries that still stand, and put those in. */
#include "recovery/recover.h"

#include "base/fail.h"
#include "recovery/bundles.h"
#include "recovery/empty_copy.h"
#include "recovery/net_state.h"

#include <holdfast/image.h>

#include <inttypes.h>

typedef struct recovered_sale {
    stored_sale *stored;
    uint32_t max_expired;
    uint64_t notices; /* pending, or to come from holds that have lapsed */
} recovered_sale;

/* It is put back after the seats' channels, since no seat can be put in one that is closed. */
typedef struct stored_merge {
    const stored_sale *stored;
    uint32_t from, into;
    uint64_t due_ms; /* store time */
} stored_merge;

typedef struct recovery {
    hf_store *store;
    vector sales;   /* of recovered_sale, by number */
    vector history; /* of scanners over lists, which it owns */
    size_t part_count;
    uint64_t next_row;
    net_state net;
    vector merges; /* of stored_merge */
    vector links;  /* of part_link */
    list_reader reader;
    uint64_t now_ms; /* store time, as of the start of the list that is being read */
} recovery;

/* ---- reading the rows ---- */

static hf_status load_sale(void *context, uint64_t number, scanner blob, hf_error *error)
{
    recovery *r = context;
    const hf_store_options *store = &r->store->options;
    const char *name = scan_string(&blob);
    if (!name[0] || strlen(name) > HF_STORE_MAX_NAME)
        return FAIL_DAMAGED(error, "sale %" PRIu64 " has no name", number);
    if (!vector_reserve(&r->sales, 1, sizeof(recovered_sale)))
        return FAIL_NO_MEMORY(error);
    const hf_load_options options = {
        .clock = store->clock, .allocator = store->allocator, .fresh_ids = true};
    hf_sale *sale;
    hf_error cause;
    const hf_status status = hf_sale_load(blob.at, scanner_left(&blob), &options, &sale, &cause);
    if (status != HF_OK)
        return FAIL(error, status == HF_NO_MEMORY ? status : HF_CORRUPT,
                    "cannot load the sale '%.60s': %s", name, cause.message);
    stored_sale *stored = hfi_store_sale_new(number, name, sale);
    if (!stored) {
        hf_sale_destroy(sale);
        return FAIL_NO_MEMORY(error);
    }
    hf_sale_settings settings = {0};
    (void)hf_sale_get_settings(sale, &settings);
    ((recovered_sale *)r->sales.items)[r->sales.count++] =
        (recovered_sale){.stored = stored, .max_expired = settings.max_expired};
    return HF_OK;
}

static hf_status keep_list(recovery *r, scanner blob, hf_error *error)
{
    const size_t size = scanner_left(&blob);
    uint8_t *copy = malloc(size);
    scanner *kept = copy ? vector_push(&r->history, sizeof *kept) : NULL;
    if (!kept) {
        free(copy);
        return FAIL_NO_MEMORY(error);
    }
    memcpy(copy, blob.at, size);
    *kept = (scanner){.at = copy, .end = copy + size};
    return HF_OK;
}

static hf_status fail_missing(const recovery *r, table t, hf_error *error)
{
    return FAIL_DAMAGED(error, "%s %" PRIu64 " is missing", hfi_store_db_row_name(t), r->next_row);
}

static hf_status read_part(void *context, uint64_t number, scanner blob, hf_error *error)
{
    recovery *r = context;
    if (number != r->next_row)
        return fail_missing(r, PARTS_TABLE, error);
    r->next_row++;
    r->part_count++;
    r->store->writer.checkpoint_size += scanner_left(&blob);
    return keep_list(r, blob, error);
}

static hf_status read_batch(void *context, uint64_t number, scanner blob, hf_error *error)
{
    recovery *r = context;
    head *h = &r->store->head;
    if (number != r->next_row)
        return fail_missing(r, BATCHES_TABLE, error);
    r->next_row++;
    r->store->writer.batch_bytes += scanner_left(&blob);
    if (number > h->last_batch) {
        hfi_store_list_open(&r->reader, blob);
        h->last_batch = number;
        h->time = r->reader.time;
    }
    if (number <= h->checkpoint_batch)
        return HF_OK;
    r->store->writer.debt += scanner_left(&blob);
    return keep_list(r, blob, error);
}

static hf_status read_rows(recovery *r, hf_error *error)
{
    database *db = &r->store->writer.db;
    head *h = &r->store->head;
    TRY(hfi_store_db_read_head(db, h, error));

    r->next_row = h->first_part;
    TRY(hfi_store_db_read(db, PARTS_TABLE, (row_range){h->first_part, h->end_part}, read_part, r,
                          error));
    if (r->next_row != h->end_part)
        return fail_missing(r, PARTS_TABLE, error);

    r->next_row = h->first_batch;
    TRY(hfi_store_db_read(db, BATCHES_TABLE, ALL_ROWS, read_batch, r, error));
    if (r->next_row <= h->last_batch)
        return fail_missing(r, BATCHES_TABLE, error);
    TRY(hfi_store_file_check_progress(&r->store->file, h, error));

    TRY(hfi_store_db_read(db, SALES_TABLE, ALL_ROWS, load_sale, r, error));
    if (r->sales.count != h->sale_count)
        return FAIL_DAMAGED(error, "it has %zu sales, and should have %" PRIu64, r->sales.count,
                            h->sale_count);
    return HF_OK;
}

/* Takes store time up from the last stamp. Idle time after that stamp counts as downtime does. */
static void resume_time(hf_store *store)
{
    const hf_clock clock = store->options.clock;
    const bool on_system_clock = !clock.now_ms || clock.now_ms == hf_clock_precise().now_ms;
    head *h = &store->head;
    if (on_system_clock && h->on_system_clock)
        store->stats.downtime_ms = ms_between(h->time.wall_ms, system_ms(CLOCK_REALTIME));
    h->on_system_clock = on_system_clock;
    const uint64_t now_ms = h->time.store_ms + store->stats.downtime_ms;
    store->clock_to_store_ms = now_ms - hf_clock_now_ms(clock);
    store->writer.carts_until_ms = now_ms;
}

/* ---- replaying the history ---- */

static int compare_number(const void *number, const void *sale)
{
    const uint64_t wanted = *(const uint64_t *)number;
    const uint64_t found = ((const recovered_sale *)sale)->stored->label.number;
    return (wanted > found) - (wanted < found);
}

/* NULL if it has been removed. */
static recovered_sale *sale_numbered(const recovery *r, uint64_t number)
{
    if (!r->sales.count)
        return NULL;
    return bsearch(&number, r->sales.items, r->sales.count, sizeof(recovered_sale), compare_number);
}

/* An entry as a pass over the history meets it. */
typedef struct met_entry {
    hf_feed_entry entry;
    recovered_sale *sale;
    size_t index; /* among the entries of sales that have not been removed */
    size_t bytes;
    bool in_batch;
} met_entry;

typedef hf_status entry_visitor(recovery *r, met_entry *met, hf_error *error);

static hf_status visit_list(recovery *r, met_entry *met, entry_visitor *visit, hf_error *error)
{
    for (;;) {
        const sale_label *label;
        const size_t left = scanner_left(&r->reader.rest);
        const hf_status status = hfi_store_list_next(&r->reader, &met->entry, &label);
        if (status == HF_NOT_FOUND)
            return HF_OK;
        if (status != HF_OK)
            return status == HF_CORRUPT ? FAIL_DAMAGED(error, "an entry is malformed")
                                        : FAIL_NO_MEMORY(error);
        met->bytes = left - scanner_left(&r->reader.rest);
        if (!met->sale || met->sale->stored->label.number != label->number)
            met->sale = sale_numbered(r, label->number);
        if (met->sale) {
            TRY(visit(r, met, error));
            met->index++;
        }
    }
}

static hf_status visit_history(recovery *r, entry_visitor *visit, hf_error *error)
{
    met_entry met = {0};
    for (size_t i = 0; i < r->history.count; i++) {
        hfi_store_list_open(&r->reader, ((const scanner *)r->history.items)[i]);
        r->now_ms = store_now(r->store).store_ms;
        met.in_batch = i >= r->part_count;
        TRY(visit_list(r, &met, visit, error));
    }
    return HF_OK;
}

static hf_status note_subject(recovery *r, met_entry *met, hf_error *error)
{
    const uint32_t sale = (uint32_t)(met->sale - (recovered_sale *)r->sales.items);
    if (met->in_batch)
        r->store->writer.debt += extra_debt(&met->entry, met->bytes);
    return hfi_store_net_add(&r->net, sale, &met->entry) ? HF_OK : FAIL_NO_MEMORY(error);
}

/* Brings a hold from the time of its list to now. */
static void age_hold(const recovery *r, hf_hold *hold)
{
    const uint64_t passed_ms = ms_between(r->reader.time.store_ms, r->now_ms);
    hold->age_ms += passed_ms;
    hold->ms_left = passed_ms < hold->ms_left ? hold->ms_left - (uint32_t)passed_ms : 0;
}

static hf_status count_notice(recovery *r, met_entry *met, hf_error *error)
{
    (void)error;
    hf_feed_entry *e = &met->entry;
    if (!kind_has_hold(e->kind) || !net_entry_stands(&r->net, met->index))
        return HF_OK;
    age_hold(r, &e->hold);
    met->sale->notices += kind_ends_hold(e->kind)
                              ? e->kind == HF_FEED_EXPIRE
                              : e->hold.state != HF_HOLD_SOLD && !e->hold.ms_left;
    return HF_OK;
}

/* Nobody could take notices while the store was down, so more than max_expired may be due at once.
 * Such a sale gets room for all of them, for this run. */
static hf_status make_room_for_notices(recovery *r, hf_error *error)
{
    recovered_sale *sales = r->sales.items;
    bool any_keeps_notices = false;
    for (size_t i = 0; i < r->sales.count; i++)
        any_keeps_notices |= sales[i].max_expired != 0;
    if (!any_keeps_notices)
        return HF_OK;
    TRY(visit_history(r, count_notice, error));
    for (size_t i = 0; i < r->sales.count; i++) {
        if (!sales[i].max_expired || sales[i].notices <= sales[i].max_expired)
            continue;
        hf_sale **sale = &sales[i].stored->sale, *roomier;
        TRY(hfi_store_empty_copy(&r->store->options, *sale, sales[i].notices, &roomier, error));
        hf_sale_destroy(*sale);
        *sale = roomier;
    }
    return HF_OK;
}

static hf_status keep_merge(recovery *r, const met_entry *met)
{
    const hf_feed_entry *e = &met->entry;
    stored_merge *kept = vector_push(&r->merges, sizeof *kept);
    if (!kept)
        return HF_NO_MEMORY;
    *kept =
        (stored_merge){met->sale->stored, e->id, e->channel, r->reader.time.store_ms + e->in_ms};
    writer_note_deadline(&r->store->writer, e, r->reader.time.store_ms);
    return HF_OK;
}

static hf_status keep_link(recovery *r, const met_entry *met)
{
    const recovered_sale *next = sale_numbered(r, r->reader.of_next_part->number);
    part_link *kept = vector_push(&r->links, sizeof *kept);
    if (!kept)
        return HF_NO_MEMORY;
    *kept = (part_link){.part = {met->sale->stored->sale, met->entry.hold.id},
                        .next = {next ? next->stored->sale : NULL, met->entry.next_part.id}};
    return HF_OK;
}

static hf_status put_back(recovery *r, met_entry *met, hf_error *cause)
{
    hf_feed_entry *e = &met->entry;
    hf_sale *sale = met->sale->stored->sale;
    switch (e->kind) {
    case HF_FEED_HOLD:
    case HF_FEED_RENEW:
    case HF_FEED_CHANGE:
    case HF_FEED_CONFIRM:
        age_hold(r, &e->hold);
        writer_note_deadline(&r->store->writer, e, r->now_ms);
        return hf_sale_restore(sale, &e->hold, e->lines, cause);
    case HF_FEED_EXPIRE: {
        if (!met->sale->max_expired)
            return HF_OK;
        age_hold(r, &e->hold);
        /* It is full only past HF_SALE_MAX_HOLDS notices, which a running sale drops too. */
        const hf_status status = hf_sale_restore_notice(sale, &e->hold, e->lines, cause);
        return status == HF_FULL ? HF_OK : status;
    }
    case HF_FEED_LIMIT:
        return hf_sale_set_limit(sale, e->scope, e->id, e->limit);
    case HF_FEED_BLOCK:
        return hf_sale_block(sale, e->id);
    case HF_FEED_ASSIGN:
        return hf_sale_assign(sale, e->id, e->channel);
    case HF_FEED_MERGE:
        return keep_merge(r, met);
    case HF_FEED_BUNDLE:
        return keep_link(r, met);
    default: /* an ending or an unblock leaves nothing */
        return HF_OK;
    }
}

static hf_status put_back_if_standing(recovery *r, met_entry *met, hf_error *error)
{
    if (!net_entry_stands(&r->net, met->index))
        return HF_OK;
    hf_error cause;
    cause.message[0] = '\0';
    const hf_status status = put_back(r, met, &cause);
    if (status == HF_OK)
        return HF_OK;
    if (status == HF_NO_MEMORY)
        return FAIL_NO_MEMORY(error);
    return FAIL_DAMAGED(error, "the sale '%.60s' refuses its own state: %s",
                        met->sale->stored->name,
                        cause.message[0] ? cause.message : hf_status_name(status));
}

static hf_status put_back_merges(const recovery *r, hf_error *error)
{
    const stored_merge *merges = r->merges.items;
    for (size_t i = 0; i < r->merges.count; i++) {
        const stored_merge *m = &merges[i];
        const uint32_t in_ms = (uint32_t)ms_between(store_now(r->store).store_ms, m->due_ms);
        if (hf_sale_restore_merge(m->stored->sale, m->from, m->into, in_ms) != HF_OK)
            return FAIL_DAMAGED(error, "the sale '%.60s' refuses the merge of its channel %u",
                                m->stored->name, m->from);
    }
    return HF_OK;
}

/* Passes the sales to the store and its group. */
static hf_status start_group(recovery *r, hf_error *error)
{
    hf_store *store = r->store;
    const hf_group_options options = {.clock = store->options.clock,
                                      .feed_bytes = store->options.feed_bytes,
                                      .first_batch = store->head.last_batch + 1,
                                      .allocator = store->options.allocator};
    TRY(hf_group_create(&options, &store->group, error));
    recovered_sale *sales = r->sales.items;
    for (size_t i = 0; i < r->sales.count; i++) {
        stored_sale *stored = sales[i].stored;
        if (!hfi_store_registry_reserve(&store->sales))
            return FAIL_NO_MEMORY(error);
        hfi_store_registry_add(&store->sales, stored);
        sales[i].stored = NULL;
        TRY(hf_group_add(store->group, stored->sale, error));
    }
    return hfi_store_tie_bundles(store->group, &r->links, error);
}

static hf_status restore_sales(recovery *r, hf_error *error)
{
    TRY(read_rows(r, error));
    resume_time(r->store);
    TRY(visit_history(r, note_subject, error));
    if (!hfi_store_net_resolve(&r->net))
        return FAIL_NO_MEMORY(error);
    TRY(make_room_for_notices(r, error));
    TRY(visit_history(r, put_back_if_standing, error));
    return put_back_merges(r, error);
}

hf_status hfi_store_recover(hf_store *store, hf_error *error)
{
    recovery r = {.store = store};
    hf_status status = restore_sales(&r, error);
    for (size_t i = 0; i < r.history.count; i++)
        free((void *)((scanner *)r.history.items)[i].at);
    vector_free(&r.history);
    hfi_store_net_free(&r.net);
    hfi_store_list_close(&r.reader);
    if (status == HF_OK)
        status = start_group(&r, error);
    for (size_t i = 0; i < r.sales.count; i++)
        hfi_store_sale_free(((recovered_sale *)r.sales.items)[i].stored);
    vector_free(&r.sales);
    vector_free(&r.merges);
    vector_free(&r.links);
    return status;
}
