#include "dispatch/request.h"

#include <curl/curl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool request_query(struct request *request, const char *name, struct name *value)
{
    const size_t name_length = strlen(name);
    const char *at = request->http->query;
    while (*at && (strncmp(at, name, name_length) != 0 || at[name_length] != '=')) {
        at += strcspn(at, "&");
        at += strspn(at, "&");
    }
    if (!*at)
        return false;
    at += name_length + 1;
    char *encoded = must(strndup(at, strcspn(at, "&")));
    for (char *plus = encoded; (plus = strchr(plus, '+')) != NULL;)
        *plus = ' ';
    int length;
    char *decoded = must(curl_easy_unescape(NULL, encoded, 0, &length));
    const bool fits = length <= MAX_NAME_BYTES && strlen(decoded) == (size_t)length;
    snprintf(value->text, sizeof value->text, "%s", decoded);
    curl_free(decoded);
    free(encoded);
    return fits ||
           fail(&request->error, "\"%s\" must be text of at most %d bytes.", name, MAX_NAME_BYTES);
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

struct answer problem_invalid(const struct request *request)
{
    return problem(400, "invalid", "%s", request->error.message);
}

struct answer problem_no_event(const struct request *request)
{
    return problem(404, "no_event", "No event named \"%s\" is open.", request->event_name);
}

struct answer request_respond(const struct request *request, const struct http_response *response)
{
    http_respond(request->connection, response);
    return (struct answer){ANSWER_SENT, NULL};
}

struct answer request_answer(const struct request *request, struct answer answer,
                             const struct http_response *extra)
{
    struct http_response response = extra ? *extra : (struct http_response){0};
    response.status = answer.status;
    char *dumped = NULL;
    if (answer.body) {
        response.type = answer.status >= 400 ? PROBLEM_TYPE : "application/json";
        if (json_is_string(answer.body))
            response.body = json_string_value(answer.body);
        else
            response.body = dumped = must(json_dumps(answer.body, JSON_COMPACT));
        response.body_size = strlen(response.body);
    }
    const struct answer sent = request_respond(request, &response);
    free(dumped);
    json_decref(answer.body);
    return sent;
}
