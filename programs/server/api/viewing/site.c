/* The pages, a browser's session, and what the server says of itself. */
#include "api/shared/handlers.h"
#include "base/assets.h"
#include "dispatch/identity.h"
#include "model/buyers/access_codes.h"

#include <stdio.h>
#include <string.h>

static const char asset_headers[] = "Content-Security-Policy: default-src 'self'; img-src data:; "
                                    "base-uri 'none'; frame-ancestors 'none'\r\n"
                                    "X-Content-Type-Options: nosniff\r\n";

struct answer site_health(struct request *request)
{
    if (atomic_load(&request->server->database_health.stalled))
        return problem(503, "record_stalled", "The database cannot be written.");
    return (struct answer){200, json_pack("{ss}", "status", "ok")};
}

static const char *type_of(const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (strcmp(suffix, ".html") == 0)
        return "text/html; charset=utf-8";
    if (strcmp(suffix, ".css") == 0)
        return "text/css; charset=utf-8";
    return strcmp(suffix, ".js") == 0 ? "text/javascript; charset=utf-8" : "application/json";
}

static struct answer send_asset(const struct request *request, const char *name,
                                const char *cache_control, const char *headers)
{
    const struct asset *asset = public_assets;
    while (asset->name && strcmp(asset->name, name) != 0)
        asset++;
    if (!asset->name)
        return problem(404, "no_route", "There is no such file.");
    return request_respond(request, &(struct http_response){.status = 200,
                                                            .type = type_of(name),
                                                            .cache_control = cache_control,
                                                            .headers = headers,
                                                            .body = (const char *)asset->bytes,
                                                            .body_size = asset->size});
}

/* A shared cache that kept an answer with a cookie would make all its users one buyer. */
struct answer site_page(struct request *request)
{
    const struct set_cookie cookie =
        identify(request) ? (struct set_cookie){""} : identity_issue(request);
    char headers[sizeof asset_headers + sizeof cookie.line];
    snprintf(headers, sizeof headers, "%s%s", asset_headers, cookie.line);
    return send_asset(request, "index.html",
                      cookie.line[0] ? "private, no-store" : "private, no-cache", headers);
}

struct answer site_admin(struct request *request)
{
    return send_asset(request, "admin.html", "no-cache", asset_headers);
}

struct answer site_asset(struct request *request)
{
    return send_asset(request, request->http->path + strlen("/assets/"), "no-cache", asset_headers);
}

struct answer site_openapi(struct request *request)
{
    return send_asset(request, "openapi.json", "no-store", asset_headers);
}

struct answer site_session(struct request *request)
{
    const bool has_cookie = identify(request) && !request->back_end;
    const struct set_cookie cookie = has_cookie ? (struct set_cookie){""} : identity_issue(request);
    const struct name buyer = buyer_name(request->server, request->guest);
    json_t *body = json_pack("{sssb}", "buyer", buyer.text, "demo", request->server->options.demo);
    return request_answer(
        request, (struct answer){200, body},
        &(struct http_response){.cache_control = "private, no-store", .headers = cookie.line});
}

static json_t *describe_event(struct sale_event *event)
{
    const bool ttl_cut = event->hold_ttl_ms > event->max_lifetime_ms;
    const struct {
        const char *name;
        uint32_t value;
    } numbers[] = {
        {"seats", event->size.seats},
        {"hold_ttl_ms", ttl_cut ? event->max_lifetime_ms : event->hold_ttl_ms},
        {"max_lifetime_ms", event->max_lifetime_ms},
        {"offer_ttl_ms", event->waiting.offer_ttl_ms},
        {"buyer_limit", event->buyer_limit},
        {"browser_limit", event->browser_limits.units},
        {"browser_carts", event->browser_limits.carts},
    };
    json_t *body = json_pack("{ssss}", "name", event->name, "tag", event->tag);
    json_t *restricted = json_array();
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        json_object_set_new(body, numbers[i].name, json_integer(numbers[i].value));
    for (uint32_t tariff = 0; tariff <= event_last_tariff(event); tariff++)
        if (event->back_end_only[tariff])
            json_array_append_new(restricted, json_integer(tariff));
    json_object_set_new(body, "back_end_tariffs", restricted);
    json_object_set_new(body, "has_access_codes",
                        json_boolean(access_codes_exist(event->access_codes)));
    json_t *tariffs = json_array();
    for (uint32_t tariff = 0; tariff <= event_last_tariff(event); tariff++)
        json_array_append_new(tariffs, tariff_describe(&event->tariffs[tariff]));
    json_object_set_new(body, "tariffs", tariffs);
    json_object_set_new(body, "browser_transfers", json_boolean(event->browser_transfers));
    json_object_set_new(body, "waiting_list", json_boolean(event->waiting.lists > 0));
    json_object_set_new(body, "waiting_room", json_boolean(atomic_load(&event->room)));
    json_object_update_new(body, json_deep_copy(event->labels));
    if (ttl_cut)
        json_object_set_new(body, "ttl_cut", json_true());
    return body;
}

static void list_event(struct sale_event *event, void *events)
{
    json_array_append_new(events, describe_event(event));
}

struct answer site_events(struct request *request)
{
    json_t *events = json_array();
    events_each(request->server, list_event, events);
    return (struct answer){200, json_pack("{so}", "events", events)};
}

struct answer site_event(struct request *request)
{
    return (struct answer){200, describe_event(request->event)};
}

struct answer site_layout(struct request *request)
{
    return request_respond(request, &(struct http_response){.status = 200,
                                                            .type = "application/json",
                                                            .shared_body = request->event->layout});
}
