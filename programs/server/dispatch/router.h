/* From a request to its handler: path, identity, body and event. */
#ifndef SERVER_ROUTER_H
#define SERVER_ROUTER_H

#include "http/loop.h"

enum access {
    ANYONE,
    BUYER, /* a browser with a cookie, or the back end */
    BACK_END,
};

enum {
    EVENT_MAY_BE_CLOSED = 1, /* otherwise an {event} that is not open is 404 */
    DEMO_ONLY = 2,
    REMEMBERS_ANSWER = 4, /* the writer thread stores the answer under the Idempotency-Key */
};

/* In the order that reads best as a table. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct route {
    enum evhttp_cmd_type method;
    const char *path;
    enum access access;
    const char *fields; /* that the body may have */
    handler *on_loop;   /* may be NULL, or answer ANSWER_FROM_WRITER */
    handler *on_writer;
    unsigned flags;
};

extern const struct route routes[]; /* ends with a NULL path */

void router_dispatch(struct loop *loop, struct evhttp_request *http);

#endif
