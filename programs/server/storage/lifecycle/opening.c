#include "storage/lifecycle/opening.h"

#include "base/fields.h"
#include "http/loops.h"
#include "model/events/carry.h"
#include "storage/database/database.h"
#include "storage/lifecycle/rebuild.h"
#include "storage/lifecycle/renumber.h"
#include "storage/tables/bundles.h"
#include "storage/tables/codes.h"
#include "storage/tables/offering.h"
#include "storage/tables/rooms.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

struct opening {
    const struct server *server;
    const char *name;
    json_t *new_settings;    /* NULL: those that are stored */
    struct sale_event *live; /* the event, if it is open already */
    hf_error *error;
    bool damaged;

    json_t *stored;           /* the event's row, or NULL */
    hf_sale *kept;            /* the store's sale of that row, or NULL */
    struct sale_event *event; /* with `kept` as its sale, or with a new one */
    hf_renumbering numbers;
    char sale_name[HF_STORE_MAX_NAME + 1];
};

/* The engine restores a hold only into a sale whose max_holds is no smaller than the one that it
 * came from. So the operator can lower max_holds only while the event has no orders. */
static uint32_t least_max_holds(const struct opening *o)
{
    const uint32_t before = (uint32_t)integer_at(o->stored, "max_holds");
    const int64_t asked = integer_at(o->new_settings, "max_holds");
    if (o->live || asked < 1 || asked >= before)
        return before;
    json_t *order =
        database_row(o->server->database, "SELECT id FROM orders WHERE event = ? AND NOT refunded",
                     "[s]", o->name);
    if (order)
        fail(o->error, "\"max_holds\" cannot go below %u while the event has orders.", before);
    json_decref(order);
    return 0;
}

/* The sale as it was retired, with the orders as they now are. NULL if there is none. */
static hf_sale *revive(struct opening *o)
{
    json_t *row = database_row(o->server->database,
                               "SELECT image FROM retired_sales WHERE event = ?", "[s]", o->name);
    const json_t *image = json_object_get(row, "image");
    hf_sale *sale = NULL;
    hf_error why;
    if (row && hf_sale_load(json_string_value(image), json_string_length(image), NULL, &sale,
                            &why) != HF_OK)
        fail(o->error, "its retired sale cannot be loaded: %.200s", why.message);
    else if (row)
        rebuild_orders(o->server, o->name, sale, o->error);
    json_decref(row);
    return sale;
}

/* The sale that has the event's state, or NULL if it is new or from version 1. */
static hf_sale *find_source(struct opening *o)
{
    const char *name = text_at(o->stored, "sale");
    if (!name[0])
        return revive(o);
    if (hf_store_find_sale(database_store(o->server->database), name, &o->kept) != HF_OK)
        fail(o->error, "its sale is missing");
    else if (!o->live)
        orders_match_sale(o->server, o->name, o->kept, o->error);
    return o->kept;
}

/* With new settings, the capacity is carried over only if PUT /limits had set it. */
static struct carried_limits limits_to_carry(const struct opening *o, const hf_sale *source)
{
    const int64_t given = integer_at(json_object_get(o->stored, "settings"), "capacity");
    uint32_t capacity = 0;
    hf_sale_get_limit(source, HF_SCOPE_SALE, 0, &capacity);
    return (struct carried_limits){.capacity = capacity != (given ? given : HF_NO_LIMIT),
                                   .quotas = !o->new_settings};
}

static void fill_sale(struct opening *o, hf_sale *source)
{
    struct sale_event *event = o->event;
    if (o->kept && (o->live || !o->new_settings) && sales_are_alike(o->kept, event->sale)) {
        hf_sale_destroy(event->sale);
        event_take_sale(event, o->kept);
    } else if (source) {
        /* An event that stayed closed may share held bundles with those that are selling. */
        const bool must_pause = o->kept && !o->live;
        if (must_pause)
            http_pause(o->server->loops);
        carry_over(source, event->sale, limits_to_carry(o, source), &o->numbers, o->error);
        if (must_pause)
            http_resume(o->server->loops);
        hf_sale_sweep(source, SIZE_MAX);
    } else if (o->stored) {
        rebuild_version_1(o->server, o->name, event->sale, !o->new_settings, o->error);
    }
}

