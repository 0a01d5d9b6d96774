/* An event: a sale in the catalog, and what the server keeps beside it. */
#ifndef SERVER_EVENTS_H
#define SERVER_EVENTS_H

#include "base/blob.h"
#include "model/buyers/browser_carts.h"
#include "model/buyers/key_set.h"
#include "model/buyers/releases.h"
#include "model/events/rules.h"
#include "model/process/limits.h"
#include "model/process/server.h"

#include <holdfast/room.h>

#include <pthread.h>

/* The last reading of the seats for an event's streams, which all its viewers share. */
struct snapshot {
    pthread_mutex_t lock;
    uint64_t taken_ms, version, channels_version;
    char *states;
    json_t *availability;
    struct blob *whole, *changes; /* `changes` leads from the version before to this one */
};

/* The last body of an answer that is too costly to render for each request. */
struct shared_answer {
    pthread_mutex_t lock;
    uint64_t version;
    uint64_t next_ms; /* it is not rendered again before this time */
    struct blob *body;
};

/* What the database has of a waiting room's visitors. Only the writer thread uses it. */
struct saved_queue {
    uint64_t changes; /* that the room had counted by then */
    uint64_t next_ms; /* it is not saved again before this time */
};

/* The name `struct event` is libevent's. */
struct sale_event {
    char name[MAX_EVENT_NAME + 1];
    hf_sale *sale; /* the store's; it may be replaced while the loops are paused */
    const hf_venue *venue;
    hf_venue_info size;
    json_t *settings; /* as the operator gave them; only the writer thread may use them */
    uint32_t hold_ttl_ms, max_lifetime_ms, buyer_limit, max_holds, quota_count, tariff_count;
    hf_tariff *tariffs;
    bool *back_end_only; /* by tariff */
    struct access_codes *access_codes;
    struct waiting_rules waiting;
    struct offers *offers;
    _Atomic uint64_t channel_changes; /* that the operator has made */
    bool browser_transfers;
    struct browser_limits browser_limits;
    struct browser_carts *browser_carts;
    struct key_set restored_keys; /* of the holds and orders that came from the database */
    struct blob *layout;
    char tag[17];            /* a digest of the layout and the settings, in hexadecimal */
    _Atomic(hf_room *) room; /* NULL unless a waiting room is open */
    struct saved_queue saved_queue;
    struct presence *presence;
    json_t *labels; /* see model/events/labels.h; it never changes */
    struct releases releases;
    atomic_bool retired; /* once it is set, `sale` and `venue` may be gone */
    struct snapshot snapshot;
    struct shared_answer seats_answer, availability_answer, channels_answer;
};

#define EVENT_FIELDS                                                                               \
    "max_waiting_lists strict_waiting wait_ttl_ms offer_ttl_ms browser_transfers "                 \
    "venue capacity quotas tariffs back_end_tariffs buyer_limit browser_limit browser_carts "      \
    "hold_ttl_ms max_lifetime_ms max_holds title tariff_names stage"

/* Those that can change while the event is open. */
#define LIVE_EVENT_FIELDS "buyer_limit browser_limit browser_carts hold_ttl_ms max_lifetime_ms"

/* An event that lists no tariffs still has tariff 0. */
static inline uint32_t event_last_tariff(const struct sale_event *event)
{
    return event->tariff_count > 0 ? event->tariff_count - 1 : 0;
}

/* 1 to 64 letters, digits, dots, dashes and underscores, not starting with a dot. Such a name is
 * safe in a path, a header and a metric's label. */
bool is_plain_name(const char *name);

/* "sale", "area", "quota", "category" or "channel"; any other name is HF_SCOPE_NONE. */
const char *scope_name(hf_scope scope);
hf_scope scope_named(const char *name);

/* Reads a seat map and logs its notes. `fingerprint` is that of a stored event, or NULL. With one,
 * the venue is the one that the event's seat numbers refer to, even if release 0.1 misread it. */
hf_status seat_map_read(const char *path, const uint64_t *fingerprint, hf_venue **venue,
                        hf_error *error);

/* What an event that has been opened before brings with it. Zeroed for a new one. */
struct event_history {
    const hf_venue *venue;       /* to go on with; NULL: read the seat map */
    const uint64_t *fingerprint; /* as for seat_map_read */
    bool map_may_change;         /* otherwise only a map with that fingerprint will do */
    uint32_t least_max_holds;
};

/* Creates an event with an empty sale, which is the caller's. NULL if the settings or their venue
 * are bad. */
struct sale_event *event_create(const struct server *server, const char *name, json_t *settings,
                                const struct event_history *history, hf_error *error);

/* Leaves the sale alone. Not for an event that is published. NULL is ignored. */
void event_destroy(struct sale_event *event);

/* Points an event that is not yet published at another sale, on a venue that is alike. */
void event_take_sale(struct sale_event *event, hf_sale *sale);

/* Lists the event in the catalog, once its sale has its holds. */
void event_publish(const struct server *server, struct sale_event *event);

/* With the loops paused: gives an open event the sale and the LIVE_EVENT_FIELDS of `changed`, and
 * destroys that. */
void event_become(struct sale_event *event, struct sale_event *changed);

/* Sets the capacity and the quotas' limits back to what the settings give, if anything. */
void event_reset_limits(const struct sale_event *event);

/* NULL unless the event is open. On an event loop, the result is valid until the caller leaves the
 * catalog. On the writer thread, it is valid until that thread retires the event. */
struct sale_event *event_find(const struct server *server, const char *name);

/* Calls `visit` for each open event. */
void events_each(const struct server *server, void (*visit)(struct sale_event *, void *context),
                 void *context);

#endif
