/* A connection has one request with the handler at a time, so responses leave in order. Requests
 * that a client sends ahead wait in `unparsed` or in the kernel. All progress is made by advance(),
 * which only libevent's callbacks call, so a handler is never entered from within another. */
#include "http/connection.h"

#include "base/support.h"
#include "http/problem.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    READ_BYTES = 16384,
    MAX_UNSENT_BYTES =
        16384, /* past this, no further request is read until the client catches up */
    MAX_RESPONSE_HEAD_BYTES = 1024,
    LINGER_MS = 2000,
    STREAM_SOCKET_BYTES = 32768,
};

enum phase {
    READING,   /* the client has --idle-ms to take the last response and send a whole request */
    HANDLING,  /* the handler owes a response */
    STREAMING, /* the client has --idle-ms to take each message */
    FINISHING, /* the last response is being sent */
    /* Our side is shut. Input is discarded until the client closes too, because closing a socket
     * that has unread input resets it, and the client could then lose the response. */
    LINGERING,
};

struct http_connection {
    struct connection_set *set;
    LIST_ENTRY(http_connection) in_all;
    TAILQ_ENTRY(http_connection) in_buffering; /* linked while `buffered_bytes` is above 0 */
    int fd;                                    /* -1 once closed */
    enum phase phase;
    uint64_t since_ms; /* when the time allowed for this phase began */
    struct event *readable, *writable;
    bool watches_input, watches_output, input_ended, in_handler;
    bool is_head, keep_alive, is_http_1_0; /* of the request being answered */
    struct http_parser parser;
    char *unparsed;
    size_t unparsed_size;
    struct evbuffer *output;
    size_t shared_bytes; /* the size of the blob at the end of `output`, if any, with its framing */
    size_t buffered_bytes;
    struct logged_request *logged; /* NULL without a request log */
};

/* ---- memory ---- */

static void set_buffered_bytes(struct http_connection *connection, size_t bytes)
{
    struct connection_set *set = connection->set;
    if (bytes > 0 && connection->buffered_bytes == 0)
        TAILQ_INSERT_TAIL(&set->buffering, connection, in_buffering);
    else if (bytes == 0 && connection->buffered_bytes > 0)
        TAILQ_REMOVE(&set->buffering, connection, in_buffering);
    set->buffered_bytes += bytes - connection->buffered_bytes;
    connection->buffered_bytes = bytes;
}

static void discard_input(struct http_connection *connection)
{
    http_parser_reset(&connection->parser);
    free(connection->unparsed);
    connection->unparsed = NULL;
    connection->unparsed_size = 0;
    set_buffered_bytes(connection, 0);
}

/* The struct itself is freed by a later tick, once the handler has finished with it. */
static void close_connection(struct http_connection *connection)
{
    if (http_is_closed(connection))
        return;
    discard_input(connection);
    event_free(connection->readable);
    event_free(connection->writable);
    evbuffer_free(connection->output);
    close(connection->fd);
    connection->fd = -1;
    atomic_fetch_sub(&connection->set->limits->connections, 1);
}

/* ---- responses ---- */

bool http_is_closed(const struct http_connection *connection)
{
    return connection->fd < 0;
}

bool http_has_unsent(const struct http_connection *connection)
{
    return !http_is_closed(connection) && evbuffer_get_length(connection->output) > 0;
}

/* Has libevent call advance() soon, unless the caller is inside it already. */
static void schedule(struct http_connection *connection)
{
    if (!connection->in_handler && !http_is_closed(connection))
        event_active(connection->writable, EV_WRITE, 0);
}

static char *put_number(char *end, size_t number)
{
    size_t digits = 1;
    for (size_t rest = number; rest >= 10; rest /= 10)
        digits++;
    for (size_t i = digits; i-- > 0; number /= 10)
        end[i] = (char)('0' + number % 10);
    return end + digits;
}

