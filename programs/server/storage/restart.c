#include "storage/restart.h"

#include "base/fields.h"
#include "storage/codes.h"
#include "storage/database.h"
#include "storage/offering.h"
#include "storage/orders.h"
#include "storage/outbox.h"
#include "storage/rooms.h"

#include <sodium.h>
#include <string.h>

struct task {
    const struct server *server;
    struct sale_event *event;
    hf_error *error;
    bool new_settings; /* the operator has just given them; otherwise they come from the database */
};

static bool restore_limit(const json_t *row, void *context)
{
    const struct task *task = context;
    const char *scope = text_at(row, "scope");
    uint32_t id = (uint32_t)integer_at(row, "id"), units = (uint32_t)integer_at(row, "units");
    if (task->new_settings && scope_named(scope) == HF_SCOPE_QUOTA)
        return true; /* the settings say which quotas exist, and give a limit for each */
    return hf_sale_set_limit(task->event->sale, scope_named(scope), id, units) == HF_OK ||
           fail(task->error, "a limit is stored for %s %u, which no longer exists", scope, id);
}

static bool restore_block(const json_t *row, void *context)
{
    const struct task *task = context;
    uint32_t seat = (uint32_t)integer_at(row, "seat");
    return hf_sale_block(task->event->sale, seat) == HF_OK ||
           fail(task->error, "seat %u is stored as blocked, but cannot be", seat);
}

/* `row` is from the table orders or the table carts. */
static bool restore_hold(const json_t *row, void *context)
{
    const struct task *task = context;
    struct order order;
    hf_error why = {"its lines are damaged"};
    bool ok = order_from_row(task->server, row, &order);
    order.hold.venue_fingerprint = task->event->size.fingerprint;
    if (json_object_get(row, "ms_left")) {
        /* A wall clock that was set back gives no extra time. */
        int64_t down_ms = wall_ms() - integer_at(row, "saved_at");
        int64_t left_ms = integer_at(row, "ms_left") - (down_ms > 0 ? down_ms : 0);
        order.hold.state = HF_HOLD_HELD;
        order.hold.ms_left = left_ms > 0 ? (uint32_t)left_ms : 0;
        buyer_remember(task->server, order.hold.buyer, order.buyer.text);
    }
    if (order.hold.key)
        key_set_add(&task->event->restored_keys, order.hold.buyer, order.hold.key);
    if (!ok || hf_sale_restore(task->event->sale, &order.hold, order.lines.at, &why) != HF_OK)
        return fail(task->error, "hold %llu cannot be restored: %.180s",
                    (unsigned long long)order.hold.id, why.message);
    if (order.hold.state == HF_HOLD_HELD && buyer_is_guest(order.hold.buyer))
        browser_carts_add(task->event->browser_carts, order.hold.buyer, order.hold.id);
    return true;
}

static bool restore(struct task *task, const json_t *stored)
{
    struct database *database = task->server->database;
    const char *name = task->event->name;
    return database_each(database, restore_limit, task, "SELECT * FROM limits WHERE event = ?",
                         "[s]", name) &&
           database_each(database, restore_block, task, "SELECT * FROM blocks WHERE event = ?",
                         "[s]", name) &&
           database_each(database, restore_hold, task,
                         "SELECT * FROM orders WHERE event = ? AND NOT refunded AND units > 0",
                         "[s]", name) &&
           database_each(database, restore_hold, task, "SELECT * FROM carts WHERE event = ?", "[s]",
                         name) &&
           codes_restore(task->server, task->event) && offers_restore(task->server, task->event) &&
           room_restore(task->server, task->event, json_object_get(stored, "room"), task->error);
}

void restart_reset_limits(const struct server *server, const struct sale_event *event)
{
    event_reset_limits(event);
    database_write(
        server->database,
        "DELETE FROM limits WHERE event = ? AND (scope = 'quota' OR (scope = 'sale' AND ?))",
        "[sb]", event->name, json_object_get(event->settings, "capacity") != NULL);
}

/* The engine restores a hold only into a sale whose max_holds is no smaller than the one that it
 * came from. So the operator can lower max_holds only while the event has no orders. */
static uint32_t least_max_holds(const struct task *task, const json_t *stored,
                                const json_t *settings)
{
    const uint32_t before = (uint32_t)integer_at(stored, "max_holds");
    const int64_t asked = integer_at(settings, "max_holds");
    if (!task->new_settings || asked < 1 || asked >= before)
        return before;
    json_t *order = database_row(task->server->database,
                                 "SELECT id FROM orders WHERE event = ? AND NOT refunded", "[s]",
                                 text_at(stored, "name"));
    if (order)
        fail(task->error, "\"max_holds\" cannot go below %u while the event has orders.", before);
    json_decref(order);
    return 0;
}

