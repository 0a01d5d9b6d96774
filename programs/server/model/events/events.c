#include "model/events/events.h"

#include "base/fields.h"
#include "model/buyers/access_codes.h"
#include "model/buyers/buyers.h"
#include "model/buyers/offers.h"
#include "model/buyers/presence.h"
#include "model/events/labels.h"
#include "model/events/layout.h"

#include <holdfast/formats.h>

#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPARE_HOLDS = 4096,
    USUAL_MAX_HOLDS = 1 << 22,
    USUAL_BROWSER_UNITS = 50,
    USUAL_BROWSER_CARTS = 5,
    MAX_BROWSER_CARTS = 1000,
};

bool is_plain_name(const char *name)
{
    size_t length = 0;
    for (char c; (c = name[length]) != '\0'; length++) {
        bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        if (!letter && !(c >= '0' && c <= '9') && c != '-' && c != '_' && c != '.')
            return false;
    }
    return length > 0 && length <= MAX_EVENT_NAME && name[0] != '.';
}

const char *scope_name(hf_scope scope)
{
    static const char *const names[] = {
        [HF_SCOPE_NONE] = "sale",         [HF_SCOPE_SALE] = "sale",
        [HF_SCOPE_AREA] = "area",         [HF_SCOPE_QUOTA] = "quota",
        [HF_SCOPE_CATEGORY] = "category", [HF_SCOPE_CHANNEL] = "channel",
    };
    return names[scope];
}

hf_scope scope_named(const char *name)
{
    for (hf_scope scope = HF_SCOPE_SALE; scope <= HF_SCOPE_CHANNEL; scope++)
        if (strcmp(name, scope_name(scope)) == 0)
            return scope;
    return HF_SCOPE_NONE;
}

/* The caller frees the result. */
static uint32_t *read_numbers(hf_error *error, const json_t *array, const char *name)
{
    uint32_t *numbers = must(calloc(json_array_size(array) + 1, sizeof *numbers));
    for (size_t i = 0; i < json_array_size(array); i++)
        numbers[i] = value_number(error, json_array_get(array, i), name, 0, UINT32_MAX);
    return numbers;
}

static void read_tariffs(struct sale_event *event, hf_error *error)
{
    const json_t *tariffs = field_array(error, event->settings, "tariffs");
    event->tariff_count = (uint32_t)json_array_size(tariffs);
    event->tariffs = must(calloc(event->tariff_count + 1, sizeof *event->tariffs));
    for (uint32_t i = 0; i < event->tariff_count; i++)
        event->tariffs[i] = tariff_read(json_array_get(tariffs, i), error);
}

static void read_back_end_tariffs(struct sale_event *event, hf_error *error)
{
    const json_t *listed = field_array(error, event->settings, "back_end_tariffs");
    const uint32_t last = event_last_tariff(event);
    event->back_end_only = must(calloc((size_t)last + 1, sizeof *event->back_end_only));
    for (size_t i = 0; i < json_array_size(listed); i++)
        event->back_end_only[value_number(error, json_array_get(listed, i), "back_end_tariffs", 0,
                                          last)] = true;
}

/* A buyer limit that was given, even one of 0, replaces the usual limit on a browser's units. */
static void read_buyer_limits(struct sale_event *event, const struct options *usual,
                              hf_error *error)
{
    const json_t *settings = event->settings;
    const uint32_t limit =
        field_number(error, settings, "buyer_limit", 0, INT32_MAX, usual->buyer_limit);
    const bool given = limit != OPTION_NOT_GIVEN;
    event->buyer_limit = given ? limit : 0;
    event->browser_limits = (struct browser_limits){
        .units = field_number(error, settings, "browser_limit", 0, INT32_MAX,
                              given ? 0 : USUAL_BROWSER_UNITS),
        .carts = field_number(error, settings, "browser_carts", 0, MAX_BROWSER_CARTS,
                              USUAL_BROWSER_CARTS),
    };
}

static void report_note(void *path, const char *text)
{
    report("%s: %s", (const char *)path, text);
}

hf_status seat_map_read(const char *path, const uint64_t *fingerprint, hf_venue **venue,
                        hf_error *error)
{
    const hf_read_options options = {.note = report_note, .note_context = (void *)path};
    hf_error why;
    const hf_status status = fingerprint
                                 ? hf_venue_reread_file(path, &options, *fingerprint, venue, &why)
                                 : hf_venue_read_file(path, &options, venue, &why);
    if (status == HF_CHANGED)
        fail(error, "the seat map has changed since release 0.1 stored this event. Open it once "
                    "with the earlier map; after that, the map may be edited");
    else if (status != HF_OK)
        fail(error, "%s", why.message);
    return status;
}

static hf_venue *read_map(const char *path, const struct event_history *history, hf_error *error)
{
    hf_venue *venue = NULL;
    hf_error why = {{0}};
    if (seat_map_read(path, history->fingerprint, &venue, &why) == HF_CHANGED &&
        history->map_may_change)
        seat_map_read(path, NULL, &venue, error);
    else if (!venue)
        fail(error, "%s", why.message);
    return venue;
}