/* Everything but the response's own `headers` is short and is the server's, so it fits. */
static void write_head(struct http_connection *connection, const struct http_response *response)
{
    char head[MAX_RESPONSE_HEAD_BYTES];
    char *end = put_number(stpcpy(head, "HTTP/1.1 "), (size_t)response->status);
    end = stpcpy(stpcpy(end, " "), http_reason_phrase(response->status));
    end = stpcpy(stpcpy(stpcpy(end, "\r\n"), connection->set->date), "Cache-Control: ");
    end = stpcpy(end, response->cache_control ? response->cache_control : "no-store");
    if (response->type)
        end = stpcpy(stpcpy(end, "\r\nContent-Type: "), response->type);
    if (response->type && !response->is_stream)
        end = put_number(stpcpy(end, "\r\nContent-Length: "),
                         response->shared_body ? response->shared_body->size : response->body_size);
    if (response->is_stream && !connection->is_http_1_0)
        end = stpcpy(end, "\r\nTransfer-Encoding: chunked");
    if (response->status == 503)
        end = stpcpy(end, "\r\nRetry-After: 1");
    if (!connection->keep_alive)
        end = stpcpy(end, "\r\nConnection: close");
    else if (connection->is_http_1_0)
        end = stpcpy(end, "\r\nConnection: keep-alive");
    end = stpcpy(end, "\r\n");
    evbuffer_add(connection->output, head, (size_t)(end - head));
    if (response->headers)
        evbuffer_add(connection->output, response->headers, strlen(response->headers));
    evbuffer_add(connection->output, "\r\n", 2);
}

static void append_shared(struct http_connection *connection, struct blob *blob)
{
    blob_append_to(blob, connection->output);
    connection->shared_bytes = blob->size;
}

void http_name_caller(struct http_connection *connection, const char *caller)
{
    if (connection->logged)
        snprintf(connection->logged->caller, sizeof connection->logged->caller, "%s", caller);
}

void http_respond(struct http_connection *connection, const struct http_response *response)
{
    struct connection_set *set = connection->set;
    atomic_fetch_add_explicit(&set->responses[response->status / 100], 1, memory_order_relaxed);
    if (connection->logged)
        request_log_add(set->log, connection->logged, response->status);
    connection->keep_alive &= !response->is_stream;
    connection->phase = response->is_stream      ? STREAMING
                        : connection->keep_alive ? READING
                                                 : FINISHING;
    connection->since_ms = set->now_ms;
    if (http_is_closed(connection))
        return;
    if (response->is_stream) {
        /* Otherwise the kernel would queue megabytes for a viewer that does not read. */
        const int bytes = STREAM_SOCKET_BYTES;
        setsockopt(connection->fd, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
    }
    write_head(connection, response);
    connection->shared_bytes = 0;
    if (response->shared_body && !connection->is_head)
        append_shared(connection, response->shared_body);
    else if (response->body_size > 0 && !connection->is_head)
        evbuffer_add(connection->output, response->body, response->body_size);
    schedule(connection);
}

/* Closing would be enough to end a stream's body. But some clients, such as Python's requests, pass
 * on a body without chunks only when their buffer is full, and so would hold messages back. */
static void append_chunk(struct http_connection *connection, struct blob *blob)
{
    char line[24];
    const size_t line_size = (size_t)snprintf(line, sizeof line, "%zx\r\n", blob->size);
    evbuffer_add(connection->output, line, line_size);
    append_shared(connection, blob);
    evbuffer_add(connection->output, "\r\n", 2);
    connection->shared_bytes += line_size + 2;
}

void http_stream_send(struct http_connection *connection, struct blob *bytes)
{
    if (http_is_closed(connection))
        return;
    connection->since_ms = connection->set->now_ms;
    if (connection->is_http_1_0)
        append_shared(connection, bytes);
    else
        append_chunk(connection, bytes);
    schedule(connection);
}

void http_stream_end(struct http_connection *connection)
{
    static const char last_chunk[] = "0\r\n\r\n";
    if (!http_is_closed(connection) && !connection->is_http_1_0 && !connection->is_head)
        evbuffer_add(connection->output, last_chunk, sizeof last_chunk - 1);
    connection->phase = FINISHING;
    connection->since_ms = connection->set->now_ms;
    schedule(connection);
}

/* Answers a request that no handler will see, and ends the connection. */
static void refuse(struct http_connection *connection, struct http_refusal refusal)
{
    struct json_writer json;
    problem_begin(&json, refusal.status, refusal.code, refusal.detail);
    json_write_close(&json, '}');
    connection->is_head = connection->parser.request.method == HTTP_HEAD;
    connection->keep_alive = false;
    http_respond(connection, &(struct http_response){.status = refusal.status,
                                                     .type = PROBLEM_TYPE,
                                                     .body = json.bytes,
                                                     .body_size = json.size});
}

/* ---- requests ---- */

static bool can_parse(const struct http_connection *connection)
{
    return connection->phase == READING &&
           evbuffer_get_length(connection->output) < MAX_UNSENT_BYTES;
}

static void handle(struct http_connection *connection)
{
    const struct http_request *request = &connection->parser.request;
    connection->phase = HANDLING;
    connection->is_head = request->method == HTTP_HEAD;
    connection->keep_alive = request->keep_alive;
    connection->is_http_1_0 = request->is_http_1_0;
    if (connection->logged)
        logged_request_begin(connection->logged, request);
    connection->in_handler = true;
    connection->set->handler(connection->set->context, connection, request);
    connection->in_handler = false;
    http_parser_reset(&connection->parser);
    set_buffered_bytes(connection, 0); /* a client that completes requests is not the slowest */
}

/* Handles as many requests as it may, and returns the number of bytes that it has read. */
static size_t parse(struct http_connection *connection, const char *bytes, size_t size)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct http_parser *parser = &connection->parser;
    size_t done = 0;
    for (size_t used; done < size && can_parse(connection); done += used) {
        const enum http_progress progress =
            http_parser_feed(parser, bytes + done, size - done, &used);
        if (progress == HTTP_COMPLETE) {
            handle(connection);
        } else if (progress == HTTP_REFUSED) {
            refuse(connection, parser->refusal);
        } else if (parser->expects_continue) {
            parser->expects_continue = false;
            evbuffer_add(connection->output, go_on, sizeof go_on - 1);
        }
    }
    return done;
}

