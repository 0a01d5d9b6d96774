/* Status codes, and the body of an error: a "problem" in the form of RFC 9457. */
#ifndef SERVER_HTTP_PROBLEM_H
#define SERVER_HTTP_PROBLEM_H

#include "base/json_writer.h"

#define PROBLEM_TYPE "application/problem+json"

/* Such as "Not Found". */
const char *http_reason_phrase(int status);

/* Starts a problem and leaves it open for more members. `code` is what clients branch on. */
void problem_begin(struct json_writer *json, int status, const char *code, const char *detail);

#endif
