/* GET /feed: the changes of all events that are on disk, from a batch number on. */
#include "api/shared/handlers.h"
#include "api/shared/pages.h"
#include "dispatch/writer_thread.h"
#include "storage/tables/bundles.h"
#include "storage/tables/mirror.h"

#include <inttypes.h>

enum {
    MAX_ENTRIES = 500, /* in one answer */
    MAX_LINES_IN_ANSWER = 20000,
};

struct page {
    const struct server *server;
    json_t *entries;
    uint32_t lines;
    uint64_t from, skip; /* the next entry to give */
};

/* The writer thread cannot see the query, so this puts it in the body. */
struct answer feed_read_query(struct request *request)
{
    const uint64_t from = query_number(request, "from", 1, INT64_MAX, 0);
    const uint64_t skip = query_number(request, "skip", 0, INT64_MAX, 0);
    json_decref(request->body);
    request->body = json_pack("{sIsI}", "from", (json_int_t)from, "skip", (json_int_t)skip);
    return failed(&request->error) ? problem_invalid(request)
                                   : (struct answer){ANSWER_FROM_WRITER, NULL};
}

static const char *kind_name(hf_feed_kind kind)
{
    static const char *const names[] = {
        [HF_FEED_HOLD] = "hold",         [HF_FEED_RENEW] = "renew",
        [HF_FEED_CHANGE] = "change",     [HF_FEED_CONFIRM] = "confirm",
        [HF_FEED_RELEASE] = "release",   [HF_FEED_CANCEL] = "refund",
        [HF_FEED_EXPIRE] = "expire",     [HF_FEED_LIMIT] = "limit",
        [HF_FEED_BLOCK] = "block",       [HF_FEED_UNBLOCK] = "unblock",
        [HF_FEED_PASSED_ON] = "pass_on", [HF_FEED_CONSUME] = "consume",
        [HF_FEED_ASSIGN] = "assign",     [HF_FEED_MERGE] = "merge",
        [HF_FEED_BUNDLE] = "bundle",
    };
    return kind < sizeof names / sizeof *names && names[kind] ? names[kind] : "other";
}

/* A sold hold goes under its order's id and buyer, which outlast the engine's. */
static void write_hold(const struct server *server, const char *event, const hf_feed_entry *entry,
                       struct json_writer *json)
{
    const hf_hold *hold = &entry->hold;
    struct order order;
    if (hold->state != HF_HOLD_SOLD || !order_load_by_hold(server, event, hold->id, &order)) {
        order.id = hold->id;
        order.buyer = buyer_name(server, hold->buyer);
    }
    json_write_id(json, "hold", order.id);
    json_write_string(json, "buyer", order.buyer.text);
    json_write_flag(json, "sold", hold->state == HF_HOLD_SOLD);
    if (hold->state == HF_HOLD_WAITING)
        json_write_flag(json, "waiting", true);
    if (hold->state == HF_HOLD_HELD || hold->state == HF_HOLD_WAITING)
        json_write_number(json, "ms_left", hold->ms_left);
    if (entry->kind == HF_FEED_BUNDLE) {
        const struct name bundle = bundle_name(server, event, hold->id);
        json_write_string(json, "bundle", bundle.text);
    }
    lines_copy(&order.lines, entry->lines, hold->line_count);
    lines_write(&order.lines, json);
}

static void add_entry(struct page *page, const hf_store_batch_info *batch, const char *sale,
                      const hf_feed_entry *entry)
{
    const struct name event = event_of_sale(sale);
    struct json_writer json;
    json_write_begin(&json);
    json_write_number(&json, "batch", batch->number);
    json_write_number(&json, "at_ms", batch->wall_ms);
    json_write_string(&json, "event", event.text);
    json_write_string(&json, "kind", kind_name(entry->kind));
    if (entry->hold.id) {
        write_hold(page->server, event.text, entry, &json);
    } else if (entry->kind == HF_FEED_LIMIT) {
        json_write_string(&json, "scope", scope_name(entry->scope));
        json_write_number(&json, "scope_id", entry->id);
        if (entry->limit != HF_NO_LIMIT)
            json_write_number(&json, "limit", entry->limit);
    } else if (entry->kind == HF_FEED_MERGE) {
        json_write_number(&json, "channel", entry->id);
        json_write_number(&json, "into", entry->channel);
        json_write_number(&json, "in_ms", entry->in_ms);
    } else {
        json_write_number(&json, "seat", entry->id);
        if (entry->kind == HF_FEED_ASSIGN)
            json_write_number(&json, "channel", entry->channel);
    }
    json_array_append_new(page->entries, json_written_to_object(json_write_end(&json)));
    page->lines += entry->hold.line_count;
}

static bool is_full(const struct page *page)
{
    return json_array_size(page->entries) >= MAX_ENTRIES || page->lines >= MAX_LINES_IN_ANSWER;
}

static void add_batch(struct page *page, hf_store_batch *batch)
{
    hf_store_batch_info info = {0};
    hf_store_get_batch_info(batch, &info);
    hf_feed_entry entry;
    const char *sale;
    for (uint64_t index = 0; hf_store_next_entry(batch, &entry, &sale) == HF_OK; index++) {
        if (index < page->skip)
            continue;
        if (is_full(page)) {
            page->skip = index;
            return;
        }
        add_entry(page, &info, sale, &entry);
    }
    page->from++;
    page->skip = 0;
}

struct answer feed_get(struct request *request)
{
    hf_store *store = database_store(request->server->database);
    /* So that a client finds the changes that it has been told of. */
    if (!request->after_commit)
        return (struct answer){ANSWER_AFTER_COMMIT, NULL};
    hf_store_stats kept = {0};
    hf_store_get_stats(store, &kept);
    const uint64_t from = (uint64_t)integer_at(request->body, "from");
    if (from > kept.last_batch + 1)
        return problem(409, "ahead", "The last batch is %" PRIu64 ".", kept.last_batch);
    if (from && from < kept.first_batch)
        return problem(410, "gone", "The oldest batch that is kept is %" PRIu64 ".",
                       kept.first_batch);

    struct page page = {request->server, json_array(), 0, from ? from : kept.first_batch,
                        (uint64_t)integer_at(request->body, "skip")};
    hf_status status = HF_OK;
    hf_error why;
    while (status == HF_OK && page.from <= kept.last_batch && !is_full(&page)) {
        hf_store_batch *batch = NULL;
        if ((status = hf_store_read_batch(store, page.from, &batch, &why)) == HF_OK)
            add_batch(&page, batch);
        hf_store_free_batch(batch);
    }
    if (status != HF_OK || database_failed(request->server->database)) {
        json_decref(page.entries);
        return status == HF_OK ? problem_database_stalled()
                               : problem(500, "internal", "%s", why.message);
    }
    return (struct answer){200, json_pack("{sos{sIsI}sI}", "entries", page.entries, "next", "from",
                                          (json_int_t)page.from, "skip", (json_int_t)page.skip,
                                          "last_batch", (json_int_t)kept.last_batch)};
}
