#include "storage/tables/rooms.h"

#include "base/fields.h"
#include "http/loops.h"
#include "storage/database/database.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    VISITORS_SAVED_EACH_MS = 100 /* a queue of 100,000 is saved once a second */
};

struct room_settings {
    hf_room_options options;
    uint32_t max_active; /* apart from the options, where 0 would mean no cap */
    bool paused;
};

/* `now` has the settings in force, or those of a new room. */
static struct room_settings read_settings(const json_t *given, const hf_room_stats *now,
                                          hf_error *error)
{
    const bool sets_paused =
        json_object_get(given, "paused") || json_object_get(given, "admit_per_second");
    return (struct room_settings){
        .options =
            {
                .admit_per_second = field_number(error, given, "admit_per_second", 1,
                                                 HF_ROOM_MAX_RATE, now->admit_per_second),
                .batch = field_number(error, given, "batch", 1, HF_ROOM_MAX_RATE, now->batch),
                .max_visitors = field_number(error, given, "max_visitors", 1, HF_ROOM_MAX_VISITORS,
                                             now->max_visitors),
                .opens_in_ms = field_number(error, given, "opens_in_ms", 0, UINT32_MAX,
                                            (uint32_t)now->opens_in_ms),
                /* A browser may run a hidden tab's timers only once a minute. */
                .waiting_ttl_ms = 150000,
                .arrival_ttl_ms = 75000,
            },
        .max_active = json_is_null(json_object_get(given, "max_active"))
                          ? HF_ROOM_NO_CAP
                          : field_number(error, given, "max_active", 0, INT32_MAX, now->max_active),
        .paused = sets_paused ? field_flag(error, given, "paused") : now->paused,
    };
}

static void apply(hf_room *room, const struct room_settings *settings)
{
    /* Pausing comes first and resuming last, so that nobody is admitted under half the change. */
    if (settings->paused)
        hf_room_set_paused(room, true);
    hf_room_set_max_active(room, settings->max_active);
    hf_room_set_rate(room, settings->options.admit_per_second, settings->options.batch);
    hf_room_set_paused(room, settings->paused);
}

/* The loops are paused, so that nobody joins between the count and the swap. */
static bool replace_if_empty(const struct server *server, struct sale_event *event, hf_room *fresh)
{
    hf_room *old = atomic_load(&event->room);
    hf_room_stats stats;
    http_pause(server->loops);
    const bool empty = hf_room_get_stats(old, &stats) == HF_OK && stats.waiting + stats.active == 0;
    if (empty) {
        atomic_store(&event->room, fresh);
        event->saved_queue = (struct saved_queue){0};
        database_write(server->database, "DELETE FROM queues WHERE event = ?", "[s]", event->name);
    }
    http_resume(server->loops);
    hf_room_destroy(empty ? old : fresh);
    return empty;
}

hf_status room_configure(const struct server *server, struct sale_event *event,
                         const json_t *settings, hf_error *error)
{
    hf_room *open = atomic_load(&event->room), *fresh;
    hf_room_stats now = {.batch = 1, .max_active = HF_ROOM_NO_CAP};
    if (open)
        hf_room_get_stats(open, &now);
    else
        fields_require(error, settings, "admit_per_second");
    const struct room_settings wanted = read_settings(settings, &now, error);
    if (failed(error))
        return HF_INVALID;
    if (open && wanted.options.max_visitors == now.max_visitors &&
        wanted.options.opens_in_ms == now.opens_in_ms) {
        apply(open, &wanted);
        return HF_OK;
    }

    if (hf_room_create(&wanted.options, &fresh, error) != HF_OK)
        return HF_INVALID;
    apply(fresh, &wanted);
    if (!open) {
        atomic_store(&event->room, fresh);
    } else if (!replace_if_empty(server, event, fresh)) {
        fail(error, "\"opens_in_ms\" and \"max_visitors\" cannot change while visitors have "
                    "places. Leave them out, or close the waiting room first.");
        return HF_BUSY;
    }
    return HF_OK;
}