static struct sale_event *open_event(struct task task, const char *name, json_t *settings)
{
    const struct server *server = task.server;
    struct database *database = server->database;
    hf_error *error = task.error;
    json_t *stored = database_row(database, "SELECT * FROM events WHERE name = ?", "[s]", name);
    const uint64_t fingerprint = (uint64_t)integer_at(stored, "venue_fingerprint");
    struct sale_event *event = task.event =
        event_create(server, name, settings, least_max_holds(&task, stored, settings),
                     stored ? &fingerprint : NULL, error);
    if (event && stored)
        restore(&task, stored);
    json_decref(stored);
    if (database_failed(database))
        fail(error, "cannot use %s: %s", server->options.db, database_failure(database));
    if (!event || failed(error)) {
        if (event)
            event_destroy_unlisted(event);
        return NULL;
    }
    database_write(database,
                   "INSERT INTO events (name, settings, venue_fingerprint, max_holds) "
                   "VALUES (?1, ?2, ?3, ?4) "
                   "ON CONFLICT DO UPDATE SET settings = ?2, max_holds = ?4, retired = 0",
                   "[sOII]", name, event->settings, (json_int_t)event->size.fingerprint,
                   (json_int_t)event->max_holds);
    /* If saved carts stayed, a later crash would bring back holds that were since released. */
    database_write(database, "DELETE FROM carts WHERE event = ?", "[s]", name);
    if (task.new_settings)
        restart_reset_limits(server, event);
    key_set_seal(&event->restored_keys);
    event_publish(server, event);
    return event;
}

struct sale_event *restart_open_event(const struct server *server, const char *name,
                                      json_t *settings, hf_error *error)
{
    return open_event((struct task){.server = server, .error = error, .new_settings = true}, name,
                      settings);
}

static bool load_key(struct database *database, const char *name, unsigned char key[SECRET_BYTES],
                     hf_error *error)
{
    char hex[2 * SECRET_BYTES + 1];
    randombytes_buf(key, SECRET_BYTES);
    database_write(database, "INSERT INTO secrets VALUES (?, ?) ON CONFLICT DO NOTHING", "[ss]",
                   name, sodium_bin2hex(hex, sizeof hex, key, SECRET_BYTES));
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

static bool commit(const struct server *server, hf_error *error)
{
    return database_commit(server->database) ||
           fail(error, "cannot write %s: %s", server->options.db,
                database_failure(server->database));
}

bool restart_load(struct server *server, hf_error *error)
{
    struct database *database = server->database;
    if (!load_key(database, "cookie", server->cookie_key, error) ||
        !load_key(database, "hash", server->hash_key, error))
        return false;
    json_t *events = json_array();
    json_t *known =
        database_row(database, "SELECT retired FROM events WHERE name = 'default'", "[]");
    if (!known)
        json_array_append_new(events, json_pack("{sss{}}", "name", "default", "settings"));
    else if (integer_at(known, "retired"))
        report("the event \"default\" is retired; PUT /events/default opens it again");
    json_decref(known);
    database_each(database, gather, events, "SELECT name, settings FROM events WHERE NOT retired",
                  "[]");
    if (database_failed(database))
        fail(error, "cannot write %s: %s", server->options.db, database_failure(database));

    for (size_t i = 0; i < json_array_size(events) && !failed(error); i++) {
        const json_t *row = json_array_get(events, i);
        const char *name = text_at(row, "name");
        hf_error why = {{0}};
        if (!open_event((struct task){.server = server, .error = &why}, name,
                        json_object_get(row, "settings")))
            fail(error, "event \"%s\": %s", name, why.message);
    }
    json_decref(events);
    return !failed(error) && commit(server, error);
}

static void save_event(struct sale_event *event, void *context)
{
    const struct task *task = context;
    const json_int_t now = wall_ms();
    hf_hold hold;
    struct lines lines;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(event->sale, &cursor, &id) == HF_OK;) {
        if (hf_sale_inspect(event->sale, id, &hold, lines.at, MAX_LINES) != HF_OK ||
            hold.state != HF_HOLD_HELD)
            continue;
        lines.count = hold.line_count;
        const struct name buyer = buyer_name(task->server, hold.buyer);
        database_write(task->server->database,
                       "INSERT INTO carts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "[sIsIIIoIII]",
                       event->name, (json_int_t)id, buyer.text, (json_int_t)hold.revision,
                       (json_int_t)hold.key, (json_int_t)hold.request_digest, lines_text(&lines),
                       now - (json_int_t)hold.age_ms, now, (json_int_t)hold.ms_left);
    }
    /* After the walk, so that a hold that lapses during it is saved as a cart, a notice or both. */
    outbox_collect(task->server, event);
    hf_error found;
    if (hf_sale_audit(event->sale, &found) != HF_OK)
        fail(task->error, "event \"%s\" failed its audit: %.160s", event->name, found.message);
}

bool restart_save(const struct server *server, hf_error *error)
{
    events_each(server, save_event, &(struct task){.server = server, .error = error});
    return commit(server, error) && !failed(error);
}