/* Makes the event, and changes nothing. */
static void prepare(void *context)
{
    struct opening *o = context;
    struct database *database = o->server->database;
    o->stored = database_row(database, "SELECT * FROM events WHERE name = ?", "[s]", o->name);
    hf_sale *source = find_source(o);
    o->damaged = failed(o->error);

    const uint64_t fingerprint = (uint64_t)integer_at(o->stored, "venue_fingerprint");
    const struct event_history history = {
        .venue = o->live ? o->live->venue : NULL,
        .fingerprint = o->stored ? &fingerprint : NULL,
        .map_may_change = source != NULL,
        .least_max_holds = least_max_holds(o),
    };
    json_t *settings = o->new_settings ? o->new_settings : json_object_get(o->stored, "settings");
    if (!failed(o->error) && !database_failed(database))
        o->event = event_create(o->server, o->name, settings, &history, o->error);
    if (o->event)
        fill_sale(o, source);
    if (o->event && !o->live && codes_restore(o->server, o->event) &&
        offers_restore(o->server, o->event))
        room_restore(o->server, o->event, json_object_get(o->stored, "room"), o->error);
    if (source != o->kept)
        hf_sale_destroy(source);
    if (database_failed(database)) {
        o->damaged = true;
        fail(o->error, "%s", database_failure(database));
    }
}

static void seal_event(struct database *database, const char *name)
{
    database_write(database, "UPDATE events SET seal = " EVENT_SEAL " WHERE name = ?", "[s]", name);
}

static void record(void *context)
{
    static const char *const superseded[] = {
        "DELETE FROM retired_sales WHERE event = ?",
        "DELETE FROM limits WHERE event = ?",
        "DELETE FROM blocks WHERE event = ?",
        "DELETE FROM carts WHERE event = ?",
    };
    struct opening *o = context;
    const struct sale_event *event = o->event;
    struct database *database = o->server->database;
    /* First, because their notices are renumbered too. */
    if (o->kept && o->kept != event->sale)
        bundles_release(o->server, o->kept, true);
    if (o->stored &&
        (uint64_t)integer_at(o->stored, "venue_fingerprint") != event->size.fingerprint) {
        renumber_rows(o->server, o->name, &o->numbers);
        report("event \"%s\": carried over to its edited seat map, which lacks %u blocked seats",
               o->name, o->numbers.dropped_blocks);
    }
    database_write(database,
                   "INSERT INTO events (name, settings, venue_fingerprint, max_holds, sale) "
                   "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET settings = ?2, "
                   "venue_fingerprint = ?3, max_holds = ?4, sale = ?5, retired = 0",
                   "[sOIIs]", o->name, event->settings, (json_int_t)event->size.fingerprint,
                   (json_int_t)event->max_holds, o->sale_name);
    seal_event(database, o->name);
    for (size_t i = 0; i < sizeof superseded / sizeof *superseded; i++)
        database_write(database, superseded[i], "[s]", o->name);
    if (o->new_settings)
        event_reset_limits(event);
    /* Renumbering that stopped halfway must never commit. */
    o->damaged = database_failed(database);
    if (o->damaged)
        database_abandon(database);
}

