/* However many are watching, an event's seats are read at most once in SNAPSHOT_MS, and all viewers
 * send the same bytes. A viewer never has more than one message queued: one that falls behind skips
 * ahead to a whole snapshot, and one that stops reading is dropped. */
#include "api/stream.h"

#include "api/availability.h"
#include "api/handlers.h"
#include "base/fields.h"

#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    SNAPSHOT_MS = 250,
    HEARTBEAT_MS = 15000, /* keeps proxies from closing a quiet stream */
    SOCKET_BUFFER_BYTES = 32768,
};

/* Consumes `data`. */
static struct blob *message(const char *kind, json_t *data)
{
    struct evbuffer *text = must(evbuffer_new());
    evbuffer_add_printf(text, "event: %s\ndata: ", kind);
    json_append_to(data, text);
    evbuffer_add(text, "\n\n", 2);
    json_decref(data);
    return blob_from(text);
}

/* [[first seat, letters], ...] */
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
    if (last->states && now_ms < last->taken_ms + SNAPSHOT_MS)
        return;
    last->taken_ms = now_ms;
    atomic_fetch_add(&server->snapshots, 1);
    char *states = seat_letters(event);
    json_t *availability = availability_estimate(event);
    if (!last->states || strcmp(states, last->states) != 0 ||
        !json_equal(availability, last->availability)) {
        blob_drop(last->whole);
        blob_drop(last->changes);
        last->version++;
        last->whole = message("snapshot",
                              json_pack("{sssO}", "states", states, "availability", availability));
        last->changes =
            message("changes", json_pack("{sosO}", "runs", changed_runs(last->states, states),
                                         "availability", availability));
    }
    free(last->states);
    json_decref(last->availability);
    last->states = states;
    last->availability = availability;
}

static struct bufferevent *socket_of(struct evhttp_request *request)
{
    return evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
}

static void feed(struct loop *loop, struct viewer *viewer, struct evbuffer *scratch)
{
    struct sale_event *event = viewer->listing->host;
    struct snapshot *snapshot = &event->snapshot;
    pthread_mutex_lock(&snapshot->lock);
    refresh(loop->server, event, loop->now_ms);
    if (viewer->version != snapshot->version) {
        bool follows = viewer->version > 0 && viewer->version + 1 == snapshot->version &&
                       snapshot->changes->size < snapshot->whole->size;
        blob_append_to(follows ? snapshot->changes : snapshot->whole, scratch);
        viewer->version = snapshot->version;
    }
    pthread_mutex_unlock(&snapshot->lock);

    if (evbuffer_get_length(scratch) == 0 && loop->now_ms - viewer->sent_ms >= HEARTBEAT_MS)
        evbuffer_add(scratch, ":\n\n", 3);
    if (evbuffer_get_length(scratch) > 0) {
        evhttp_send_reply_chunk(viewer->request, scratch);
        viewer->sent_ms = loop->now_ms;
    }
}

static struct evhttp_request *forget(struct loop *loop, struct viewer *viewer)
{
    struct evhttp_request *request = viewer->request;
    hf_catalog_drop(viewer->listing);
    atomic_fetch_sub(&loop->server->viewers, 1);
    *viewer = (struct viewer){0};
    return request;
}

void stream_client_left(struct loop *loop, struct viewer *viewer)
{
    /* libevent has parted an unfinished request from its connection, and left it for us to end. */
    struct evhttp_request *request = forget(loop, viewer);
    if (!evhttp_request_get_connection(request))
        evhttp_send_reply_end(request);
}

static void end(struct loop *loop, struct connection *connection)
{
    connection->state = CONNECTION_IDLE;
    evhttp_send_reply_end(forget(loop, &connection->viewer));
}

void streams_feed(struct loop *loop)
{
    struct evbuffer *scratch = must(evbuffer_new());
    for (size_t fd = 0; fd < loop->connection_slots; fd++) {
        struct connection *connection = &loop->connections[fd];
        struct viewer *viewer = &connection->viewer;
        if (connection->state != CONNECTION_VIEWING ||
            evbuffer_get_length(bufferevent_get_output(socket_of(viewer->request))) > 0)
            continue;
        connection->since_ms = loop->now_ms;
        const struct sale_event *event = viewer->listing->host;
        if (atomic_load(&event->retired)) {
            evbuffer_add_printf(scratch, "event: retired\ndata: {}\n\n");
            evhttp_send_reply_chunk(viewer->request, scratch);
            end(loop, connection);
        } else {
            feed(loop, viewer, scratch);
        }
    }
    evbuffer_free(scratch);
}

void streams_end(struct loop *loop)
{
    for (size_t fd = 0; fd < loop->connection_slots; fd++)
        if (loop->connections[fd].viewer.request)
            end(loop, &loop->connections[fd]);
}

struct answer stream_open(struct request *request)
{
    struct server *server = request->server;
    const hf_listing *listing;
    if (hf_catalog_find(server->catalog, request->event_name, &listing) != HF_OK)
        return problem_no_event(request);
    /* Viewers must leave room for those who buy. */
    if (atomic_fetch_add(&server->viewers, 1) >= server->options.max_connections * 3 / 4) {
        atomic_fetch_sub(&server->viewers, 1);
        return problem(503, "too_many_viewers", "The server has all the viewers it allows.");
    }
    hf_catalog_keep(listing);
    struct viewer *viewer =
        &connection_touch(request->loop, request->http, CONNECTION_VIEWING)->viewer;
    *viewer = (struct viewer){.request = request->http, .listing = listing};

    /* Otherwise the kernel would queue megabytes for a client that does not read. */
    const int bytes = SOCKET_BUFFER_BYTES;
    setsockopt(bufferevent_getfd(socket_of(request->http)), SOL_SOCKET, SO_SNDBUF, &bytes,
               sizeof bytes);
    request_add_header(request, "Content-Type", "text/event-stream");
    request_add_header(request, "Cache-Control", "no-database");
    request_add_header(request, "X-Accel-Buffering", "no");
    evhttp_send_reply_start(request->http, 200, "OK");
    struct evbuffer *scratch = must(evbuffer_new());
    feed(request->loop, viewer, scratch);
    evbuffer_free(scratch);
    return (struct answer){ANSWER_SENT, NULL};
}
