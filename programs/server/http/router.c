#include "http/router.h"

#include "fields.h"
#include "http/connection.h"
#include "http/identity.h"
#include "record/clerk.h"

#include <stdio.h>
#include <string.h>

/* `place` starts at {event}, {file} or {id}. */
static bool capture(struct call *call, const char *place, const char *text, size_t length)
{
    char id[MAX_EVENT_NAME + 1];
    char *copy = place[1] == 'e' ? call->event_name : place[1] == 'f' ? call->file : id;
    if (length > MAX_EVENT_NAME)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy == id ? parse_decimal(id, INT64_MAX, &call->id) && call->id : is_plain_name(copy);
}

static bool matches(struct call *call, const char *pattern, const char *path)
{
    call->event_name[0] = '\0';
    call->id = 0;
    while (*pattern) {
        if (*pattern == '{') {
            size_t length = strcspn(path, "/");
            if (!capture(call, pattern, path, length))
                return false;
            path += length;
            pattern += strcspn(pattern, "/");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return *path == '\0';
}

static bool is_offered(const struct call *call, const struct route *route)
{
    return !(route->flags & DEMO_ONLY) || call->server->options.demo;
}

static const struct route *find_route(struct call *call, const char *path)
{
    enum evhttp_cmd_type method = evhttp_request_get_command(call->request);
    for (const struct route *route = routes; route->path; route++)
        if (route->method == method && matches(call, route->path, path) && is_offered(call, route))
            return route;
    return NULL;
}

static struct answer no_route(struct call *call, const char *path)
{
    unsigned methods = 0;
    for (const struct route *route = routes; route->path; route++)
        if (matches(call, route->path, path) && is_offered(call, route))
            methods |= route->method;
    if (!methods)
        return problem(404, "no_route", "There is no such route. /openapi.json lists them.");
    char allowed[32];
    snprintf(allowed, sizeof allowed, "%s%s%s%s", methods & EVHTTP_REQ_GET ? ", GET" : "",
             methods & EVHTTP_REQ_POST ? ", POST" : "", methods & EVHTTP_REQ_PUT ? ", PUT" : "",
             methods & EVHTTP_REQ_DELETE ? ", DELETE" : "");
    call_add_header(call, "Allow", allowed + 2);
    return problem(405, "no_method", "This route takes %s.", allowed + 2);
}

static bool read_key(struct call *call)
{
    const char *key = call_header(call, "Idempotency-Key");
    if (!key)
        return true;
    size_t length = 0;
    while (key[length] >= ' ' && key[length] <= '~')
        length++;
    if (length == 0 || length > MAX_NAME_BYTES || key[length])
        return fail(&call->error, "Idempotency-Key takes 1 to %d printable ASCII characters.",
                    MAX_NAME_BYTES);
    memcpy(call->key.text, key, length + 1);
    return true;
}

static bool read_body(struct call *call, struct evbuffer *input)
{
    size_t size = evbuffer_get_length(input);
    if (size == 0)
        return true;
    json_error_t fault;
    call->body =
        json_loadb((const char *)evbuffer_pullup(input, -1), size, JSON_REJECT_DUPLICATES, &fault);
    if (!call->body)
        return fail(&call->error, "The body is not JSON: %s, at byte %d.", fault.text,
                    fault.position);
    return fields_known(&call->error, call->body, call->route->fields);
}

static struct answer handle(struct call *call)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(call->request));
    if (atomic_load(&call->server->stopping))
        return problem(503, "stopping", "The server is stopping.");
    const struct route *route = call->route = find_route(call, path ? path : "");
    if (!route)
        return no_route(call, path ? path : "");
    if (route->access != ANYONE && !identify(call))
        return problem(401, "unauthorized", "Send the bearer token%s.",
                       route->access == BUYER ? ", or a cookie from POST /session" : "");
    if (route->access == BACK_END && !call->back_end)
        return problem(403, "back_end_only", "Only the shop's back end may do this.");

    struct evbuffer *input = evhttp_request_get_input_buffer(call->request);
    if (evbuffer_get_length(input) > MAX_BODY_BYTES)
        return problem(413, "too_large", "A body has at most %d bytes.", MAX_BODY_BYTES);
    if (!read_key(call) || !read_body(call, input))
        return problem_with_body(call);
    if (call->event_name[0]) {
        call->event = event_find(call->server, call->event_name);
        if (!call->event && !(route->flags & EVENT_MAY_BE_CLOSED))
            return problem_no_event(call);
    }
    return route->on_loop ? route->on_loop(call) : (struct answer){ANSWER_FROM_CLERK, NULL};
}

void router_dispatch(struct loop *loop, struct evhttp_request *request)
{
    struct call call = {.server = loop->server, .loop = loop, .request = request};
    hf_catalog_enter(loop->server->catalog);
    struct answer answer = handle(&call);
    hf_catalog_leave(loop->server->catalog);

    if (answer.status == ANSWER_FROM_CLERK) {
        if (clerk_submit(&call)) {
            connection_touch(loop, request, CONNECTION_WAITING);
            return;
        }
        answer = problem(503, "busy", "Too many requests are waiting for the database.");
    }
    if (answer.status != ANSWER_SENT)
        call_reply(&call, answer);
    json_decref(call.body);
}