/* After this, the event's sale is the store's or is destroyed. */
static bool enter_store(struct opening *o)
{
    if (o->event->sale == o->kept)
        return snprintf(o->sale_name, sizeof o->sale_name, "%s", text_at(o->stored, "sale")) > 0;
    uint64_t suffix;
    randombytes_buf(&suffix, sizeof suffix);
    snprintf(o->sale_name, sizeof o->sale_name, "%s/%016" PRIx64, o->name, suffix);
    hf_error why;
    return hf_store_adopt_sale(database_store(o->server->database), o->sale_name, o->event->sale,
                               &why) == HF_OK ||
           fail(o->error, "cannot write %s: %s", o->server->options.db, why.message);
}

/* Leaves o->event set only if the caller must go on to use it. */
static hf_status open_sale(struct opening *o)
{
    struct database *database = o->server->database;
    hf_status status = HF_OK;
    if (database_transact(database, prepare, o, o->error) != DURABLE)
        status = HF_IO;
    else if (failed(o->error))
        status = o->damaged ? HF_CORRUPT : HF_INVALID;
    if (status != HF_OK && o->event && o->event->sale != o->kept)
        hf_sale_destroy(o->event->sale);

    enum outcome outcome = NOT_RUN;
    if (status == HF_OK && enter_store(o))
        outcome = database_transact(database, record, o, o->error);
    if (outcome == NOT_RUN || o->damaged) {
        event_destroy(o->event);
        o->event = NULL;
    } else if (outcome == DURABLE && o->kept && o->kept != o->event->sale) {
        hf_store_remove_sale(database_store(database), text_at(o->stored, "sale"), NULL);
    }
    json_decref(o->stored);
    hf_renumbering_free(&o->numbers);
    return status == HF_OK && outcome != DURABLE ? HF_IO : status;
}

hf_status opening_open(const struct server *server, const char *name, json_t *settings,
                       hf_error *error)
{
    struct opening o = {.server = server, .name = name, .new_settings = settings, .error = error};
    const hf_status status = open_sale(&o);
    if (o.event)
        event_publish(server, o.event);
    return status;
}

hf_status opening_change(const struct server *server, struct sale_event *event, json_t *settings,
                         hf_error *error)
{
    struct opening o = {.server = server,
                        .name = event->name,
                        .new_settings = settings,
                        .live = event,
                        .error = error};
    http_pause(server->loops);
    const hf_status status = open_sale(&o);
    if (o.event)
        event_become(event, o.event);
    http_resume(server->loops);
    return status;
}

/* The event is freed on the way, so this keeps its name apart. */
static void retire(void *context)
{
    struct opening *o = context;
    struct database *database = o->server->database;
    hf_sale *sale = o->live->sale;
    o->stored = database_row(database, "SELECT sale FROM events WHERE name = ?", "[s]", o->name);
    bundles_release(o->server, sale, false);
    atomic_store(&o->live->retired, true);
    hf_catalog_retire(o->server->catalog, o->name);
    /* Viewers and pollers keep the event, and look at `retired` before they use its sale. */
    http_wait_for_handlers(o->server->loops);

    hf_sale_sweep(sale, SIZE_MAX);
    hf_image image = image_without_holds(sale);
    database_write(database, "REPLACE INTO retired_sales VALUES (?, CAST(? AS BLOB))", "[so]",
                   o->name, json_stringn_nocheck(image.bytes, image.size));
    hf_image_free(&image);
    database_write(database, "UPDATE events SET retired = 1, sale = NULL WHERE name = ?", "[s]",
                   o->name);
    seal_event(database, o->name);
    database_write(database, "DELETE FROM queues WHERE event = ?", "[s]", o->name);
}

hf_status opening_retire(const struct server *server, struct sale_event *event, hf_error *error)
{
    char name[sizeof event->name];
    snprintf(name, sizeof name, "%s", event->name);
    struct opening o = {.server = server, .name = name, .live = event};
    const bool durable = database_transact(server->database, retire, &o, error) == DURABLE;
    if (durable)
        hf_store_remove_sale(database_store(server->database), text_at(o.stored, "sale"), NULL);
    json_decref(o.stored);
    return durable ? HF_OK : HF_IO;
}