/* The event's seat map; NULL if that is server->venue, or after a failure. */
static hf_venue *read_own_venue(const struct server *server, const json_t *settings,
                                const struct event_history *history, hf_error *error)
{
    const char *file = field_name(error, settings, "venue");
    if (!file) {
        hf_venue_info usual;
        if (hf_venue_get_info(server->venue, &usual) != HF_OK ||
            (history->fingerprint && *history->fingerprint != usual.fingerprint))
            return read_map(server->options.venue, history, error);
        return NULL;
    }
    if (!server->options.venues || !is_plain_name(file)) {
        fail(error, "\"venue\" must be the plain name of a file in the folder given by --venues.");
        return NULL;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", server->options.venues, file);
    return read_map(path, history, error);
}

/* Enough to sell every unit to a buyer of its own. */
static uint32_t ample_holds(const hf_venue *venue)
{
    uint64_t units = SPARE_HOLDS;
    hf_area area;
    for (uint32_t id = 0; hf_venue_get_area(venue, id, &area, NULL) == HF_OK; id++)
        units += area.units;
    return units < USUAL_MAX_HOLDS ? (uint32_t)units : USUAL_MAX_HOLDS;
}

static void create_sale(struct sale_event *event, const hf_venue *venue, uint32_t least_max_holds,
                        hf_error *error)
{
    const json_t *settings = event->settings;
    const json_t *quotas = field_array(error, settings, "quotas");
    uint32_t *limits = read_numbers(error, quotas, "quotas");
    uint32_t holds =
        field_number(error, settings, "max_holds", 1, HF_SALE_MAX_HOLDS, ample_holds(venue));
    event->max_holds = holds > least_max_holds ? holds : least_max_holds;
    event->quota_count = (uint32_t)json_array_size(quotas);
    read_tariffs(event, error);
    read_back_end_tariffs(event, error);
    const hf_sale_options options = {
        .venue = venue,
        .capacity = field_number(error, settings, "capacity", 1, UINT32_MAX, 0),
        .quota_limits = limits,
        .quota_count = event->quota_count,
        .tariffs = event->tariffs,
        .tariff_count = event->tariff_count,
        .buyer_limit = event->buyer_limit,
        .max_lifetime_ms = event->max_lifetime_ms,
        .max_holds = event->max_holds,
        .max_lines = MAX_LINES,
        .index_buyers = true,
        .max_waiting_lists = event->waiting.lists,
        .strict_waiting = event->waiting.strict,
    };
    if (!failed(error))
        hf_sale_create(&options, &event->sale, error);
    free(limits);
}

static void make_tag(struct sale_event *event)
{
    char *settings = must(json_dumps(event->settings, JSON_COMPACT | JSON_SORT_KEYS));
    crypto_generichash_state hash;
    unsigned char digest[crypto_generichash_BYTES];
    crypto_generichash_init(&hash, NULL, 0, sizeof digest);
    crypto_generichash_update(&hash, (unsigned char *)event->layout->bytes, event->layout->size);
    crypto_generichash_update(&hash, (unsigned char *)settings, strlen(settings));
    crypto_generichash_final(&hash, digest, sizeof digest);
    sodium_bin2hex(event->tag, sizeof event->tag, digest, sizeof event->tag / 2);
    free(settings);
}

struct sale_event *event_create(const struct server *server, const char *name, json_t *settings,
                                const struct event_history *history, hf_error *error)
{
    const struct options *usual = &server->options;
    struct sale_event *event = must(calloc(1, sizeof *event));
    snprintf(event->name, sizeof event->name, "%s", name);
    pthread_mutex_init(&event->snapshot.lock, NULL);
    pthread_mutex_init(&event->seats_answer.lock, NULL);
    pthread_mutex_init(&event->availability_answer.lock, NULL);
    pthread_mutex_init(&event->channels_answer.lock, NULL);
    event->settings = json_deep_copy(settings);
    event->hold_ttl_ms =
        field_number(error, settings, "hold_ttl_ms", 1, MAX_LIFETIME_MS, usual->hold_ttl_ms);
    event->max_lifetime_ms = field_number(error, settings, "max_lifetime_ms", 1, MAX_LIFETIME_MS,
                                          usual->max_lifetime_ms);
    read_buyer_limits(event, usual, error);
    event->labels = labels_read(settings, error);
    event->waiting = waiting_rules_read(settings, event->max_lifetime_ms, usual->demo, error);
    event->offers = offers_create();
    event->browser_transfers = json_object_get(settings, "browser_transfers")
                                   ? field_flag(error, settings, "browser_transfers")
                                   : usual->demo;
    event->access_codes = access_codes_create(usual);
    event->presence = presence_create(usual->absence_ms);

    hf_venue *own = NULL;
    if (!failed(error) && !history->venue)
        own = read_own_venue(server, settings, history, error);
    const hf_venue *shared = history->venue ? history->venue : server->venue;
    create_sale(event, own ? own : shared, history->least_max_holds, error);
    hf_venue_destroy(own);
    if (!event->sale) {
        event_destroy(event);
        return NULL;
    }
    event_take_sale(event, event->sale);
    hf_venue_get_info(event->venue, &event->size);
    event->layout = layout_render(event->venue);
    make_tag(event);
    return event;
}

void event_take_sale(struct sale_event *event, hf_sale *sale)
{
    event->sale = sale;
    event->venue = hf_sale_venue(sale);
}

static void destroy_shared_answer(struct shared_answer *shared)
{
    blob_drop(shared->body);
    pthread_mutex_destroy(&shared->lock);
}

static void destroy_host(void *host)
{
    struct sale_event *event = host;
    for (uint32_t i = 0; i < event->tariff_count; i++)
        free((void *)event->tariffs[i].quotas);
    free(event->tariffs);
    free(event->back_end_only);
    offers_destroy(event->offers);
    access_codes_destroy(event->access_codes);
    browser_carts_destroy(event->browser_carts);
    key_set_destroy(&event->restored_keys);
    json_decref(event->settings);
    blob_drop(event->layout);
    json_decref(event->labels);
    presence_destroy(event->presence);
    hf_room_destroy(atomic_load(&event->room));
    free(event->snapshot.states);
    json_decref(event->snapshot.availability);
    blob_drop(event->snapshot.whole);
    blob_drop(event->snapshot.changes);
    pthread_mutex_destroy(&event->snapshot.lock);
    destroy_shared_answer(&event->seats_answer);
    destroy_shared_answer(&event->availability_answer);
    destroy_shared_answer(&event->channels_answer);
    free(event);
}

void event_destroy(struct sale_event *event)
{
    if (event)
        destroy_host(event);
}

/* Lists the browsers' carts, and adds each key to `keys` unless that is NULL. */
static void index_holds(struct sale_event *event, struct key_set *keys)
{
    browser_carts_destroy(event->browser_carts);
    event->browser_carts = browser_carts_create(event->sale, event->browser_limits);
    hf_hold hold;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(event->sale, &cursor, &id) == HF_OK;) {
        if (hf_sale_inspect(event->sale, id, &hold, NULL, 0) != HF_OK)
            continue;
        if (keys && hold.key)
            key_set_add(keys, hold.buyer, hold.key);
        if (hold.state == HF_HOLD_HELD && buyer_is_guest(hold.buyer))
            browser_carts_add(event->browser_carts, hold.buyer, id);
    }
}

