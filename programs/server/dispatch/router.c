#include "dispatch/router.h"

#include "base/fields.h"
#include "dispatch/identity.h"
#include "dispatch/writer_thread.h"
#include "http/connection.h"

#include <stdio.h>
#include <string.h>

/* `place` starts at {event}, {file} or {id}. */
static bool capture(struct request *request, const char *place, const char *text, size_t length)
{
    char id[MAX_EVENT_NAME + 1];
    char *copy = place[1] == 'e' ? request->event_name : place[1] == 'f' ? request->file : id;
    if (length > MAX_EVENT_NAME)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy == id ? parse_decimal(id, INT64_MAX, &request->id) && request->id
                      : is_plain_name(copy);
}

static bool matches(struct request *request, const char *pattern, const char *path)
{
    request->event_name[0] = '\0';
    request->id = 0;
    while (*pattern) {
        if (*pattern == '{') {
            size_t length = strcspn(path, "/");
            if (!capture(request, pattern, path, length))
                return false;
            path += length;
            pattern += strcspn(pattern, "/");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0';
}

static bool is_offered(const struct request *request, const struct route *route)
{
    return !(route->flags & DEMO_ONLY) || request->server->options.demo;
}

static const struct route *find_route(struct request *request, const char *path)
{
    enum evhttp_cmd_type method = evhttp_request_get_command(request->http);
    for (const struct route *route = routes; route->path; route++)
        if (route->method == method && matches(request, route->path, path) &&
            is_offered(request, route))
            return route;
    return NULL;
}

static struct answer no_route(struct request *request, const char *path)
{
    unsigned methods = 0;
    for (const struct route *route = routes; route->path; route++)
        if (matches(request, route->path, path) && is_offered(request, route))
            methods |= route->method;
    if (!methods)
        return problem(404, "no_route", "There is no such route. /openapi.json lists them.");
    char allowed[32];
    snprintf(allowed, sizeof allowed, "%s%s%s%s", methods & EVHTTP_REQ_GET ? ", GET" : "",
             methods & EVHTTP_REQ_POST ? ", POST" : "", methods & EVHTTP_REQ_PUT ? ", PUT" : "",
             methods & EVHTTP_REQ_DELETE ? ", DELETE" : "");
    request_add_header(request, "Allow", allowed + 2);
    return problem(405, "no_method", "This route takes %s.", allowed + 2);
}

static bool read_key(struct request *request)
{
    const char *key = request_header(request, "Idempotency-Key");
    if (!key)
        return true;
    size_t length = 0;
    while (key[length] >= ' ' && key[length] <= '~')
        length++;
    if (length == 0 || length > MAX_NAME_BYTES || key[length])
        return fail(&request->error, "Idempotency-Key takes 1 to %d printable ASCII characters.",
                    MAX_NAME_BYTES);
    memcpy(request->key.text, key, length + 1);
    return true;
}

static bool read_body(struct request *request, struct evbuffer *input)
{
    size_t size = evbuffer_get_length(input);
    if (size == 0)
        return true;
    json_error_t fault;
    request->body =
        json_loadb((const char *)evbuffer_pullup(input, -1), size, JSON_REJECT_DUPLICATES, &fault);
    if (!request->body)
        return fail(&request->error, "The body is not JSON: %s, at byte %d.", fault.text,
                    fault.position);
    return fields_known(&request->error, request->body, request->route->fields);
}

static struct answer handle(struct request *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request->http));
    if (atomic_load(&request->server->stopping))
        return problem(503, "stopping", "The server is stopping.");
    const struct route *route = request->route = find_route(request, path ? path : "");
    if (!route)
        return no_route(request, path ? path : "");
    if (route->access != ANYONE && !identify(request))
        return problem(401, "unauthorized", "Send the bearer token%s.",
                       route->access == BUYER ? ", or a cookie from POST /session" : "");
    if (route->access == BACK_END && !request->back_end)
        return problem(403, "back_end_only", "Only the shop's back end may do this.");

    struct evbuffer *input = evhttp_request_get_input_buffer(request->http);
    if (evbuffer_get_length(input) > MAX_BODY_BYTES)
        return problem(413, "too_large", "A body has at most %d bytes.", MAX_BODY_BYTES);
    if (!read_key(request) || !read_body(request, input))
        return problem_with_body(request);
    if (request->event_name[0]) {
        request->event = event_find(request->server, request->event_name);
        if (!request->event && !(route->flags & EVENT_MAY_BE_CLOSED))
            return problem_no_event(request);
    }
    return route->on_loop ? route->on_loop(request) : (struct answer){ANSWER_FROM_WRITER, NULL};
}

void router_dispatch(struct loop *loop, struct evhttp_request *http)
{
    struct request request = {.server = loop->server, .loop = loop, .http = http};
    hf_catalog_enter(loop->server->catalog);
    struct answer answer = handle(&request);
    hf_catalog_leave(loop->server->catalog);

    if (answer.status == ANSWER_FROM_WRITER) {
        if (writer_thread_submit(&request)) {
            connection_touch(loop, http, CONNECTION_WAITING);
            return;
        }
        answer = problem(503, "busy", "Too many requests are waiting for the database.");
    }
    if (answer.status != ANSWER_SENT)
        request_reply(&request, answer);
    json_decref(request.body);
}
