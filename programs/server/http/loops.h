/* The event loops, one for each thread. Each has its own listening socket on the same port. */
#ifndef SERVER_HTTP_LOOPS_H
#define SERVER_HTTP_LOOPS_H

#include "http/connection.h"

#include <holdfast/status.h>

struct http_options {
    const char *host;
    uint32_t port; /* 0 picks a free one */
    uint32_t threads, max_connections, idle_ms;
    const char *request_log; /* a path, or NULL */
    /* Both run on the thread of the loop numbered `loop`. */
    void (*on_request)(void *context, uint32_t loop, struct http_connection *connection,
                       const struct http_request *request); /* see http_handler */
    void (*on_tick)(void *context, uint32_t loop);          /* ten times a second */
    void *context;
};

/* Binds the port, and returns NULL if it cannot. It updates `port` if that was 0, and lowers
 * `max_connections` if the limit on open files cannot be raised far enough. */
struct http_loops *http_listen(struct http_options *options, hf_error *error);
void http_start(struct http_loops *loops);

/* Runs the tasks already posted, allows a moment for their responses to leave, and ends the
 * threads. */
void http_stop(struct http_loops *loops);
void http_destroy(struct http_loops *loops); /* NULL is ignored */

/* Work for a loop's thread, such as sending a response that another thread has prepared. */
struct http_task {
    void (*run)(struct http_task *task);
    struct http_task *next;
};

/* Any thread may call it. */
void http_post(struct http_loops *loops, uint32_t loop, struct http_task *task);

/* The next three are not for a loop's own thread. Between pause and resume, no on_request or
 * on_tick runs. */
void http_pause(struct http_loops *loops);
void http_resume(struct http_loops *loops);

/* Returns once every on_request and on_tick that was running has returned. */
void http_wait_for_handlers(struct http_loops *loops);

struct http_stats {
    uint64_t responses[6]; /* by the first digit of the status */
    uint64_t connections, dropped_connections;
};

struct http_stats http_get_stats(const struct http_loops *loops);

#endif
