#include "http/parser.h"

#include "base/support.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    FIRST_CAPACITY = 1024,
    MAX_CAPACITY = HTTP_MAX_HEAD_BYTES + HTTP_MAX_BODY_BYTES,
    /* Also counts what is not kept: white space, chunk sizes and extensions, and trailers. The
     * largest body fits even in chunks of one byte, which take six each. */
    MAX_WIRE_BYTES = 8 * HTTP_MAX_BODY_BYTES,
};

const char *http_header(const struct http_request *request, const char *name, uint32_t skip)
{
    const size_t length = strlen(name);
    for (uint32_t i = 0; i < request->header_count; i++) {
        const struct http_field field = request->headers[i];
        if (field.name + length + 1 == field.value &&
            strcasecmp(request->bytes + field.name, name) == 0 && skip-- == 0)
            return request->bytes + field.value;
    }
    return NULL;
}

/* Returns the value with which a callback stops llhttp. */
static int refuse(struct http_parser *parser, int status, const char *code, const char *detail)
{
    parser->refusal = (struct http_refusal){status, code, detail};
    return -1;
}

static int refuse_large_body(struct http_parser *parser)
{
    return refuse(parser, 413, "too_large", "A body has at most 65536 bytes.");
}

static int refuse_large_head(struct http_parser *parser)
{
    if (parser->token_start == 0)
        return refuse(parser, 414, "too_large", "A path and query have at most 16383 bytes.");
    return refuse(parser, 431, "too_large",
                  "A request has at most 100 headers, and 16384 bytes before its body.");
}

static void append(struct http_parser *parser, const char *bytes, size_t size)
{
    const size_t needed = parser->size + size;
    if (needed > parser->capacity || !parser->request.bytes) {
        const size_t ample = needed <= FIRST_CAPACITY ? FIRST_CAPACITY : 2 * needed;
        parser->capacity = ample < MAX_CAPACITY ? ample : MAX_CAPACITY;
        parser->request.bytes = must(realloc(parser->request.bytes, parser->capacity));
    }
    memcpy(parser->request.bytes + parser->size, bytes, size);
    parser->size = needed;
}

/* Part of the target, of a header's name or of its value. Trailers arrive here too, and are
 * discarded: a proxy that checked the headers has not checked those. */
static int on_head_piece(llhttp_t *llhttp, const char *bytes, size_t size)
{
    struct http_parser *parser = llhttp->data;
    if (parser->head_is_complete)
        return 0;
    parser->request.method = llhttp->method;
    if (parser->size + size > HTTP_MAX_HEAD_BYTES)
        return refuse_large_head(parser);
    append(parser, bytes, size);
    return 0;
}

static int end_token(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    const int result = on_head_piece(llhttp, "", 1);
    parser->token_start = parser->size;
    return result;
}

static int on_name_complete(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    if (parser->head_is_complete)
        return 0;
    if (parser->size == parser->token_start)
        return refuse(parser, 400, "bad_http", "A header has no name.");
    if (parser->request.header_count == HTTP_MAX_HEADERS)
        return refuse_large_head(parser);
    parser->request.headers[parser->request.header_count++] =
        (struct http_field){(uint16_t)parser->token_start, (uint16_t)(parser->size + 1)};
    return end_token(llhttp);
}

static int on_value_complete(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    if (parser->head_is_complete)
        return 0;
    const char *bytes = parser->request.bytes;
    while (parser->size > parser->token_start &&
           (bytes[parser->size - 1] == ' ' || bytes[parser->size - 1] == '\t'))
        parser->size--;
    return end_token(llhttp);
}

/* Only the characters of a host and port are checked, because the server never uses the value. */
static bool has_valid_host(const struct http_request *request)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                  "-._~!$&'()*+,;=%:[]";
    const char *host = http_header(request, "Host", 0);
    if (!host)
        return request->is_http_1_0;
    return host[strspn(host, allowed)] == '\0' && !http_header(request, "Host", 1);
}

/* RFC 9112, sections 6.1 and 6.3. llhttp itself refuses a Content-Length that is repeated, is not a
 * number, or comes with a Transfer-Encoding. */
