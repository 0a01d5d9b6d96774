#include "http/connection.h"

#include "api/stream.h"

#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum {
    /* libevent refuses past this, in HTML. Up to it the router can do so in JSON. */
    HARD_BODY_BYTES = 4 * MAX_BODY_BYTES,
    MAX_UNREAD_BYTES = 2 * HARD_BODY_BYTES,
    SPARE_FILES = 64,
};

static const char too_many[] =
    "HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/problem+json\r\n"
    "Retry-After: 1\r\nConnection: close\r\n\r\n"
    "{\"title\":\"Service Unavailable\",\"status\":503,\"code\":\"too_many_connections\","
    "\"detail\":\"The server has all the connections it allows.\"}";

void connections_fit_file_limit(struct options *options)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return;
    files.rlim_cur = files.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &files) != 0)
        getrlimit(RLIMIT_NOFILE, &files);
    rlim_t spare = SPARE_FILES + 8 * (rlim_t)options->threads;
    if (files.rlim_cur < options->max_connections + spare) {
        options->max_connections = files.rlim_cur > spare ? (uint32_t)(files.rlim_cur - spare) : 2;
        report("the limit on open files allows only %u connections", options->max_connections);
    }
}

static struct connection *slot_of(const struct loop *loop, struct evhttp_connection *http)
{
    evutil_socket_t fd = http ? bufferevent_getfd(evhttp_connection_get_bufferevent(http)) : -1;
    return fd >= 0 && (size_t)fd < loop->connection_slots ? &loop->connections[fd] : NULL;
}

struct connection *connection_touch(struct loop *loop, struct evhttp_request *request,
                                    enum connection_state state)
{
    struct connection *connection = slot_of(loop, evhttp_request_get_connection(request));
    if (connection) {
        connection->state = state;
        connection->since_ms = loop->now_ms;
    }
    return connection;
}

/* libevent then meets the end of the stream and cleans up as for any client that leaves. */
static void drop(struct loop *loop, evutil_socket_t fd)
{
    if (loop->connections[fd].state != CONNECTION_DROPPED)
        atomic_fetch_add(&loop->server->dropped_connections, 1);
    loop->connections[fd].state = CONNECTION_DROPPED;
    shutdown(fd, SHUT_RDWR);
}

void connections_drop_stale(struct loop *loop)
{
    for (size_t fd = 0; fd < loop->connection_slots; fd++) {
        const struct connection *connection = &loop->connections[fd];
        bool timed =
            connection->state == CONNECTION_IDLE || connection->state == CONNECTION_VIEWING;
        if (timed && loop->now_ms - connection->since_ms > loop->server->options.idle_ms)
            drop(loop, (evutil_socket_t)fd);
    }
}

static void on_close(struct evhttp_connection *http, void *context)
{
    struct loop *loop = context;
    struct connection *connection = slot_of(loop, http);
    atomic_fetch_sub(&loop->server->connections, 1);
    if (connection->viewer.request)
        stream_client_left(loop, &connection->viewer);
    connection->state = CONNECTION_CLOSED;
}

/* While it writes an answer libevent goes on reading, without bound. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *socket)
{
    if (change->n_added > 0 && evbuffer_get_length(input) > MAX_UNREAD_BYTES)
        shutdown(bufferevent_getfd(socket), SHUT_RDWR);
}

static void make_slot(struct loop *loop, size_t fd)
{
    size_t had = loop->connection_slots, slots = 2 * fd + 1;
    if (fd < had)
        return;
    loop->connections = must(realloc(loop->connections, slots * sizeof *loop->connections));
    memset(loop->connections + had, 0, (slots - had) * sizeof *loop->connections);
    loop->connection_slots = slots;
}

struct arrival {
    struct loop *loop;
    struct bufferevent *socket;
};

/* Runs before the connection's first read. By now evhttp has made its connection the argument of
 * the socket's callbacks, which is the only way to learn of it before a request is complete. */
static void adopt(evutil_socket_t unused, short what, void *context)
{
    (void)unused;
    (void)what;
    const struct arrival arrival = *(struct arrival *)context;
    free(context);
    struct loop *loop = arrival.loop;
    void *http = NULL;
    bufferevent_getcb(arrival.socket, NULL, NULL, NULL, &http);
    evutil_socket_t fd = bufferevent_getfd(arrival.socket);
    if (http && fd >= 0) {
        make_slot(loop, (size_t)fd);
        loop->connections[fd] =
            (struct connection){.state = CONNECTION_IDLE, .since_ms = loop->now_ms};
        evhttp_connection_set_closecb(http, on_close, loop);
        evbuffer_add_cb(bufferevent_get_input(arrival.socket), on_input, arrival.socket);
        struct server *server = loop->server;
        if (atomic_fetch_add(&server->connections, 1) >= server->options.max_connections) {
            send(fd, too_many, sizeof too_many - 1, 0);
            drop(loop, fd);
            evhttp_connection_free(http); /* now, so that a request it has sent is not served */
        }
    }
    bufferevent_decref(arrival.socket);
}

static struct bufferevent *on_accept(struct event_base *base, void *loop)
{
    struct arrival *arrival = must_allocate(sizeof *arrival);
    struct bufferevent *socket = must(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
    *arrival = (struct arrival){loop, socket};
    bufferevent_incref(socket);
    must(event_base_once(base, -1, EV_TIMEOUT, adopt, arrival, NULL) == 0 ? arrival : NULL);
    return socket;
}

void connections_watch(struct loop *loop)
{
    evhttp_set_max_body_size(loop->http, HARD_BODY_BYTES);
    evhttp_set_max_headers_size(loop->http, MAX_HEADER_BYTES);
    evhttp_set_bevcb(loop->http, on_accept, loop);
}
