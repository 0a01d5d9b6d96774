#include "dispatch/request.h"

#include "base/fields.h"
#include "http/loop.h"

#include <stdarg.h>
#include <stdio.h>

static const char *title_of(int status)
{
    static const struct {
        int status;
        const char *title;
    } titles[] = {
        {200, "OK"},
        {201, "Created"},
        {204, "No Content"},
        {409, "Conflict"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {410, "Gone"},
        {413, "Content Too Large"},
        {422, "Unprocessable Content"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        if (titles[i].status == status)
            return titles[i].title;
    return "Internal Server Error";
}

void problem_begin(struct json_writer *json, int status, const char *code, const char *detail)
{
    json_write_begin(json);
    json_write_string(json, "title", title_of(status));
    json_write_number(json, "status", (uint64_t)status);
    json_write_string(json, "code", code);
    json_write_string(json, "detail", detail);
}

struct answer problem(int status, const char *code, const char *format, ...)
{
    char detail[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    struct json_writer json;
    problem_begin(&json, status, code, detail);
    return (struct answer){status, json_write_end(&json)};
}

struct answer problem_with_body(const struct request *request)
{
    return problem(400, "invalid", "%s", request->error.message);
}

struct answer problem_no_event(const struct request *request)
{
    return problem(404, "no_event", "No event named \"%s\" is open.", request->event_name);
}

void request_add_header(const struct request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request->http), name, value);
}

const char *request_header(const struct request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request->http), name);
}

struct answer request_send(const struct request *request, int status, const char *type)
{
    if (type)
        request_add_header(request, "Content-Type", type);
    if (evhttp_request_get_command(request->http) == EVHTTP_REQ_HEAD)
        evbuffer_drain(evhttp_request_get_output_buffer(request->http), SIZE_MAX);
    atomic_fetch_add_explicit(&request->loop->responses[status / 100], 1, memory_order_relaxed);
    evhttp_send_reply(request->http, status, title_of(status), NULL);
    return (struct answer){ANSWER_SENT, NULL};
}

void request_reply(const struct request *request, struct answer answer)
{
    const char *type = NULL;
    if (answer.body) {
        type = answer.status >= 400 ? "application/problem+json" : "application/json";
        struct evbuffer *output = evhttp_request_get_output_buffer(request->http);
        if (json_is_string(answer.body))
            evbuffer_add(output, json_string_value(answer.body), json_string_length(answer.body));
        else
            json_append_to(answer.body, output);
        json_decref(answer.body);
    }
    if (answer.status == 401)
        request_add_header(request, "WWW-Authenticate", "Bearer");
    if (answer.status == 503)
        request_add_header(request, "Retry-After", "1");
    request_send(request, answer.status, type);
}
