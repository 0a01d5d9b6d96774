/* Operating events. These handlers run on the writer thread. Each changes the engine first, and
 * then writes the change to the database. */
#include "api/admin.h"

#include "api/handlers.h"
#include "api/refusals.h"
#include "base/fields.h"
#include "dispatch/writer_thread.h"
#include "http/loops.h"
#include "storage/database.h"
#include "storage/outbox.h"
#include "storage/restart.h"

#include <stdlib.h>
#include <string.h>

struct answer admin_open(struct request *request)
{
    if (!request->body)
        request->body = json_object();
    if (request->event) {
        if (!json_equal(request->body, request->event->settings))
            return problem(409, "exists",
                           "The event is open with other settings. Retire it first; opening it "
                           "again brings back its sales.");
        restart_reset_limits(request->server, request->event);
        return site_event(request);
    }
    request->event =
        restart_open_event(request->server, request->event_name, request->body, &request->error);
    if (!request->event)
        return problem_invalid(request);
    return (struct answer){201, site_event(request).body};
}

struct answer admin_retire(struct request *request)
{
    struct server *server = request->server;
    outbox_collect(server, request->event);
    database_write(server->database, "UPDATE events SET retired = 1 WHERE name = ?", "[s]",
                   request->event_name);
    atomic_store(&request->event->retired, true);
    hf_catalog_retire(server->catalog, request->event_name);
    return (struct answer){204, NULL};
}

bool admin_read_scope(struct request *request, hf_scope *scope, uint32_t *id)
{
    hf_error *error = &request->error;
    const char *name = text_at(request->body, "scope");
    *scope = scope_named(name);
    if (*scope == HF_SCOPE_NONE)
        fail(error, "\"scope\" must be \"sale\", \"area\" or \"quota\".");
    else if (*scope != HF_SCOPE_SALE)
        fields_require(error, request->body, "id");
    *id = field_number(error, request->body, "id", 0, INT32_MAX, 0);
    uint32_t limit;
    if (hf_sale_get_limit(request->event->sale, *scope, *id, &limit) != HF_OK)
        fail(error, "There is no %s %u with a limit. Seats are blocked instead.", name, *id);
    return !failed(error);
}

struct answer admin_set_limit(struct request *request)
{
    hf_error *error = &request->error;
    fields_require(error, request->body, "limit");
    uint32_t limit = json_is_null(json_object_get(request->body, "limit"))
                         ? HF_NO_LIMIT
                         : field_number(error, request->body, "limit", 0, INT32_MAX, 0);
    hf_scope scope;
    uint32_t id;
    if (!admin_read_scope(request, &scope, &id))
        return problem_invalid(request);
    const hf_status status = hf_sale_set_limit(request->event->sale, scope, id, limit);
    if (status != HF_OK)
        return refusal_of_hold(status);
    database_write(request->server->database, "REPLACE INTO limits VALUES (?, ?, ?, ?)", "[ssII]",
                   request->event_name, scope_name(scope), (json_int_t)id, (json_int_t)limit);
    return (struct answer){204, NULL};
}

const json_t *admin_read_seats(struct request *request)
{
    fields_require(&request->error, request->body, "seats");
    const json_t *seats = field_array(&request->error, request->body, "seats");
    for (size_t i = 0; i < json_array_size(seats); i++) {
        uint32_t seat =
            value_number(&request->error, json_array_get(seats, i), "seats", 0, INT32_MAX);
        if (seat >= request->event->size.seats)
            fail(&request->error, "There is no seat %u.", seat);
    }
    return failed(&request->error) ? NULL : seats;
}

static uint32_t seat_at(const json_t *seats, size_t index)
{
    return (uint32_t)json_integer_value(json_array_get(seats, index));
}

/* Blocks all the seats or none. Returns the index of the first taken seat, or else the count. */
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

struct answer admin_block(struct request *request)
{
    const json_t *seats = admin_read_seats(request);
    if (!seats)
        return problem_invalid(request);
    size_t blocked = block_all(request->event->sale, seats);
    if (blocked < json_array_size(seats))
        return refusal_of_seat(request->event, seat_at(seats, blocked));
    for (size_t i = 0; i < blocked; i++)
        database_write(request->server->database, "REPLACE INTO blocks VALUES (?, ?)", "[sI]",
                       request->event_name, (json_int_t)seat_at(seats, i));
    return (struct answer){204, NULL};
}

struct answer admin_unblock(struct request *request)
{
    const json_t *seats = admin_read_seats(request);
    if (!seats)
        return problem_invalid(request);
    for (size_t i = 0; i < json_array_size(seats); i++) {
        hf_sale_unblock(request->event->sale, seat_at(seats, i));
        database_write(request->server->database, "DELETE FROM blocks WHERE event = ? AND seat = ?",
                       "[sI]", request->event_name, (json_int_t)seat_at(seats, i));
    }
    return (struct answer){204, NULL};
}

/* The engine's audit needs the sale to itself, so every loop waits while it runs. */
struct answer admin_audit(struct request *request)
{
    struct server *server = request->server;
    hf_error found = {{0}};
    hf_count count = {0};
    http_pause(server->loops);
    hf_sale_audit(request->event->sale, &found);
    hf_sale_count(request->event->sale, HF_SCOPE_SALE, 0, &count);
    http_resume(server->loops);

    json_t *row = database_row(server->database,
                               "SELECT coalesce(sum(units), 0) AS units FROM orders "
                               "WHERE event = ? AND NOT refunded",
                               "[s]", request->event_name);
    int64_t recorded = integer_at(row, "units");
    json_decref(row);
    if (database_failed(server->database))
        return problem_database_stalled();
    if (recorded != count.sold)
        fail(&found, "%u units are sold, but %lld are recorded.", count.sold, (long long)recorded);
    if (failed(&found))
        return problem(500, "corrupt", "%s", found.message);
    return (struct answer){200, json_pack("{sssIsI}", "audit", "clean", "held",
                                          (json_int_t)count.held, "sold", (json_int_t)count.sold)};
}
