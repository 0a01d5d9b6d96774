/* The waiting room, as visitors and operators see it. */
#include "api/selling/queue.h"

#include "api/shared/handlers.h"
#include "base/fields.h"
#include "dispatch/identity.h"
#include "http/loops.h"
#include "model/buyers/presence.h"
#include "storage/tables/rooms.h"

json_t *visit_describe(const hf_visit *visit)
{
    static const char *const states[] = {[HF_VISIT_EARLY] = "early",
                                         [HF_VISIT_WAITING] = "waiting",
                                         [HF_VISIT_ADMITTED] = "admitted"};
    json_t *wait =
        visit->wait_ms == HF_ROOM_WAIT_UNKNOWN ? json_null() : json_integer(visit->wait_ms);
    return json_pack("{sssIsosI}", "state", states[visit->state], "position",
                     (json_int_t)visit->position, "wait_ms", wait, "ms_left",
                     (json_int_t)visit->ms_left);
}

static struct answer ask(struct request *request, hf_status (*how)(hf_room *, uint64_t, hf_visit *))
{
    struct answer refusal;
    uint64_t visitor = identity_buyer(request, &refusal);
    if (!visitor)
        return refusal;
    hf_room *room = atomic_load(&request->event->room);
    hf_visit visit = {.state = HF_VISIT_ADMITTED};
    if (room)
        presence_sweep(request->event->presence, room);
    hf_status status = room ? how(room, visitor, &visit) : HF_OK;
    if (status == HF_GONE)
        return problem(410, "not_in_queue", "This buyer has no place in the queue.");
    if (status != HF_OK)
        return problem(503, "room_full", "The waiting room is full.");
    return (struct answer){200, visit_describe(&visit)};
}

struct answer queue_join(struct request *request)
{
    return ask(request, hf_room_join);
}

struct answer queue_poll(struct request *request)
{
    return ask(request, hf_room_poll);
}

struct answer queue_leave(struct request *request)
{
    struct answer refusal;
    uint64_t visitor = identity_buyer(request, &refusal);
    if (!visitor)
        return refusal;
    hf_room *room = atomic_load(&request->event->room);
    if (room)
        hf_room_leave(room, visitor);
    return (struct answer){204, NULL};
}

struct answer room_get(struct request *request)
{
    hf_room *room = atomic_load(&request->event->room);
    hf_room_stats stats;
    if (!room || hf_room_get_stats(room, &stats) != HF_OK)
        return problem(404, "no_room", "This event has no waiting room.");
    json_t *cap = stats.max_active == HF_ROOM_NO_CAP ? NULL : json_integer(stats.max_active);
    return (struct answer){
        200, json_pack("{sIsIsIsIsIso*sbsI}", "waiting", (json_int_t)stats.waiting, "active",
                       (json_int_t)stats.active, "admit_per_second",
                       (json_int_t)stats.admit_per_second, "batch", (json_int_t)stats.batch,
                       "max_visitors", (json_int_t)stats.max_visitors, "max_active", cap, "paused",
                       stats.paused, "opens_in_ms", (json_int_t)stats.opens_in_ms)};
}

struct answer room_put(struct request *request)
{
    const hf_status status =
        room_configure(request->server, request->event, request->body, &request->error);
    if (status == HF_BUSY)
        return problem(409, "room_in_use", "%s", request->error.message);
    if (status != HF_OK)
        return problem_invalid(request);
    room_save(request->server, request->event);
    return room_get(request);
}

struct answer room_delete(struct request *request)
{
    hf_room *room = atomic_exchange(&request->event->room, NULL);
    http_wait_for_handlers(request->server->loops);
    hf_room_destroy(room);
    room_save(request->server, request->event);
    return (struct answer){204, NULL};
}