static int check_framing(struct http_parser *parser)
{
    const struct http_request *request = &parser->request;
    const char *coding = http_header(request, "Transfer-Encoding", 0);
    if (!coding)
        return parser->llhttp.content_length > HTTP_MAX_BODY_BYTES ? refuse_large_body(parser) : 0;
    if (request->is_http_1_0 || !(parser->llhttp.flags & F_CHUNKED))
        return refuse(parser, 400, "bad_http",
                      "Transfer-Encoding needs HTTP/1.1, and must end with \"chunked\".");
    if (strcasecmp(coding, "chunked") != 0 || http_header(request, "Transfer-Encoding", 1))
        return refuse(parser, 501, "unsupported", "The only transfer coding is \"chunked\".");
    parser->chunk_line = CHUNK_LINE_SIZE;
    return 0;
}

static int on_head_complete(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    struct http_request *request = &parser->request;
    parser->head_is_complete = true;
    request->is_http_1_0 = llhttp->http_minor == 0;
    request->keep_alive = llhttp_should_keep_alive(llhttp);
    if (llhttp->http_major != 1)
        return refuse(parser, 505, "unsupported", "The server speaks HTTP/1.1 and HTTP/1.0.");
    if (request->method == HTTP_CONNECT)
        return refuse(parser, 501, "unsupported", "The server is not a proxy.");
    if (!has_valid_host(request))
        return refuse(parser, 400, "bad_http", "A request needs exactly one valid Host header.");
    const char *expectation = request->is_http_1_0 ? NULL : http_header(request, "Expect", 0);
    parser->expects_continue = expectation && expectation[0];
    if (parser->expects_continue && strcasecmp(expectation, "100-continue") != 0)
        return refuse(parser, 417, "unsupported", "The only expectation is \"100-continue\".");
    return check_framing(parser);
}

static int on_body_piece(llhttp_t *llhttp, const char *bytes, size_t size)
{
    struct http_parser *parser = llhttp->data;
    if (parser->request.body_size + size > HTTP_MAX_BODY_BYTES)
        return refuse_large_body(parser);
    append(parser, bytes, size);
    parser->request.body_size += size;
    return 0;
}

static int on_chunk_complete(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    parser->chunk_line = CHUNK_LINE_SIZE;
    return 0;
}

/* The target is "/path?query", or the same after "http://host" (RFC 9112, section 3.2.2). */
static void split_target(struct http_request *request)
{
    char *path = request->bytes, *query = strchrnul(path, '?');
    if (*query)
        *query++ = '\0';
    request->query = query;
    const char *authority = path[0] == '/' ? NULL : strstr(path, "://");
    const char *slash = authority ? strchr(authority + 3, '/') : path;
    request->path = slash ? slash : "/";
}

static int on_message_complete(llhttp_t *llhttp)
{
    struct http_parser *parser = llhttp->data;
    split_target(&parser->request);
    parser->request.body = parser->request.bytes + parser->size - parser->request.body_size;
    return HPE_PAUSED;
}

void http_parser_reset(struct http_parser *parser)
{
    static const llhttp_settings_t callbacks = {
        .on_url = on_head_piece,
        .on_url_complete = end_token,
        .on_header_field = on_head_piece,
        .on_header_field_complete = on_name_complete,
        .on_header_value = on_head_piece,
        .on_header_value_complete = on_value_complete,
        .on_headers_complete = on_head_complete,
        .on_body = on_body_piece,
        .on_chunk_complete = on_chunk_complete,
        .on_message_complete = on_message_complete,
    };
    free(parser->request.bytes);
    *parser = (struct http_parser){.request.method = HTTP_GET};
    llhttp_init(&parser->llhttp, HTTP_REQUEST, &callbacks);
    parser->llhttp.data = parser;
}

/* Chunk extensions must be ignored (RFC 9112, section 7.1.1), but llhttp refuses several legal
 * forms of them. So they are skipped here, and llhttp sees only the size and the end of the line.
 * Returns whether `c` is to be skipped. Any other byte goes to llhttp, which refuses a wrong one.
 */
static bool skip_in_chunk_line(struct http_parser *parser, unsigned char c)
{
    const bool is_space = c == ' ' || c == '\t';
    if (parser->chunk_line == CHUNK_LINE_EXTENSIONS && (is_space || !iscntrl(c)))
        return true;
    if (parser->chunk_line != CHUNK_LINE_EXTENSIONS && (is_space || c == ';')) {
        parser->chunk_line = is_space ? CHUNK_LINE_SPACE : CHUNK_LINE_EXTENSIONS;
        return true;
    }
    if (parser->chunk_line == CHUNK_LINE_SPACE)
        refuse(parser, 400, "bad_http",
               "White space after a chunk's size must be followed by \";\".");
    else if (!isxdigit(c))
        parser->chunk_line = CHUNK_LINE_OUTSIDE;
    return false;
}

