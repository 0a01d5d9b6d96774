/* The page, a browser's session, and what the server says of itself. */
#include "api/handlers.h"
#include "assets.h"
#include "http/identity.h"

#include <string.h>

struct answer site_health(struct call *call)
{
    if (atomic_load(&call->server->record_stalled))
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

static struct answer send_asset(const struct call *call, const char *name)
{
    const struct asset *asset = public_assets;
    while (asset->name && strcmp(asset->name, name) != 0)
        asset++;
    if (!asset->name)
        return problem(404, "no_route", "There is no such file.");
    call_add_header(call, "Content-Security-Policy",
                    "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'");
    call_add_header(call, "X-Content-Type-Options", "nosniff");
    call_add_header(call, "Cache-Control", "no-cache");
    evbuffer_add_reference(evhttp_request_get_output_buffer(call->request), asset->bytes,
                           asset->size, NULL, NULL);
    return call_send(call, 200, type_of(name));
}

struct answer site_page(struct call *call)
{
    if (!identify(call))
        identity_issue(call);
    return send_asset(call, "index.html");
}

struct answer site_asset(struct call *call)
{
    return send_asset(call, call->file);
}

struct answer site_openapi(struct call *call)
{
    return send_asset(call, "openapi.json");
}

struct answer site_session(struct call *call)
{
    if (!identify(call) || call->back_end)
        identity_issue(call);
    const struct name buyer = buyer_name(call->server, call->guest);
    return (struct answer){
        200, json_pack("{sssb}", "buyer", buyer.text, "demo", call->server->options.demo)};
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

struct answer site_events(struct call *call)
{
    json_t *events = json_array();
    events_each(call->server, list_event, events);
    return (struct answer){200, json_pack("{so}", "events", events)};
}

struct answer site_event(struct call *call)
{
    return (struct answer){200, describe_event(call->event)};
}
