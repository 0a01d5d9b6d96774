/* The query of a route that lists things in pages. */
#ifndef SERVER_PAGES_H
#define SERVER_PAGES_H

#include "dispatch/request.h"

/* These run on the loop, and leave any fault in request->error. */

uint64_t query_number(struct request *request, const char *name, uint64_t least, uint64_t most,
                      uint64_t otherwise);
uint32_t query_limit(struct request *request);

/* The buyer whom the query names; a browser's own name if it names none; or else empty. False if a
 * browser names another. */
bool query_buyer(struct request *request, struct name *buyer);

#endif
