/* The page, a browser's session, and what the server says of itself. */
#include "api/handlers.h"
#include "base/assets.h"
#include "dispatch/identity.h"

#include <string.h>

struct answer site_health(struct request *request)
{
    if (atomic_load(&request->server->database_stalled))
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

static struct answer send_asset(const struct request *request, const char *name)
{
    const struct asset *asset = public_assets;
    while (asset->name && strcmp(asset->name, name) != 0)
        asset++;
    if (!asset->name)
        return problem(404, "no_route", "There is no such file.");
    request_add_header(
        request, "Content-Security-Policy",
        "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'");
    request_add_header(request, "X-Content-Type-Options", "nosniff");
    request_add_header(request, "Cache-Control", "no-cache");
    evbuffer_add_reference(evhttp_request_get_output_buffer(request->http), asset->bytes,
                           asset->size, NULL, NULL);
    return request_send(request, 200, type_of(name));
}

struct answer site_page(struct request *request)
{
    if (!identify(request))
        identity_issue(request);
    return send_asset(request, "index.html");
}

struct answer site_asset(struct request *request)
{
    return send_asset(request, request->file);
}

struct answer site_openapi(struct request *request)
{
    return send_asset(request, "openapi.json");
}

struct answer site_session(struct request *request)
{
    if (!identify(request) || request->back_end)
        identity_issue(request);
    const struct name buyer = buyer_name(request->server, request->guest);
    return (struct answer){
        200, json_pack("{sssb}", "buyer", buyer.text, "demo", request->server->options.demo)};
}

static json_t *describe_event(struct sale_event *event)
{
    return json_pack("{sssIsIsIsIsb}", "name", event->name, "seats", (json_int_t)event->size.seats,
                     "hold_ttl_ms", (json_int_t)event->hold_ttl_ms, "max_lifetime_ms",
                     (json_int_t)event->max_lifetime_ms, "buyer_limit",
                     (json_int_t)event->buyer_limit, "waiting_room",
                     atomic_load(&event->room) != NULL);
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
