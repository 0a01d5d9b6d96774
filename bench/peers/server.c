/* holdfast-server as a web shop's back end calls it: HTTP and JSON over a connection that stays
 * open.
 */
#include "peers/http_link.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADDRESS "HOLDFAST_BENCH_SERVER"
#define VENUES "HOLDFAST_BENCH_SERVER_VENUES"
#define TOKEN "HOLDFAST_BENCH_SERVER_TOKEN"

enum {
    TEXT_BYTES = HTTP_TEXT_BYTES,
    FIRST_ERROR = 300,
    CONFLICT = 409,
    GONE = 410,
    UNAVAILABLE = 503,
    ATTEMPTS = 8,
};

/* False for a refusal, which fails the benchmark unless `refusable`. `path` follows the event's. */
static bool request(http_link *link, const char *method, const char *path, const char *body,
                    bool refusable)
{
    int status = UNAVAILABLE;
    for (int attempt = 0; attempt < ATTEMPTS && status == UNAVAILABLE; attempt++)
        status = http_call(link, method, path, body ? body : "");
    if (status >= FIRST_ERROR && !(refusable && (status == CONFLICT || status == GONE)))
        bench_fail("%s %s%s answered %d %s", method, link->prefix, path, status, link->reply);
    return status && status < FIRST_ERROR;
}

static bool hold(void *handle, peer_cart *wanted, const hf_request *asked)
{
    static const char before_id[] = "\"id\":\"";
    http_link *link = handle;
    char body[TEXT_BYTES];
    char *end = put_decimal(stpcpy(body, "{\"buyer\":\""), asked->buyer);
    end = put_decimal(stpcpy(end, "\",\"ttl_ms\":"), asked->ttl_ms);
    if (wanted->pooled) {
        end = put_decimal(stpcpy(end, ",\"pools\":[{\"area\":"), wanted->place);
        stpcpy(put_decimal(stpcpy(end, ",\"units\":"), wanted->units), "}]}");
    } else {
        for (uint32_t i = 0; i < wanted->units; i++)
            end = put_decimal(stpcpy(end, i ? "," : ",\"seats\":["), wanted->place + i);
        stpcpy(end, "]}");
    }
    if (!request(link, "POST", "/holds", body, true))
        return false;
    const char *id = strstr(link->reply, before_id);
    wanted->id = id ? strtoull(id + strlen(before_id), NULL, 10) : 0;
    return wanted->id || bench_fail("the server's grant has no id");
}

static bool apply_verb(void *link, hf_hold_id id, verb action)
{
    static const char *const endings[VERB_COUNT] = {"/confirm", "", "/refund"};
    char path[TEXT_BYTES], body[TEXT_BYTES];
    stpcpy(put_decimal(stpcpy(path, "/holds/"), id), endings[action]);
    stpcpy(put_decimal(stpcpy(body, "{\"payment\":\""), id), "\"}");
    return request(link, action == RELEASE ? "DELETE" : "POST", path,
                   action == CONFIRM ? body : NULL, true);
}

static json_t *fetch(http_link *link, const char *path)
{
    return request(link, "GET", path, NULL, false) ? json_loads(link->reply, 0, NULL) : NULL;
}

static void read_seats(void *link, uint8_t *states, uint32_t seats)
{
    json_t *found = fetch(link, "/seats");
    states_from_letters(json_string_value(json_object_get(found, "states")), 'f', states, seats);
    json_decref(found);
}

static uint32_t pool_taken(void *link, uint32_t pool)
{
    json_t *found = fetch(link, "/availability");
    const json_t *area = json_array_get(json_object_get(found, "areas"), pool);
    const json_int_t taken = json_integer_value(json_object_get(area, "held")) +
                             json_integer_value(json_object_get(area, "sold"));
    json_decref(found);
    return (uint32_t)taken;
}

static void audit(void *link)
{
    request(link, "POST", "/audit", "{}", false);
}

static void *open_link(void *store)
{
    static const peer calls = {hold, apply_verb, read_seats, pool_taken, audit};
    char event[TEXT_BYTES];
    (void)snprintf(event, sizeof event, "/events/%s", ((remote_store *)store)->name);
    http_link *link = http_open(peer_setting(ADDRESS), peer_setting(TOKEN), event);
    link->peer = &calls;
    /* Has the server accept the connection before the timing starts. Any answer will do. */
    http_call(link, "GET", "/queue", "");
    return link;
}

static void request_alone(remote_store *store, const char *method, const char *body)
{
    http_link *link = open_link(store);
    request(link, method, "", body, false);
    http_close(link);
}

static void seat_map_path(const remote_store *store, char path[PATH_MAX])
{
    (void)snprintf(path, PATH_MAX, "%s/%s.csv", peer_setting(VENUES), store->name);
}

static void *create(const void *options)
{
    remote_store *store = remote_store_new(options);
    char path[PATH_MAX], body[TEXT_BYTES];
    seat_map_path(store, path);
    (void)snprintf(body, sizeof body, "{\"venue\":\"%s.csv\"}", store->name);
    if (write_seat_map(store->venue, fopen(path, "wx")))
        request_alone(store, "PUT", body);
    return store;
}

static void destroy(void *store)
{
    char path[PATH_MAX];
    seat_map_path(store, path);
    request_alone(store, "DELETE", NULL);
    unlink(path);
    free(store);
}

static const char *unavailable(void)
{
    const char *address = peer_setting(ADDRESS);
    if (!address || strncmp(address, "http://", strlen("http://")) != 0 || !peer_setting(TOKEN) ||
        !peer_setting(VENUES))
        return "set " ADDRESS " to http://HOST:PORT, " TOKEN " to its token, and " VENUES
               " to its --venues folder";
    json_object_seed(0);
    return NULL;
}

static const variant server_peer = {
    .name = "holdfast-server",
    .ours = true,
    .summary = "the sale behind holdfast-server's HTTP interface",
    .family = FAMILY_SALE,
    .calls = &peer_calls,
    .features = FEATURE_POOLS,
    .on_request = true,
    .slow = true,
    .networked = true,
    .pid_setting = "HOLDFAST_BENCH_SERVER_PID",
    .durability = "sales and refunds (a store)",
    .unavailable = unavailable,
    .create = create,
    .destroy = destroy,
    .open = open_link,
    .close = http_close,
};
REGISTER_VARIANT(server_peer)