/* The number of bytes up to and including the first LF, or all of them. */
static size_t line_size(const char *bytes, size_t size)
{
    const char *line_end = memchr(bytes, '\n', size);
    return line_end ? (size_t)(line_end + 1 - bytes) : size;
}

static bool is_bare_lf(const struct http_parser *parser, const char *bytes, size_t index)
{
    return bytes[index] == '\n' && (index > 0 ? bytes[index - 1] : parser->last_byte) != '\r';
}

/* Passes some of one line of the head to llhttp, and mends two things that llhttp would refuse:
 * - curl sends non-ASCII bytes of a URL as they are. No route has any, so each becomes a "%".
 * - Scripts end lines with a bare LF. If the request line ends so, every line of the head may.
 *   Otherwise a proxy may have taken that LF for part of a value (RFC 9112, section 2.2). */
static llhttp_errno_t execute_head(struct http_parser *parser, const char *bytes, size_t *size)
{
    const bool in_request_line = !parser->past_request_line;
    /* llhttp 8 would join such a line to the one before, while a proxy may have taken it for a
     * header of its own (RFC 9112, section 5.2). */
    if (parser->last_byte == '\n' && (bytes[0] == ' ' || bytes[0] == '\t')) {
        refuse(parser, 400, "bad_http", "A line of the headers starts with white space.");
        return HPE_USER;
    }
    *size = line_size(bytes, *size);
    for (size_t i = 0; in_request_line && i < *size; i++)
        if (!isascii(bytes[i]))
            *size = i > 0 ? i : 1; /* such a byte goes on its own, as does a bare LF */
    const bool bare_lf = is_bare_lf(parser, bytes, *size - 1);
    if (bare_lf && *size > 1)
        --*size;
    parser->last_byte = bytes[*size - 1];

    llhttp_errno_t result = HPE_OK;
    if (bare_lf && parser->last_byte == '\n' && (in_request_line || parser->allows_bare_lf))
        result = llhttp_execute(&parser->llhttp, "\r", 1);
    if (in_request_line && !isascii(bytes[0]))
        bytes = "%";
    if (result == HPE_OK)
        result = llhttp_execute(&parser->llhttp, bytes, *size);
    /* Empty lines may come before the request line. */
    if (in_request_line && parser->last_byte == '\n' && parser->size > 0) {
        parser->past_request_line = true;
        parser->allows_bare_lf = bare_lf;
    }
    return result;
}

/* Passes bytes to llhttp, and reduces `size` to the number that it took. The head and a chunked
 * body go a line at a time, so that the start of each line can be examined here first. */
static llhttp_errno_t execute(struct http_parser *parser, const char *bytes, size_t *size)
{
    if (!parser->head_is_complete)
        return execute_head(parser, bytes, size);
    if (parser->chunk_line != CHUNK_LINE_OUTSIDE) {
        *size = 1;
        if (skip_in_chunk_line(parser, (unsigned char)bytes[0]))
            return HPE_OK;
    } else if (parser->llhttp.flags & F_CHUNKED) {
        *size = line_size(bytes, *size);
    }
    return parser->refusal.status ? HPE_USER : llhttp_execute(&parser->llhttp, bytes, *size);
}

enum http_progress http_parser_feed(struct http_parser *parser, const char *bytes, size_t size,
                                    size_t *used)
{
    const size_t allowed = MAX_WIRE_BYTES - parser->wire_bytes;
    *used = size < allowed ? size : allowed;
    const llhttp_errno_t result = execute(parser, bytes, used);
    parser->wire_bytes += *used;
    if (result == HPE_PAUSED) {
        *used = (size_t)(llhttp_get_error_pos(&parser->llhttp) - bytes);
        return HTTP_COMPLETE;
    }
    if (result == HPE_OK && parser->wire_bytes < MAX_WIRE_BYTES)
        return HTTP_INCOMPLETE;

    if (result == HPE_OK)
        refuse(parser, 413, "too_large", "A request has at most 524288 bytes with its framing.");
    else if (result == HPE_INVALID_METHOD)
        refuse(parser, 501, "unsupported", "The request does not start with a known method.");
    else if (parser->refusal.status == 0)
        refuse(parser, 400, "bad_http", llhttp_get_error_reason(&parser->llhttp));
    return HTTP_REFUSED;
}
