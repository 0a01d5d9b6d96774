#include "dispatch/router.h"

#include "base/fields.h"
#include "common/integer.h"
#include "dispatch/idempotency.h"
#include "dispatch/identity.h"
#include "dispatch/writer_thread.h"

#include <stdio.h>
#include <string.h>

/* `placeholder` starts at {event}, {id}, or a part of a file's path, which is only checked. */
static bool capture(struct request *request, const char *placeholder, const char *text,
                    size_t length)
{
    char other[MAX_EVENT_NAME + 1];
    char *copy = placeholder[1] == 'e' ? request->event_name : other;
    if (length > MAX_EVENT_NAME)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return placeholder[1] == 'i' ? integer_parse_canonical(copy, 1, INT64_MAX, &request->id)
                                 : is_plain_name(copy);
}

static bool matches(struct request *request, const struct route *route)
{
    const char *pattern = route->path, *path = request->http->path;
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
    return *path == '\0' && (!(route->flags & DEMO_ONLY) || request->server->options.demo);
}

/* A HEAD is handled as a GET, and the connection leaves the body out. */
static const struct route *find_route(const struct route *routes, struct request *request)
{
    const llhttp_method_t asked = request->http->method;
    const llhttp_method_t method = asked == HTTP_HEAD ? HTTP_GET : asked;
    for (const struct route *route = routes; route->path; route++)
        if (route->method == method && matches(request, route))
            return route;
    return NULL;
}

static struct answer no_route(const struct route *routes, struct request *request)
{
    char methods[64] = "", header[96], *end = methods;
    for (const struct route *route = routes; route->path; route++) {
        if (!matches(request, route))
            continue;
        end = stpcpy(end, end == methods ? "" : ", ");
        end = stpcpy(end,
                     route->method == HTTP_GET ? "GET, HEAD" : llhttp_method_name(route->method));
    }
    if (end == methods)
        return problem(404, "no_route", "There is no such route. /openapi.json lists them.");
    snprintf(header, sizeof header, "Allow: %s\r\n", methods);
    return request_answer(request, problem(405, "no_method", "This route takes %s.", methods),
                          &(struct http_response){.headers = header});
}

static struct answer unauthorized(const struct request *request)
{
    const char *cookie = request->route->access == BUYER ? ", or a cookie from POST /session" : "";
    return request_answer(request, problem(401, "unauthorized", "Send the bearer token%s.", cookie),
                          &(struct http_response){.headers = "WWW-Authenticate: Bearer\r\n"});
}

/* Refuses headers that the server would otherwise ignore, and so do other than what was asked. */
static bool check_headers(struct request *request)
{
    static const char *const single[] = {"Authorization", "Idempotency-Key"};
    static const char *const unsupported[] = {"If-Match", "If-None-Match", "Content-Range"};
    for (size_t i = 0; i < sizeof single / sizeof *single; i++)
        if (http_header(request->http, single[i], 1))
            return fail(&request->error, "The %s header is given twice.", single[i]);
    if (request->route->method == HTTP_GET)
        return true;
    for (size_t i = 0; i < sizeof unsupported / sizeof *unsupported; i++)
        if (http_header(request->http, unsupported[i], 0))
            return fail(&request->error, "The %s header is not supported.", unsupported[i]);
    return true;
}

/* A query is ignored, unless it names one of the route's fields that the body lacks: refund?seats=4
 * must not refund the whole order. */
static bool check_query(struct request *request)
{
    for (const char *at = request->http->query; *at; at += strspn(at, "&")) {
        const size_t length = strcspn(at, "=&[%");
        if (fields_include(request->route->fields, at, length) &&
            !json_object_getn(request->body, at, length))
            return fail(&request->error, "\"%.*s\" belongs in the JSON body, not in the query.",
                        (int)length, at);
        at += strcspn(at, "&");
    }
    return true;
}

static bool read_body(struct request *request)
{
    const struct http_request *http = request->http;
    if (http->body_size == 0)
        return true;
    json_error_t fault;
    request->body = json_loadb(http->body, http->body_size, JSON_REJECT_DUPLICATES, &fault);
    if (!request->body)
        return fail(&request->error, "The body is not JSON: %s, at byte %d.", fault.text,
                    fault.position);
    return fields_known(&request->error, request->body, request->route->fields);
}

static void name_caller(const struct request *request)
{
    if (request->back_end)
        http_name_caller(request->connection, request->read_only ? "read_only" : "back_end");
    else
        http_name_caller(request->connection, buyer_name(request->server, request->guest).text);
}

/* False, with `refusal` set, if the route is not for this caller. */
static bool check_caller(struct request *request, struct answer *refusal)
{
    const struct route *route = request->route;
    const struct options *options = &request->server->options;
    const enum access access =
        route->flags & METRICS && options->private_metrics ? BACK_END : route->access;
    if (access == ANYONE)
        return true;
    if (!identify(request)) {
        *refusal = unauthorized(request);
        return false;
    }
    if (options->request_log)
        name_caller(request);
    if (access == BACK_END && !request->back_end)
        *refusal = problem(403, "back_end_only", "Only the shop's back end may do this.");
    else if (request->read_only && (route->method != HTTP_GET || route->flags & TELLS_SECRETS))
        *refusal = problem(403, "read_only", "The read-only token may not do this.");
    else
        return true;
    return false;
}

static struct answer handle(const struct route *routes, struct request *request)
{
    if (atomic_load(&request->server->stopping))
        return problem(503, "stopping", "The server is stopping.");
    const struct route *route = request->route = find_route(routes, request);
    if (!route)
        return no_route(routes, request);
    struct answer refusal;
    if (!check_caller(request, &refusal))
        return refusal;
    if (!check_headers(request) || !idempotency_read_key(request) || !read_body(request) ||
        !check_query(request))
        return problem_invalid(request);
    if (request->event_name[0]) {
        request->event = event_find(request->server, request->event_name);
        if (!request->event && !(route->flags & EVENT_MAY_BE_CLOSED))
            return problem_no_event(request);
    }
    return route->on_loop ? route->on_loop(request) : (struct answer){ANSWER_FROM_WRITER, NULL};
}

void router_dispatch(const struct route *routes, struct request *request)
{
    hf_catalog_enter(request->server->catalog);
    struct answer answer = handle(routes, request);
    hf_catalog_leave(request->server->catalog);

    if (answer.status == ANSWER_FROM_WRITER) {
        if (writer_thread_submit(request))
            return;
        answer = problem(503, "busy", "Too many requests are waiting for the database.");
    }
    if (answer.status != ANSWER_SENT)
        request_answer(request, answer, NULL);
    json_decref(request->body);
}
