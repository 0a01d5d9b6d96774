/* However many are watching, an event's seats are read at most once in SNAPSHOT_MS, and all viewers
 * are sent the same bytes. A viewer never has more than one snapshot queued. One that falls behind
 * skips ahead to a whole snapshot, and one that stops reading is dropped.
 * A browser is also told when its own carts or orders change, and then asks for them. */
#include "api/viewing/stream.h"

#include "api/shared/handlers.h"
#include "dispatch/identity.h"
#include "model/buyers/holdings.h"
#include "model/buyers/offers.h"
#include "model/events/availability.h"
#include "model/events/channels.h"

#include <stdlib.h>
#include <string.h>

enum {
    SNAPSHOT_MS = 250,
    HEARTBEAT_MS = 15000, /* keeps proxies from closing a quiet stream */
};

struct viewer {
    struct viewer *next;
    struct http_connection *connection;
    const hf_listing *listing; /* kept */
    uint64_t version;          /* of the last snapshot that it was sent; 0 if none */
    uint64_t sent_ms;
    uint64_t guest; /* 0 unless it is a browser */
    struct holdings_digest holdings;
    uint64_t holdings_read_ms;
    uint64_t channels_version, offers_cursor; /* as far as it has been told */
};

/* The runs of seats that differ, as [[first seat, letters], ...]. */
static json_t *changed_runs(const char *before, const char *after)
{
    json_t *runs = json_array();
    for (size_t at = 0; before && after[at];) {
        size_t length = 0;
        while (before[at + length] != after[at + length])
            length++;
        if (length > 0)
            json_array_append_new(runs, json_pack("[Is%]", (json_int_t)at, after + at, length));
        at += length ? length : 1;
    }
    return runs;
}

static void refresh(struct server *server, struct sale_event *event, uint64_t now_ms)
{
    struct snapshot *last = &event->snapshot;
    const uint64_t pause_ms = seat_letters_pause_ms(event) + availability_pause_ms(event);
    if (last->states && now_ms < last->taken_ms + (pause_ms > SNAPSHOT_MS ? pause_ms : SNAPSHOT_MS))
        return;
    last->taken_ms = now_ms;
    last->channels_version = channels_version(event);
    atomic_fetch_add(&server->snapshots, 1);
    char *states = must(calloc((size_t)event->size.seats + 1, 1));
    seat_letters(event, states);
    json_t *availability = availability_estimate(event);
    if (!last->states || strcmp(states, last->states) != 0 ||
        !json_equal(availability, last->availability)) {
        blob_drop(last->whole);
        blob_drop(last->changes);
        last->version++;
        json_t *whole = json_pack("{sssO}", "states", states, "availability", availability);
        json_t *changes = json_pack("{sosO}", "runs", changed_runs(last->states, states),
                                    "availability", availability);
        last->whole = blob_from_json("event: snapshot\ndata: ", whole, "\n\n");
        last->changes = blob_from_json("event: changes\ndata: ", changes, "\n\n");
    }
    free(last->states);
    json_decref(last->availability);
    last->states = states;
    last->availability = availability;
}

static void send_text(const struct viewer *viewer, const char *text)
{
    struct blob *blob = blob_create(strlen(text));
    memcpy(blob->bytes, text, blob->size);
    http_stream_send(viewer->connection, blob);
    blob_drop(blob);
}

static void tell_of_own_changes(struct viewer *viewer, uint64_t now_ms)
{
    if (!viewer->guest || now_ms < viewer->holdings_read_ms + SNAPSHOT_MS)
        return;
    const struct sale_event *event = viewer->listing->host;
    const struct holdings_digest now = holdings_digest(event->sale, viewer->guest);
    /* The first message covers whatever changed before the stream was open. */
    if (viewer->holdings_read_ms == 0 || now.carts != viewer->holdings.carts ||
        now.orders != viewer->holdings.orders)
        send_text(viewer, "event: me\ndata: {}\n\n");
    viewer->holdings = now;
    viewer->holdings_read_ms = now_ms;
}

