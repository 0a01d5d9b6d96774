#include "http/call.h"

#include "fields.h"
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

void problem_begin(struct draft *draft, int status, const char *code, const char *detail)
{
    draft_begin(draft);
    draft_string(draft, "title", title_of(status));
    draft_number(draft, "status", (uint64_t)status);
    draft_string(draft, "code", code);
    draft_string(draft, "detail", detail);
}

struct answer problem(int status, const char *code, const char *format, ...)
{
    char detail[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);

    struct draft draft;
    problem_begin(&draft, status, code, detail);
    return (struct answer){status, draft_end(&draft)};
}

struct answer problem_with_body(const struct call *call)
{
    return problem(400, "invalid", "%s", call->error.message);
}

struct answer problem_no_event(const struct call *call)
{
    return problem(404, "no_event", "No event named \"%s\" is open.", call->event_name);
}

void call_add_header(const struct call *call, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(call->request), name, value);
}

const char *call_header(const struct call *call, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(call->request), name);
}

struct answer call_send(const struct call *call, int status, const char *type)
{
    if (type)
        call_add_header(call, "Content-Type", type);
    if (evhttp_request_get_command(call->request) == EVHTTP_REQ_HEAD)
        evbuffer_drain(evhttp_request_get_output_buffer(call->request), SIZE_MAX);
    atomic_fetch_add_explicit(&call->loop->responses[status / 100], 1, memory_order_relaxed);
    evhttp_send_reply(call->request, status, title_of(status), NULL);
    return (struct answer){ANSWER_SENT, NULL};
}

void call_reply(const struct call *call, struct answer answer)
{
    const char *type = NULL;
    if (answer.body) {
        type = answer.status >= 400 ? "application/problem+json" : "application/json";
        struct evbuffer *output = evhttp_request_get_output_buffer(call->request);
        if (json_is_string(answer.body))
            evbuffer_add(output, json_string_value(answer.body), json_string_length(answer.body));
        else
            json_append_to(answer.body, output);
        json_decref(answer.body);
    }
    if (answer.status == 401)
        call_add_header(call, "WWW-Authenticate", "Bearer");
    if (answer.status == 503)
        call_add_header(call, "Retry-After", "1");
    call_send(call, answer.status, type);
}
