/* holdfast-server as a web shop's back end calls it: HTTP and JSON over a connection that stays
 * open.
 */
#include "peers/peer.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADDRESS "HOLDFAST_BENCH_SERVER"
#define VENUES "HOLDFAST_BENCH_SERVER_VENUES"
#define TOKEN "HOLDFAST_BENCH_SERVER_TOKEN"

enum {
    TEXT_BYTES = 512,
    FIRST_ERROR = 300,
    CONFLICT = 409,
    GONE = 410,
    UNAVAILABLE = 503,
    ATTEMPTS = 8,
};

typedef struct http_link {
    const peer *peer;
    CURL *curl;
    struct curl_slist *headers;
    char event[TEXT_BYTES]; /* its URL */
    char *reply;
    size_t reply_size;
} http_link;

static size_t gather(char *bytes, size_t size, size_t count, void *context)
{
    http_link *link = context;
    const size_t added = size * count;
    char *grown = realloc(link->reply, link->reply_size + added + 1);
    if (!grown)
        return 0;
    link->reply = grown;
    memcpy(grown + link->reply_size, bytes, added);
    link->reply_size += added;
    return added;
}

/* `path` follows the event's URL. The status, or 0 after failing the benchmark. */
static long request_once(http_link *link, const char *method, const char *path, const char *body)
{
    char url[2 * TEXT_BYTES];
    (void)snprintf(url, sizeof url, "%s%s", link->event, path);
    curl_easy_setopt(link->curl, CURLOPT_URL, url);
    curl_easy_setopt(link->curl, CURLOPT_CUSTOMREQUEST, method);
    if (body)
        curl_easy_setopt(link->curl, CURLOPT_POSTFIELDS, body);
    else
        curl_easy_setopt(link->curl, CURLOPT_HTTPGET, 1L);
    link->reply_size = 0;
    const CURLcode code = curl_easy_perform(link->curl);
    long status = 0;
    if (code == CURLE_OK)
        curl_easy_getinfo(link->curl, CURLINFO_RESPONSE_CODE, &status);
    else
        bench_fail("%s: %s", url, curl_easy_strerror(code));
    return status;
}

/* False for a refusal, which fails the benchmark unless `refusable`. */
static bool request(http_link *link, const char *method, const char *path, const char *body,
                    bool refusable)
{
    long status = UNAVAILABLE;
    for (int attempt = 0; attempt < ATTEMPTS && status == UNAVAILABLE; attempt++)
        status = request_once(link, method, path, body);
    if (status >= FIRST_ERROR && !(refusable && (status == CONFLICT || status == GONE)))
        bench_fail("%s %s%s answered %ld %.*s", method, link->event, path, status,
                   (int)link->reply_size, link->reply ? link->reply : "");
    return status && status < FIRST_ERROR;
}

static json_t *reply_of(const http_link *link)
{
    return json_loadb(link->reply, link->reply_size, 0, NULL);
}

static bool hold(void *link, peer_cart *wanted, const hf_request *asked)
{
    char body[TEXT_BYTES];
    char *end = body + sprintf(body, "{\"buyer\":\"%" PRIu64 "\",\"ttl_ms\":%u,", asked->buyer,
                               asked->ttl_ms);
    if (wanted->pooled) {
        (void)sprintf(end, "\"pools\":[{\"area\":%u,\"units\":%u}]}", wanted->place, wanted->units);
    } else {
        for (uint32_t i = 0; i < wanted->units; i++)
            end += sprintf(end, "%s%u", i ? "," : "\"seats\":[", wanted->place + i);
        (void)sprintf(end, "]}");
    }
    if (!request(link, "POST", "/holds", body, true))
        return false;
    json_t *grant = reply_of(link);
    const char *id = json_string_value(json_object_get(grant, "id"));
    wanted->id = id ? peer_number(id) : 0;
    json_decref(grant);
    return wanted->id || bench_fail("the server's grant has no id");
}

static bool apply_verb(void *link, hf_hold_id id, verb action)
{
    static const char *const endings[VERB_COUNT] = {"/confirm", "", "/refund"};
    char path[TEXT_BYTES], body[TEXT_BYTES] = "{}";
    (void)snprintf(path, sizeof path, "/holds/%" PRIu64 "%s", id, endings[action]);
    if (action == RELEASE)
        return request(link, "DELETE", path, NULL, true);
    if (action == CONFIRM)
        (void)snprintf(body, sizeof body, "{\"payment\":\"%" PRIu64 "\"}", id);
    return request(link, "POST", path, body, true);
}

static json_t *fetch(http_link *link, const char *path)
{
    return request(link, "GET", path, NULL, false) ? reply_of(link) : NULL;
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
    http_link *link = bench_allocate(1, sizeof *link);
    link->peer = &calls;
    (void)snprintf(link->event, sizeof link->event, "%s/events/%s", peer_setting(ADDRESS),
                   ((remote_store *)store)->name);
    char authorization[TEXT_BYTES];
    (void)snprintf(authorization, sizeof authorization, "Authorization: Bearer %s",
                   peer_setting(TOKEN));
    const char *const headers[] = {authorization, "Content-Type: application/json", "Accept:"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        link->headers = curl_slist_append(link->headers, headers[i]);

    link->curl = curl_easy_init();
    curl_easy_setopt(link->curl, CURLOPT_HTTPHEADER, link->headers);
    curl_easy_setopt(link->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(link->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(link->curl, CURLOPT_TIMEOUT, (long)PEER_TIMEOUT_S);
    curl_easy_setopt(link->curl, CURLOPT_WRITEFUNCTION, gather);
    curl_easy_setopt(link->curl, CURLOPT_WRITEDATA, link);
    /* Connects before the timing starts. Any answer will do. */
    request_once(link, "GET", "/queue", NULL);
    return link;
}

static void close_link(void *handle)
{
    http_link *link = handle;
    curl_easy_cleanup(link->curl);
    curl_slist_free_all(link->headers);
    free(link->reply);
    free(link);
}

static void request_alone(remote_store *store, const char *method, const char *body)
{
    http_link *link = open_link(store);
    request(link, method, "", body, false);
    close_link(link);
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
    return curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? NULL : "libcurl did not start";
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
    .durability = "sales and refunds (SQLite, synchronous FULL)",
    .unavailable = unavailable,
    .create = create,
    .destroy = destroy,
    .open = open_link,
    .close = close_link,
};
REGISTER_VARIANT(server_peer)
