/* Operating events. These run on the clerk: each changes the engine and then writes the change. */
#include "api/handlers.h"
#include "api/refusals.h"
#include "fields.h"
#include "http/loop.h"
#include "record/clerk.h"
#include "record/outbox.h"
#include "record/restart.h"
#include "record/store.h"

#include <stdlib.h>
#include <string.h>

struct answer admin_open(struct call *call)
{
    if (!call->body)
        call->body = json_object();
    if (call->event)
        return json_equal(call->body, call->event->settings)
                   ? site_event(call)
                   : problem(409, "exists",
                             "The event is open with other settings. Retire it "
                             "first; opening it again brings back its sales.");
    call->event = restart_open_event(call->server, call->event_name, call->body, &call->error);
    if (!call->event)
        return problem_with_body(call);
    return (struct answer){201, site_event(call).body};
}

struct answer admin_retire(struct call *call)
{
    struct server *server = call->server;
    outbox_collect(server, call->event);
    store_write(server->store, "UPDATE events SET retired = 1 WHERE name = ?", "[s]",
                call->event_name);
    atomic_store(&call->event->retired, true);
    hf_catalog_retire(server->catalog, call->event_name);
    return (struct answer){204, NULL};
}

struct answer admin_set_limit(struct call *call)
{
    hf_error *error = &call->error;
    fields_require(error, call->body, "limit");
    const char *name = text_at(call->body, "scope");
    hf_scope scope = scope_named(name);
    if (scope == HF_SCOPE_NONE)
        fail(error, "\"scope\" must be \"sale\", \"area\" or \"quota\".");
    else if (scope != HF_SCOPE_SALE)
        fields_require(error, call->body, "id");
    uint32_t id = field_number(error, call->body, "id", 0, INT32_MAX, 0);
    uint32_t limit = json_is_null(json_object_get(call->body, "limit"))
                         ? HF_NO_LIMIT
                         : field_number(error, call->body, "limit", 0, INT32_MAX, 0);
    if (!failed(error) && hf_sale_set_limit(call->event->sale, scope, id, limit) != HF_OK)
        fail(error, "There is no %s %u with a limit. Seats are blocked instead.", name, id);
    if (failed(error))
        return problem_with_body(call);
    store_write(call->server->store, "REPLACE INTO limits VALUES (?, ?, ?, ?)", "[ssII]",
                call->event_name, name, (json_int_t)id, (json_int_t)limit);
    return (struct answer){204, NULL};
}

static const json_t *read_seats(struct call *call)
{
    fields_require(&call->error, call->body, "seats");
    const json_t *seats = field_array(&call->error, call->body, "seats");
    for (size_t i = 0; i < json_array_size(seats); i++) {
        uint32_t seat = value_number(&call->error, json_array_get(seats, i), "seats", 0, INT32_MAX);
        if (seat >= call->event->size.seats)
            fail(&call->error, "There is no seat %u.", seat);
    }
    return failed(&call->error) ? NULL : seats;
}

static uint32_t seat_at(const json_t *seats, size_t index)
{
    return (uint32_t)json_integer_value(json_array_get(seats, index));
}

/* All or nothing. Returns how many come before the first seat that is taken. */
static size_t block_all(hf_sale *sale, const json_t *seats)
{
    size_t count = json_array_size(seats), done = 0;
    uint8_t *before = must(calloc(count + 1, 1));
    for (; done < count; done++) {
        hf_sale_seat_states(sale, seat_at(seats, done), 1, &before[done]);
        if (hf_sale_block(sale, seat_at(seats, done)) != HF_OK)
            break;
    }
    for (size_t i = 0; done < count && i < done; i++)
        if (before[i] != HF_SEAT_BLOCKED)
            hf_sale_unblock(sale, seat_at(seats, i));
    free(before);
    return done;
}

struct answer admin_block(struct call *call)
{
    const json_t *seats = read_seats(call);
    if (!seats)
        return problem_with_body(call);
    size_t blocked = block_all(call->event->sale, seats);
    if (blocked < json_array_size(seats))
        return refusal_of_seat(call->event, seat_at(seats, blocked));
    for (size_t i = 0; i < blocked; i++)
        store_write(call->server->store, "REPLACE INTO blocks VALUES (?, ?)", "[sI]",
                    call->event_name, (json_int_t)seat_at(seats, i));
    return (struct answer){204, NULL};
}

struct answer admin_unblock(struct call *call)
{
    const json_t *seats = read_seats(call);
    if (!seats)
        return problem_with_body(call);
    for (size_t i = 0; i < json_array_size(seats); i++) {
        hf_sale_unblock(call->event->sale, seat_at(seats, i));
        store_write(call->server->store, "DELETE FROM blocks WHERE event = ? AND seat = ?", "[sI]",
                    call->event_name, (json_int_t)seat_at(seats, i));
    }
    return (struct answer){204, NULL};
}

/* The engine's audit needs the sale to itself, so every loop waits while it runs. */
struct answer admin_audit(struct call *call)
{
    struct server *server = call->server;
    hf_error found = {{0}};
    hf_count count = {0};
    loops_pause(server);
    hf_sale_audit(call->event->sale, &found);
    hf_sale_count(call->event->sale, HF_SCOPE_SALE, 0, &count);
    loops_resume(server);

    json_t *row = store_row(server->store,
                            "SELECT coalesce(sum(units), 0) AS units FROM orders "
                            "WHERE event = ? AND NOT refunded",
                            "[s]", call->event_name);
    int64_t recorded = integer_at(row, "units");
    json_decref(row);
    if (store_failed(server->store))
        return clerk_unavailable();
    if (recorded != count.sold)
        fail(&found, "%u units are sold, but %lld are recorded.", count.sold, (long long)recorded);
    if (failed(&found))
        return problem(500, "corrupt", "%s", found.message);
    return (struct answer){200, json_pack("{sssIsI}", "audit", "clean", "held",
                                          (json_int_t)count.held, "sold", (json_int_t)count.sold)};
}
