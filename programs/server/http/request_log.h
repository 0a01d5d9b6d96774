/* The request log: a line of JSON for each response. A thread of its own writes the lines, so a
 * slow file delays no request. While too many are unwritten, further ones are dropped and counted.
 */
#ifndef SERVER_HTTP_REQUEST_LOG_H
#define SERVER_HTTP_REQUEST_LOG_H

#include "base/support.h"
#include "http/parser.h"

#include <netinet/in.h>

/* What is known of a connection's request before it is answered. Empty text is left out. */
struct logged_request {
    char peer[INET6_ADDRSTRLEN], path[200], caller[32];
    const char *method; /* NULL if the request could not be parsed */
    uint64_t start_us;
};

/* Appends to the file, or with "-" writes to standard output. NULL if it cannot be opened. */
struct request_log *request_log_open(const char *path, hf_error *error);
void request_log_close(struct request_log *log); /* writes what is left; NULL is ignored */

/* For a connection that was just accepted. The caller frees the result. */
struct logged_request *logged_request_create(int fd);
void logged_request_begin(struct logged_request *logged, const struct http_request *request);

/* Any thread may call it. It leaves `logged` ready for the connection's next request. */
void request_log_add(struct request_log *log, struct logged_request *logged, int status);

#endif
