/* Operating events. These handlers run on the writer thread. */
#include "api/operating/admin.h"

#include "api/shared/handlers.h"
#include "api/shared/refusals.h"
#include "base/fields.h"
#include "dispatch/writer_thread.h"
#include "http/loops.h"
#include "storage/database/database.h"
#include "storage/lifecycle/opening.h"

#include <stdlib.h>
#include <string.h>

static bool has_fixed_settings_of(json_t *settings, const json_t *other)
{
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *name = json_object_iter_key(at);
        if (!fields_include(LIVE_EVENT_FIELDS, name, strlen(name)) &&
            !json_equal(json_object_iter_value(at), json_object_get(other, name)))
            return false;
    }
    return true;
}

static struct answer not_done(const struct request *request, hf_status status)
{
    if (status == HF_CORRUPT)
        return problem(500, "corrupt", "The event is damaged: %s", request->error.message);
    return status == HF_IO ? problem_database_stalled() : problem_invalid(request);
}

static void reset_limits(void *event)
{
    event_reset_limits(event);
}

static hf_status change_settings(struct request *request)
{
    struct sale_event *event = request->event;
    if (!json_equal(request->body, event->settings))
        return opening_change(request->server, event, request->body, &request->error);
    return database_transact(request->server->database, reset_limits, event, NULL) == DURABLE
               ? HF_OK
               : HF_IO;
}

struct answer admin_open(struct request *request)
{
    const struct sale_event *open = request->event;
    if (!request->body)
        request->body = json_object();
    if (open && !(has_fixed_settings_of(request->body, open->settings) &&
                  has_fixed_settings_of(open->settings, request->body)))
        return problem(409, "exists",
                       "The event is open with other settings, and only these can change: %s. For "
                       "the rest, retire it first; opening it again brings back its sales.",
                       LIVE_EVENT_FIELDS);
    const hf_status status =
        open ? change_settings(request)
             : opening_open(request->server, request->event_name, request->body, &request->error);
    if (status != HF_OK)
        return not_done(request, status);
    request->event = event_find(request->server, request->event_name);
    return (struct answer){open ? 200 : 201, site_event(request).body};
}

struct answer admin_retire(struct request *request)
{
    const hf_status status = opening_retire(request->server, request->event, &request->error);
    return status == HF_OK ? (struct answer){204, NULL} : not_done(request, status);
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
    return status == HF_OK ? (struct answer){204, NULL} : refusal_of_hold(status);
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

/* Blocks all the seats, or none if one is taken. */
struct answer admin_block(struct request *request)
{
    const json_t *seats = admin_read_seats(request);
    if (!seats)
        return problem_invalid(request);
    hf_sale *sale = request->event->sale;
    size_t count = json_array_size(seats), done = 0;
    uint8_t *before = must(calloc(count + 1, 1));
    hf_status status = HF_OK;
    for (; done < count; done++) {
        hf_sale_seat_states(sale, seat_at(seats, done), 1, &before[done]);
        if ((status = hf_sale_block(sale, seat_at(seats, done))) != HF_OK)
            break;
    }
    for (size_t i = 0; done < count && i < done; i++)
        if (before[i] != HF_SEAT_BLOCKED)
            hf_sale_unblock(sale, seat_at(seats, i));
    free(before);
    if (status == HF_BEHIND)
        return problem_database_stalled();
    return status == HF_OK ? (struct answer){204, NULL}
                           : refusal_of_seat(request->event, seat_at(seats, done));
}

struct answer admin_unblock(struct request *request)
{
    const json_t *seats = admin_read_seats(request);
    if (!seats)
        return problem_invalid(request);
    for (size_t i = 0; i < json_array_size(seats); i++)
        if (hf_sale_unblock(request->event->sale, seat_at(seats, i)) == HF_BEHIND)
            return problem_database_stalled();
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