/* Parses new input, and keeps what has to wait. Nothing may be waiting already. */
static void take_input(struct http_connection *connection, const char *bytes, size_t size)
{
    const size_t done = parse(connection, bytes, size);
    if (done < size) {
        connection->unparsed_size = size - done;
        connection->unparsed = memcpy(must_allocate(size - done), bytes + done, size - done);
    }
}

static void take_unparsed(struct http_connection *connection)
{
    char *bytes = connection->unparsed;
    const size_t size = connection->unparsed_size;
    connection->unparsed = NULL;
    connection->unparsed_size = 0;
    take_input(connection, bytes, size);
    free(bytes);
}

/* ---- making progress ---- */

static bool expects_requests(const struct http_connection *connection)
{
    return connection->phase == READING || connection->phase == HANDLING;
}

static bool can_read(const struct http_connection *connection)
{
    if (connection->input_ended)
        return false;
    return !expects_requests(connection) || (can_parse(connection) && !connection->unparsed);
}

static bool is_transient(int error)
{
    return error == EAGAIN || error == EINTR;
}

/* Writes what the socket will take. False if the client has gone. */
static bool flush(struct http_connection *connection)
{
    return !http_has_unsent(connection) ||
           evbuffer_write(connection->output, connection->fd) >= 0 || is_transient(errno);
}

static void watch(struct event *event, bool *watched, bool wanted)
{
    if (wanted && !*watched)
        event_add(event, NULL);
    else if (!wanted && *watched)
        event_del(event);
    *watched = wanted;
}

/* While the loop holds too much for its clients, drops the one that has held bytes the longest. An
 * honest request is complete within moments, so it is never that one. */
static void shed_memory(struct connection_set *set)
{
    while (set->buffered_bytes > set->limits->max_buffered_bytes) {
        struct http_connection *slowest = TAILQ_FIRST(&set->buffering);
        atomic_fetch_add(&set->limits->dropped_connections, 1);
        if (slowest->phase == READING && !http_has_unsent(slowest)) {
            refuse(slowest, (struct http_refusal){503, "busy",
                                                  "Too many requests are only partly sent, and "
                                                  "this one has taken the longest."});
            discard_input(slowest);
        } else {
            close_connection(slowest);
        }
    }
}

