#include "storage/lifecycle/restart.h"

#include "base/fields.h"
#include "storage/database/checks.h"
#include "storage/database/upgrade.h"
#include "storage/lifecycle/opening.h"
#include "storage/tables/buyer_names.h"
#include "storage/tables/mirror.h"
#include "storage/tables/outbox.h"
#include "storage/tables/rooms.h"

#include <sodium.h>
#include <string.h>

struct task {
    const struct server *server;
    hf_error *error;
    json_t *events; /* their rows */
};

static bool load_key(struct database *database, const char *name, unsigned char key[SECRET_BYTES],
                     hf_error *error)
{
    char hex[2 * SECRET_BYTES + 1];
    randombytes_buf(key, SECRET_BYTES);
    database_write(database,
                   "INSERT INTO secrets VALUES (?1, ?2, seal(?1, ?2)) ON CONFLICT DO NOTHING",
                   "[ss]", name, sodium_bin2hex(hex, sizeof hex, key, SECRET_BYTES));
    json_t *row = database_row(database, "SELECT hex FROM secrets WHERE name = ?", "[s]", name);
    const char *stored = text_at(row, "hex");
    bool ok = strlen(stored) == sizeof hex - 1 &&
              sodium_hex2bin(key, SECRET_BYTES, stored, sizeof hex - 1, NULL, NULL, NULL) == 0;
    json_decref(row);
    return ok || database_failed(database) || fail(error, "the stored %s key is damaged", name);
}

static bool gather(const json_t *row, void *rows)
{
    json_array_append(rows, (json_t *)row);
    return true;
}

static bool remember_buyer(const json_t *row, void *server)
{
    const char *name = text_at(row, "name");
    buyer_remember(server, buyer_code(server, name), name);
    return true;
}

static void on_open(void *context, struct database *database, hf_error *error)
{
    struct server *server = context;
    if (check_tables(database, error) && load_key(database, "cookie", server->cookie_key, error) &&
        load_key(database, "hash", server->hash_key, error))
        database_each(database, remember_buyer, server, "SELECT name FROM cart_buyers", "[]");
}

bool restart_open_database(struct server *server, hf_error *error)
{
    const struct database_options options = {
        .path = server->options.db,
        .keep_bytes = (uint64_t)server->options.feed_mib << 20,
        .health = &server->database_health,
        .on_open = on_open,
        .on_batch = mirror_batch,
        .context = server,
    };
    return upgrade_if_old(options.path, error) &&
           (server->database = database_open(&options, error)) != NULL;
}

static void list_events(void *context)
{
    const struct task *task = context;
    database_each(task->server->database, gather, task->events,
                  "SELECT name, retired, sale FROM events", "[]");
}

static void remove_unnamed_sales(hf_store *store, const json_t *events)
{
    json_t *named = json_object();
    for (size_t i = 0; i < json_array_size(events); i++)
        json_object_set_new(named, text_at(json_array_get(events, i), "sale"), json_true());
    for (hf_store_listing at = {0}; hf_store_next_sale(store, &at) == HF_OK;)
        if (!json_object_get(named, at.name))
            hf_store_remove_sale(store, at.name, NULL);
    json_decref(named);
}

static void open_stored(const struct server *server, const json_t *row, hf_error *error)
{
    const char *name = text_at(row, "name");
    hf_error why = {{0}};
    const hf_status status = opening_open(server, name, NULL, &why);
    if (status == HF_INVALID)
        report("event \"%s\" stays closed: %s", name, why.message);
    else if (status != HF_OK)
        fail(error, "event \"%s\"%s: %s", name, status == HF_CORRUPT ? " is damaged" : "",
             why.message);
}

static void open_default(const struct server *server, hf_error *error)
{
    json_t *settings = json_object();
    hf_error why = {{0}};
    if (opening_open(server, "default", settings, &why) != HF_OK)
        fail(error, "event \"default\": %s", why.message);
    json_decref(settings);
}

static void keep_up(void *server)
{
    buyer_names_renew(server);
    restart_keep_up(server);
}

bool restart_load(struct server *server, hf_error *error)
{
    struct task task = {server, error, json_array()};
    if (database_transact(server->database, list_events, &task, error) == DURABLE)
        remove_unnamed_sales(database_store(server->database), task.events);
    bool has_default = false;
    for (size_t i = 0; i < json_array_size(task.events) && !failed(error); i++) {
        const json_t *row = json_array_get(task.events, i);
        const bool is_default = strcmp(text_at(row, "name"), "default") == 0;
        has_default |= is_default;
        if (!integer_at(row, "retired"))
            open_stored(server, row, error);
        else if (is_default)
            report("the event \"default\" is retired; PUT /events/default opens it again");
    }
    json_decref(task.events);
    if (!has_default && !failed(error))
        open_default(server, error);
    /* This writes the notices of the holds that lapsed in the downtime. */
    return !failed(error) && database_transact(server->database, keep_up, server, error) == DURABLE;
}

static void keep_event_up(struct sale_event *event, void *server)
{
    hf_sale_sweep(event->sale, SIZE_MAX);
    room_save_visitors(server, event, false);
}

void restart_keep_up(const struct server *server)
{
    events_each(server, keep_event_up, (void *)server);
    outbox_prune(server);
    database_write(server->database,
                   "DELETE FROM cart_buyers WHERE seen_at < ?1 AND serial < (SELECT "
                   "iif(seen_at < ?1, serial + 4096, 0) FROM cart_buyers ORDER BY serial LIMIT 1)",
                   "[I]", (json_int_t)(wall_ms() - BUYER_NAME_MS));
}

static void save_event(struct sale_event *event, void *context)
{
    const struct task *task = context;
    room_save_visitors(task->server, event, true);
    hf_error found;
    if (hf_sale_audit(event->sale, &found) != HF_OK)
        fail(task->error, "event \"%s\" failed its audit: %.160s", event->name, found.message);
}

static void save_events(void *context)
{
    const struct task *task = context;
    events_each(task->server, save_event, context);
}

bool restart_save(const struct server *server, hf_error *error)
{
    database_transact(server->database, save_events, &(struct task){server, error, NULL}, error);
    return !failed(error);
}
