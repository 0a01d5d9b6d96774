/* An HTTP connection that stays open, and is about as light as hiredis and libpq are: a call is one
 * write and, as a rule, one read. */
#ifndef BENCH_PEERS_HTTP_LINK_H
#define BENCH_PEERS_HTTP_LINK_H

#include "peers/peer.h"

#include <llhttp.h>

enum {
    HTTP_TEXT_BYTES = 512 /* the most in a token, a path or a request's body */
};

typedef struct http_link {
    const peer *peer;
    int socket;
    char prefix[HTTP_TEXT_BYTES];      /* of every path */
    char headers[3 * HTTP_TEXT_BYTES]; /* up to the value of Content-Length */
    llhttp_t parser;
    bool complete;
    char *reply; /* the last answer's body, with a zero byte after it */
    size_t reply_size, reply_room;
} http_link;

/* `address` is http://HOST:PORT. A link that could not connect fails every call. */
http_link *http_open(const char *address, const char *token, const char *prefix);
void http_close(void *handle);

/* The answer's status, or 0 after failing the benchmark. */
int http_call(http_link *link, const char *method, const char *path, const char *body);

/* Writes a number without printf, which would be a large part of the client's time. Gives the end.
 */
char *put_decimal(char *at, uint64_t number);

#endif