static void advance(struct http_connection *connection)
{
    bool alive = flush(connection);
    while (alive && connection->unparsed && can_parse(connection)) {
        take_unparsed(connection);
        alive = flush(connection);
    }
    const size_t unsent = evbuffer_get_length(connection->output);
    if (!alive || (connection->input_ended && (unsent == 0 || connection->phase == STREAMING))) {
        close_connection(connection);
        return;
    }
    if (!expects_requests(connection) && (connection->unparsed || connection->parser.capacity))
        discard_input(connection);
    if (connection->phase == FINISHING && unsent == 0) {
        shutdown(connection->fd, SHUT_WR);
        connection->phase = LINGERING;
        connection->since_ms = connection->set->now_ms;
    }
    watch(connection->writable, &connection->watches_output, unsent > 0);
    if (can_read(connection))
        watch(connection->readable, &connection->watches_input, true);

    const size_t own = unsent > connection->shared_bytes ? unsent - connection->shared_bytes : 0;
    set_buffered_bytes(connection, connection->parser.capacity + connection->unparsed_size + own);
    shed_memory(connection->set);
}

static void on_writable(evutil_socket_t fd, short what, void *connection)
{
    (void)fd;
    (void)what;
    advance(connection);
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    struct http_connection *connection = context;
    /* Most clients send nothing while they wait, so watching stops only when one does. That saves
     * two system calls for each request that is answered later. */
    if (!can_read(connection)) {
        watch(connection->readable, &connection->watches_input, false);
        return;
    }
    char bytes[READ_BYTES];
    const ssize_t size = recv(fd, bytes, sizeof bytes, 0);
    if (size > 0 && connection->phase == READING)
        take_input(connection, bytes, (size_t)size);
    else if (size == 0 || (size < 0 && !is_transient(errno)))
        connection->input_ended = true;
    advance(connection);
}

/* ---- the set ---- */

void connection_set_accept(struct connection_set *set, int fd)
{
    struct http_connection *connection = must(calloc(1, sizeof *connection));
    connection->set = set;
    connection->fd = fd;
    connection->since_ms = set->now_ms;
    connection->readable =
        must(event_new(set->base, fd, EV_READ | EV_PERSIST, on_readable, connection));
    connection->writable =
        must(event_new(set->base, fd, EV_WRITE | EV_PERSIST, on_writable, connection));
    connection->output = must(evbuffer_new());
    connection->logged = set->log ? logged_request_create(fd) : NULL;
    http_parser_reset(&connection->parser);
    LIST_INSERT_HEAD(&set->all, connection, in_all);
    if (atomic_fetch_add(&set->limits->connections, 1) < set->limits->max_connections) {
        watch(connection->readable, &connection->watches_input, true);
        return;
    }
    atomic_fetch_add(&set->limits->dropped_connections, 1);
    refuse(connection, (struct http_refusal){503, "too_many_connections",
                                             "The server has all the connections it allows."});
    flush(connection);
    close_connection(connection);
}

static bool is_overdue(const struct http_connection *connection)
{
    const uint64_t taken_ms = connection->set->now_ms - connection->since_ms;
    if (connection->phase == HANDLING ||
        (connection->phase == STREAMING && !http_has_unsent(connection)))
        return false;
    return taken_ms >
           (connection->phase == LINGERING ? LINGER_MS : connection->set->limits->idle_ms);
}

void connection_set_tick(struct connection_set *set)
{
    struct tm now;
    set->now_ms = monotonic_ms();
    /* The program never calls setlocale, so the names are in English, as HTTP requires. */
    strftime(set->date, sizeof set->date, "Date: %a, %d %b %Y %H:%M:%S GMT\r\n",
             gmtime_r(&(time_t){time(NULL)}, &now));

    for (struct http_connection *connection = LIST_FIRST(&set->all), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, in_all);
        if (!http_is_closed(connection) && is_overdue(connection)) {
            if (connection->phase != LINGERING)
                atomic_fetch_add(&set->limits->dropped_connections, 1);
            close_connection(connection);
        }
        if (http_is_closed(connection) && connection->phase != HANDLING &&
            connection->phase != STREAMING) {
            LIST_REMOVE(connection, in_all);
            free(connection->logged);
            free(connection);
        }
    }
}

void connection_set_init(struct connection_set *set)
{
    LIST_INIT(&set->all);
    TAILQ_INIT(&set->buffering);
    connection_set_tick(set);
}

void connection_set_destroy(struct connection_set *set)
{
    for (struct http_connection *connection = LIST_FIRST(&set->all), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, in_all);
        close_connection(connection);
        free(connection->logged);
        free(connection);
    }
}