void event_become(struct sale_event *event, struct sale_event *changed)
{
    json_decref(event->settings);
    event->settings = json_incref(changed->settings);
    memcpy(event->tag, changed->tag, sizeof event->tag);
    event->buyer_limit = changed->buyer_limit;
    event->browser_limits = changed->browser_limits;
    event->waiting = changed->waiting;
    event->hold_ttl_ms = changed->hold_ttl_ms;
    event->max_lifetime_ms = changed->max_lifetime_ms;
    event_take_sale(event, changed->sale);
    index_holds(event, NULL);
    event_destroy(changed);
}

void event_publish(const struct server *server, struct sale_event *event)
{
    index_holds(event, &event->restored_keys);
    key_set_seal(&event->restored_keys);
    /* Nothing may use the listing's sale, which event_become leaves behind. */
    const hf_listing listing = {event->name, event->sale, event, destroy_host, .borrowed = true};
    /* The one thread that opens events has found the name free, so only memory can be lacking. */
    must(hf_catalog_publish(server->catalog, &listing, NULL) == HF_OK ? event : NULL);
}

void event_reset_limits(const struct sale_event *event)
{
    const json_t *quotas = json_object_get(event->settings, "quotas");
    for (uint32_t id = 0; id < event->quota_count; id++)
        hf_sale_set_limit(event->sale, HF_SCOPE_QUOTA, id,
                          (uint32_t)json_integer_value(json_array_get(quotas, id)));
    const uint32_t capacity = (uint32_t)integer_at(event->settings, "capacity");
    if (capacity > 0)
        hf_sale_set_limit(event->sale, HF_SCOPE_SALE, 0, capacity);
}

struct sale_event *event_find(const struct server *server, const char *name)
{
    const hf_listing *listing;
    hf_catalog_enter(server->catalog);
    bool open = hf_catalog_find(server->catalog, name, &listing) == HF_OK;
    struct sale_event *event = open ? listing->host : NULL;
    hf_catalog_leave(server->catalog);
    return event;
}

struct visitor {
    void (*visit)(struct sale_event *, void *context);
    void *context;
};

static bool visit_listing(void *context, const hf_listing *listing)
{
    const struct visitor *visitor = context;
    visitor->visit(listing->host, visitor->context);
    return true;
}

void events_each(const struct server *server, void (*visit)(struct sale_event *, void *context),
                 void *context)
{
    hf_catalog_list(server->catalog, visit_listing, &(struct visitor){visit, context});
}