static void tell_of_offers(struct viewer *viewer, const struct sale_event *event)
{
    hf_hold offer;
    while (viewer->guest &&
           offers_next(event->offers, event->sale, viewer->guest, &viewer->offers_cursor, &offer)) {
        json_t *told = json_pack("{sososI}", "id", json_id(offer.id), "entry", json_id(offer.key),
                                 "ms_left", (json_int_t)offer.ms_left);
        struct blob *message = blob_from_json("event: offer\ndata: ", told, "\n\n");
        http_stream_send(viewer->connection, message);
        blob_drop(message);
    }
}

static void feed(struct server *server, struct viewer *viewer, uint64_t now_ms)
{
    struct sale_event *event = viewer->listing->host;
    struct snapshot *snapshot = &event->snapshot;
    pthread_mutex_lock(&snapshot->lock);
    refresh(server, event, now_ms);
    if (viewer->version != snapshot->version) {
        bool follows = viewer->version > 0 && viewer->version + 1 == snapshot->version &&
                       snapshot->changes->size < snapshot->whole->size;
        http_stream_send(viewer->connection, follows ? snapshot->changes : snapshot->whole);
        viewer->version = snapshot->version;
        viewer->sent_ms = now_ms;
    }
    if (viewer->channels_version != snapshot->channels_version)
        send_text(viewer, "event: channels\ndata: {}\n\n");
    viewer->channels_version = snapshot->channels_version;
    pthread_mutex_unlock(&snapshot->lock);
    tell_of_offers(viewer, event);
    tell_of_own_changes(viewer, now_ms);

    if (now_ms - viewer->sent_ms >= HEARTBEAT_MS) {
        send_text(viewer, ":\n\n");
        viewer->sent_ms = now_ms;
    }
}

/* Sends what is due. False if the stream is over. */
static bool serve(struct server *server, struct viewer *viewer, uint64_t now_ms)
{
    const struct sale_event *event = viewer->listing->host;
    if (http_is_closed(viewer->connection) || atomic_load(&server->stopping))
        return false;
    if (atomic_load(&event->retired)) {
        send_text(viewer, "event: retired\ndata: {}\n\n");
        return false;
    }
    if (!http_has_unsent(viewer->connection))
        feed(server, viewer, now_ms);
    return true;
}

void streams_tick(struct server *server, uint32_t loop)
{
    const uint64_t now_ms = monotonic_ms();
    for (struct viewer **link = &server->waiting[loop].viewers, *viewer;
         (viewer = *link) != NULL;) {
        if (serve(server, viewer, now_ms)) {
            link = &viewer->next;
            continue;
        }
        *link = viewer->next;
        http_stream_end(viewer->connection);
        hf_catalog_drop(viewer->listing);
        atomic_fetch_sub(&server->viewers, 1);
        free(viewer);
    }
}

struct answer stream_open(struct request *request)
{
    static const struct http_response response = {
        .status = 200,
        .type = "text/event-stream",
        .cache_control = "no-store, no-transform", /* a proxy that compresses holds messages back */
        .headers = "X-Accel-Buffering: no\r\n",    /* asks nginx to pass each message on at once */
        .is_stream = true,
    };
    struct server *server = request->server;
    if (request->http->method == HTTP_HEAD) {
        const struct answer sent = request_respond(request, &response);
        http_stream_end(request->connection);
        return sent;
    }
    const hf_listing *listing;
    if (hf_catalog_find(server->catalog, request->event_name, &listing) != HF_OK)
        return problem_no_event(request);
    /* Viewers must leave some connections for those who buy. */
    if (atomic_fetch_add(&server->viewers, 1) >= server->options.max_connections * 3 / 4) {
        atomic_fetch_sub(&server->viewers, 1);
        return problem(503, "too_many_viewers", "The server has all the viewers it allows.");
    }
    hf_catalog_keep(listing);
    struct viewer **list = &server->waiting[request->loop].viewers;
    struct viewer *viewer = must_allocate(sizeof *viewer);
    *viewer = (struct viewer){.next = *list, .connection = request->connection, .listing = listing};
    viewer->guest = identify(request) ? request->guest : 0;
    *list = viewer;
    const struct answer sent = request_respond(request, &response);
    feed(server, viewer, monotonic_ms());
    return sent;
}
