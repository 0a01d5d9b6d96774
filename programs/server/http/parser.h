/* Reads HTTP/1.x requests from bytes. llhttp knows the grammar and where a message ends. This file
 * collects the pieces, bounds their size, and adds the rules of RFC 9112 that llhttp leaves out. */
#ifndef SERVER_HTTP_PARSER_H
#define SERVER_HTTP_PARSER_H

#include <llhttp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HTTP_MAX_HEAD_BYTES = 16384, /* the target, and the headers' names and values */
    HTTP_MAX_HEADERS = 100,
    HTTP_MAX_BODY_BYTES = 65536,
};

/* Offsets into a request's `bytes`. Each string ends with a zero byte. */
struct http_field {
    uint16_t name, value;
};

struct http_request {
    llhttp_method_t method;
    bool keep_alive, is_http_1_0;
    const char *path, *query; /* `query` is what follows the "?", or is empty */
    const char *body;
    size_t body_size;
    char *bytes; /* the target, each header's name and value, and then the body */
    uint32_t header_count;
    struct http_field headers[HTTP_MAX_HEADERS];
};

/* The value of the header with this name, in any case, or NULL. `skip` passes over that many. */
const char *http_header(const struct http_request *request, const char *name, uint32_t skip);

/* Why a request was refused. The connection cannot be used for another. */
struct http_refusal {
    int status;
    const char *code, *detail;
};

/* Where the parser is in the line that gives a chunk's size. */
enum chunk_line {
    CHUNK_LINE_OUTSIDE,
    CHUNK_LINE_SIZE,
    CHUNK_LINE_SPACE, /* after the size, where only a ";" may follow */
    CHUNK_LINE_EXTENSIONS,
};

struct http_parser {
    struct http_request request;
    struct http_refusal refusal;
    bool expects_continue; /* the client waits for "100 Continue" before it sends the body */
    size_t capacity;       /* bytes allocated for the request */
    /* The rest is private. */
    llhttp_t llhttp;
    size_t size, token_start, wire_bytes;
    enum chunk_line chunk_line;
    char last_byte; /* of the head so far */
    bool past_request_line, allows_bare_lf, head_is_complete;
};

enum http_progress {
    HTTP_INCOMPLETE,
    HTTP_COMPLETE, /* `request` is valid until the parser is reset */
    HTTP_REFUSED,  /* `refusal` says why */
};

/* Frees the last request and prepares for the next. A new parser must be zeroed, and then reset. */
void http_parser_reset(struct http_parser *parser);

/* Reads some of the bytes, but never past the end of a request, and sets `used` to their number.
 * `size` must not be 0. */
enum http_progress http_parser_feed(struct http_parser *parser, const char *bytes, size_t size,
                                    size_t *used);

#endif
