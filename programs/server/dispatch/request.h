/* One request on its way through a route's handlers, and the answer to it. */
#ifndef SERVER_REQUEST_H
#define SERVER_REQUEST_H

#include "http/loops.h"
#include "http/problem.h"
#include "model/buyers/buyers.h"
#include "model/events/events.h"

/* Values of an answer's `status` that are not HTTP's. */
enum {
    ANSWER_FROM_WRITER = 0, /* the route's handler on the writer thread is to take over */
    ANSWER_SENT = 1,        /* the handler has responded by itself, or will */
    /* On the writer thread: commit what is pending, and then run the handler again, with
     * `after_commit` set. */
    ANSWER_AFTER_COMMIT = 2,
};

struct answer {
    int status;
    json_t *body; /* owned: an object, or a result of json_write_end; a problem from 400 up */
};

struct idempotency_key {
    char text[MAX_NAME_BYTES + 1]; /* without its quotes; empty if the request has no key */
    bool was_quoted;
};

struct request {
    struct http_task task; /* carries the writer thread's answer back to the loop */
    struct server *server;
    uint32_t loop;
    struct http_connection *connection; /* only the loop's thread may use it */
    const struct http_request *http;    /* NULL on the writer thread */
    const struct route *route;
    bool back_end, read_only;            /* the read-only token sets both */
    uint64_t guest;                      /* a browser's buyer code, or else 0 */
    char event_name[MAX_EVENT_NAME + 1]; /* {event} in the path */
    struct sale_event *event;            /* NULL unless that event is open */
    hf_hold_id id;                       /* {id} in the path */
    struct idempotency_key key;
    json_t *body;         /* an object, or NULL if there was none */
    hf_error error;       /* the first fault found in the request */
    struct answer answer; /* the writer thread's */
    bool after_commit;
    struct request *next; /* in the writer thread's lists */
};

typedef struct answer handler(struct request *request);

enum access {
    ANYONE,
    BUYER, /* a browser with a cookie, or the back end */
    BACK_END,
};

/* route.flags */
enum {
    EVENT_MAY_BE_CLOSED = 1, /* otherwise an {event} that is not open is 404 */
    DEMO_ONLY = 2,
    REMEMBERS_ANSWER = 4,  /* the writer thread stores the answer under the Idempotency-Key */
    METRICS = 8,           /* --private-metrics makes it BACK_END */
    TELLS_SECRETS = 16,    /* a GET that is not for the read-only token */
    OWN_TRANSACTIONS = 32, /* otherwise on_writer runs inside a transaction */
    NO_ORDERS = 64,        /* it neither reads nor changes one, so it can share any commit */
};

/* The members are in the order that reads best as a table. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct route {
    llhttp_method_t method;
    const char *path;
    enum access access;
    const char *fields; /* the names that the body may have, separated by spaces */
    handler *on_loop;   /* runs first, unless it is NULL */
    handler *on_writer; /* runs if on_loop is NULL or answers ANSWER_FROM_WRITER */
    unsigned flags;
};

/* Copies a parameter of the query, decoded. False if it is absent, or after setting request->error
 * because it is too long or has a zero byte. Only for the loop's thread. */
bool request_query(struct request *request, const char *name, struct name *value);

/* An error. `code` is what clients branch on. */
struct answer problem(int status, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
struct answer problem_invalid(const struct request *request); /* 400, from request->error */
struct answer problem_no_event(const struct request *request);

/* These respond on the loop's thread, and return ANSWER_SENT. */
struct answer request_respond(const struct request *request, const struct http_response *response);

/* Sends a JSON answer and releases its body. `extra`, unless it is NULL, may give further headers
 * or a Cache-Control. */
struct answer request_answer(const struct request *request, struct answer answer,
                             const struct http_response *extra);

#endif
