/* One request on its way through a handler, and the answer to it. */
#ifndef SERVER_REQUEST_H
#define SERVER_REQUEST_H

#include "base/json_writer.h"
#include "model/buyers.h"
#include "model/events.h"

#include <event2/http.h>

enum {
    ANSWER_FROM_WRITER = 0, /* the route's writer handler is to take over */
    ANSWER_SENT = 1,        /* the handler has replied by itself */
};

struct answer {
    int status;
    json_t *body; /* owned: an object or a finished JSON writer text; a problem from 400 up */
};

struct request {
    struct server *server;
    struct loop *loop;
    struct evhttp_request *http; /* for the loop's thread alone */
    const struct route *route;
    bool back_end;
    uint64_t guest;                      /* a browser's buyer code, else 0 */
    char event_name[MAX_EVENT_NAME + 1]; /* {event} */
    struct sale_event *event;            /* NULL unless it is open */
    hf_hold_id id;                       /* {id} */
    char file[MAX_EVENT_NAME + 1];       /* {file} */
    struct name key;                     /* Idempotency-Key, or empty */
    json_t *body;                        /* an object, or NULL if there was none */
    hf_error error;                      /* the first fault found in the body */
    struct answer answer;                /* the writer thread's */
    struct request *next;                /* in the writer thread's queue or a loop's mailbox */
};

typedef struct answer handler(struct request *request);

/* An RFC 9457 problem. `code` is what clients branch on. */
struct answer problem(int status, const char *code, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, left open for more members. */
void problem_begin(struct json_writer *json, int status, const char *code, const char *detail);
struct answer problem_with_body(const struct request *request);
struct answer problem_no_event(const struct request *request);

/* Sends the answer and frees its body. */
void request_reply(const struct request *request, struct answer answer);

/* Sends what the handler has put in the request's output buffer. `type` may be NULL. */
struct answer request_send(const struct request *request, int status, const char *type);
void request_add_header(const struct request *request, const char *name, const char *value);
const char *request_header(const struct request *request, const char *name);

#endif
