/* The event loops: one a thread, each with a listening socket of its own on the same port. */
#ifndef SERVER_LOOP_H
#define SERVER_LOOP_H

#include "dispatch/request.h"

#include <event2/event.h>
#include <stdalign.h>

struct loop {
    alignas(64) struct server *server;
    pthread_t thread;
    struct event_base *base;
    struct evhttp *http;
    struct event *timer, *bell;
    uint64_t now_ms; /* as of the last tick */
    /* Held while the loop uses the engine. Nobody else wants it, but to pause all the loops. */
    pthread_mutex_t gate;
    struct connection *connections; /* by file descriptor */
    size_t connection_slots;
    pthread_mutex_t mailbox_lock;
    struct request *mailbox;       /* calls that the writer thread has answered */
    bool stop;                     /* under mailbox_lock */
    _Atomic uint64_t responses[6]; /* by the status's first digit */
};

/* Binds the port, and sets options.port if that was 0. */
bool loops_listen(struct server *server, hf_error *error);
void loops_start(struct server *server);
void loops_stop(struct server *server);
void loops_destroy(struct server *server);

/* Between these no loop uses the engine. Not for a loop's own thread. */
void loops_pause(const struct server *server);
void loops_resume(const struct server *server);

/* Returns once every handler that was running has ended. */
void loops_wait_for_handlers(const struct server *server);

/* From any thread: has the request's loop send its answer and free it. */
void loop_post(struct request *request);

#endif
