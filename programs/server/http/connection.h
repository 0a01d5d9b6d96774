/* Limits on connections, which libevent 2.1 neither counts nor gives a deadline. */
#ifndef SERVER_CONNECTION_H
#define SERVER_CONNECTION_H

#include "http/loop.h"

enum connection_state {
    CONNECTION_CLOSED,
    CONNECTION_IDLE,    /* has until --idle-ms to take its answer and send a whole request */
    CONNECTION_WAITING, /* for the writer thread */
    CONNECTION_VIEWING, /* has until --idle-ms to take each message */
    CONNECTION_DROPPED,
};

struct connection {
    enum connection_state state;
    uint64_t since_ms;
    struct viewer {
        struct evhttp_request *request; /* NULL unless viewing */
        const hf_listing *listing;      /* kept */
        uint64_t version, sent_ms;
    } viewer;
};

/* Raises the process's limit on open files, or else lowers max_connections to fit it. */
void connections_fit_file_limit(struct options *options);

void connections_watch(struct loop *loop);
void connections_drop_stale(struct loop *loop);

/* Sets the state of the request's connection and restarts its time. NULL if it has closed. */
struct connection *connection_touch(struct loop *loop, struct evhttp_request *request,
                                    enum connection_state state);

#endif
