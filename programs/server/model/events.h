/* An event: a sale in the catalog, and what the server keeps beside it. */
#ifndef SERVER_EVENTS_H
#define SERVER_EVENTS_H

#include "base/support.h"
#include "model/server.h"

#include <holdfast/room.h>

#include <jansson.h>
#include <pthread.h>

enum {
    MAX_EVENT_NAME = 64,
    MAX_LINES = 256, /* in one hold; each seat is a line */
};

/* What the viewers of one event share. */
struct snapshot {
    pthread_mutex_t lock;
    uint64_t taken_ms, version;
    char *states;
    json_t *availability;
    struct blob *whole, *changes; /* since version - 1 */
};

/* Not `struct event`, which is libevent's. */
struct sale_event {
    char name[MAX_EVENT_NAME + 1];
    hf_sale *sale;
    const hf_venue *venue;
    hf_venue_info size;
    json_t *settings; /* as the operator gave them; the writer thread's alone */
    uint32_t hold_ttl_ms, max_lifetime_ms, buyer_limit, max_holds, quota_count, tariff_count;
    hf_tariff *tariffs;
    struct blob *layout;
    _Atomic(hf_room *) room; /* NULL unless open */
    atomic_bool retired;
    struct snapshot snapshot;
};

#define EVENT_FIELDS                                                                               \
    "venue capacity quotas tariffs buyer_limit hold_ttl_ms max_lifetime_ms max_holds"

/* 1 to 64 letters, digits, dots, dashes and underscores, not starting with a dot. Such a name is
 * safe in a path, a header and a metric's label. */
bool is_plain_name(const char *name);

/* "sale", "area", "quota" or "category"; any other name is HF_SCOPE_NONE. */
const char *scope_name(hf_scope scope);
hf_scope scope_named(const char *name);

/* Reads a seat map and logs its notes. `fingerprint` is that of a stored event, or NULL. With one,
 * the venue is the one that the event's seat numbers refer to, even if release 0.1 misread it. */
hf_status seat_map_read(const char *path, const uint64_t *fingerprint, hf_venue **venue,
                        hf_error *error);

/* An empty sale, not yet listed. NULL if the settings or their venue are bad. `fingerprint` is as
 * for seat_map_read. */
struct sale_event *event_create(const struct server *server, const char *name, json_t *settings,
                                uint32_t least_max_holds, const uint64_t *fingerprint,
                                hf_error *error);
void event_destroy_unlisted(struct sale_event *event);
void event_publish(const struct server *server, struct sale_event *event);

/* NULL unless open. The event lasts until the caller leaves the catalog or, on the writer thread,
 * which alone retires events, until it does so. */
struct sale_event *event_find(const struct server *server, const char *name);

/* Calls `visit` for each open event. */
void events_each(const struct server *server, void (*visit)(struct sale_event *, void *context),
                 void *context);

#endif
