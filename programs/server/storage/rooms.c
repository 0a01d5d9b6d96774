#include "storage/rooms.h"

#include "base/fields.h"
#include "storage/database.h"

bool room_configure(struct sale_event *event, const json_t *settings, hf_error *error)
{
    fields_require(error, settings, "admit_per_second");
    const hf_room_options options = {
        .admit_per_second =
            field_number(error, settings, "admit_per_second", 1, HF_ROOM_MAX_RATE, 1),
        .batch = field_number(error, settings, "batch", 1, HF_ROOM_MAX_RATE, 1),
        .max_visitors = field_number(error, settings, "max_visitors", 1, HF_ROOM_MAX_VISITORS, 0),
        .opens_in_ms = field_number(error, settings, "opens_in_ms", 0, UINT32_MAX, 0),
        /* A browser may run a hidden tab's timers only once a minute. */
        .waiting_ttl_ms = 150000,
        .arrival_ttl_ms = 75000,
    };
    uint32_t cap = field_number(error, settings, "max_active", 0, INT32_MAX, HF_ROOM_NO_CAP);
    bool paused = field_flag(error, settings, "paused");
    hf_room *room = atomic_load(&event->room);
    if (failed(error) || (!room && hf_room_create(&options, &room, error) != HF_OK))
        return false;
    hf_room_set_rate(room, options.admit_per_second, options.batch);
    hf_room_set_max_active(room, cap);
    hf_room_set_paused(room, paused);
    atomic_store(&event->room, room);
    return true;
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
}

bool room_restore(struct sale_event *event, const json_t *saved, hf_error *error)
{
    if (!json_is_object(saved))
        return true;
    json_t *settings = json_deep_copy(saved);
    int64_t wait_ms = integer_at(saved, "opens_at") - wall_ms();
    if (wait_ms > 0)
        json_object_set_new(settings, "opens_in_ms",
                            json_integer(wait_ms < UINT32_MAX ? wait_ms : UINT32_MAX));
    bool ok = room_configure(event, settings, error);
    json_decref(settings);
    return ok;
}
