/* The connections of one event loop: reading requests, writing responses, and the bounds on time
 * and memory that a client may take. Everything here runs on that loop's thread. */
#ifndef SERVER_HTTP_CONNECTION_H
#define SERVER_HTTP_CONNECTION_H

#include "base/blob.h"
#include "http/parser.h"
#include "http/request_log.h"

#include <event2/event.h>
#include <sys/queue.h>

/* ---- for handlers ---- */

struct http_connection;

/* A handler must answer each request, at once or later, with http_respond. `connection` stays valid
 * until then, even if the client leaves. `request` is valid only until the handler returns. */
typedef void http_handler(void *context, struct http_connection *connection,
                          const struct http_request *request);

struct http_response {
    int status;
    const char *type;          /* NULL for a 204 */
    const char *cache_control; /* NULL means "no-store" */
    const char *headers;       /* further lines, each ending in CRLF, or NULL */
    const char *body;          /* copied */
    size_t body_size;
    struct blob *shared_body; /* in place of `body`; the connection takes its own reference */
    /* The body follows through http_stream_send, and the connection stays valid until
     * http_stream_end. */
    bool is_stream;
};

/* Leaves the body out if the request was a HEAD. */
void http_respond(struct http_connection *connection, const struct http_response *response);

/* Says who is asking, for the request log. */
void http_name_caller(struct http_connection *connection, const char *caller);

/* `bytes` must not be empty. */
void http_stream_send(struct http_connection *connection, struct blob *bytes);
void http_stream_end(struct http_connection *connection);
bool http_has_unsent(const struct http_connection *connection);
bool http_is_closed(const struct http_connection *connection);

/* ---- for the event loop ---- */

/* What the loops of one server share. */
struct http_limits {
    uint32_t max_connections, idle_ms;
    size_t max_buffered_bytes; /* for each loop */
    atomic_uint connections;
    _Atomic uint64_t dropped_connections;
};

struct connection_set {
    struct event_base *base;
    struct http_limits *limits;
    struct request_log *log; /* NULL if there is none */
    http_handler *handler;
    void *context;
    _Atomic uint64_t responses[6]; /* by the first digit of the status; any thread may read them */
    /* The rest is private. */
    uint64_t now_ms; /* as of the last tick */
    char date[64];   /* likewise: the Date header's line */
    LIST_HEAD(, http_connection) all;
    TAILQ_HEAD(, http_connection) buffering; /* those that hold bytes, longest first */
    size_t buffered_bytes;
};

/* Call it once the public fields are set. */
void connection_set_init(struct connection_set *set);
void connection_set_accept(struct connection_set *set, int fd);

/* Call it several times a second. It closes connections whose time is up, and frees closed ones. */
void connection_set_tick(struct connection_set *set);
void connection_set_destroy(struct connection_set *set);

#endif