void room_save(const struct server *server, struct sale_event *event)
{
    hf_room *room = atomic_load(&event->room);
    hf_room_stats now;
    json_t *saved = NULL;
    if (room && hf_room_get_stats(room, &now) == HF_OK)
        saved = json_pack(
            "{sIsIsIso*sbsI}", "admit_per_second", (json_int_t)now.admit_per_second, "batch",
            (json_int_t)now.batch, "max_visitors", (json_int_t)now.max_visitors, "max_active",
            now.max_active == HF_ROOM_NO_CAP ? NULL : json_integer(now.max_active), "paused",
            now.paused, "opens_at", wall_ms() + (json_int_t)now.opens_in_ms);
    database_write(server->database, "UPDATE events SET room = ? WHERE name = ?", "[o?s]", saved,
                   event->name);
    database_write(server->database, "UPDATE events SET seal = " EVENT_SEAL " WHERE name = ?",
                   "[s]", event->name);
    if (!room) {
        database_write(server->database, "DELETE FROM queues WHERE event = ?", "[s]", event->name);
        event->saved_queue = (struct saved_queue){0};
    }
}

void room_save_visitors(const struct server *server, struct sale_event *event, bool now)
{
    hf_room *room = atomic_load(&event->room);
    struct saved_queue *saved = &event->saved_queue;
    hf_room_stats stats;
    if (!room || (!now && monotonic_ms() < saved->next_ms) ||
        hf_room_get_stats(room, &stats) != HF_OK)
        return;
    const uint64_t changes =
        stats.joined + stats.admitted + stats.left + stats.lapsed_waiting + stats.lapsed_admitted;
    if (changes == saved->changes)
        return;
    uint64_t *visitors = must_allocate(stats.max_visitors * sizeof *visitors);
    uint32_t count = 0, admitted = 0;
    http_pause(server->loops);
    hf_room_list(room, visitors, stats.max_visitors, &count, &admitted);
    http_resume(server->loops);
    for (uint32_t i = 0; i < count; i++)
        visitors[i] = htole64(visitors[i]);
    database_write(server->database,
                   "REPLACE INTO queues VALUES (?1, ?2, CAST(?3 AS BLOB), seal(?1, ?2, ?3))",
                   "[sIo]", event->name, (json_int_t)admitted,
                   json_stringn_nocheck((const char *)visitors, count * sizeof *visitors));
    free(visitors);
    *saved = (struct saved_queue){changes, monotonic_ms() + count / VISITORS_SAVED_EACH_MS};
}

static bool restore_visitors(const struct server *server, struct sale_event *event, hf_error *error)
{
    json_t *row =
        database_row(server->database, "SELECT * FROM queues WHERE event = ?", "[s]", event->name);
    const json_t *bytes = json_object_get(row, "visitors");
    const uint32_t count = (uint32_t)(json_string_length(bytes) / sizeof(uint64_t));
    uint64_t *visitors = must_allocate(count * sizeof *visitors);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&visitors[i], json_string_value(bytes) + i * sizeof *visitors, sizeof *visitors);
        visitors[i] = le64toh(visitors[i]);
    }
    const hf_status status = hf_room_restore(atomic_load(&event->room), visitors, count,
                                             (uint32_t)integer_at(row, "admitted"));
    free(visitors);
    json_decref(row);
    return status == HF_OK ||
           fail(error, "its queue cannot be restored: %s", hf_status_name(status));
}

bool room_restore(const struct server *server, struct sale_event *event, const json_t *saved,
                  hf_error *error)
{
    if (!json_is_object(saved))
        return true;
    json_t *settings = json_deep_copy(saved);
    int64_t wait_ms = integer_at(saved, "opens_at") - wall_ms();
    if (wait_ms > 0)
        json_object_set_new(settings, "opens_in_ms",
                            json_integer(wait_ms < UINT32_MAX ? wait_ms : UINT32_MAX));
    bool ok = room_configure(server, event, settings, error) == HF_OK &&
              restore_visitors(server, event, error);
    json_decref(settings);
    return ok;
}
