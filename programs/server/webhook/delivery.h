/* Posts one notice over HTTP: signs it, and follows redirects. A post blocks, so only the webhook's
 * own thread may make one. */
#ifndef SERVER_DELIVERY_H
#define SERVER_DELIVERY_H

#include "base/support.h"
#include "model/process/options.h"

struct delivery_result {
    long status;           /* 0 if no answer came */
    const char *failure;   /* why not; a static string */
    int64_t retry_after_s; /* from the Retry-After header; 0 or less if it names no future time */
};

struct delivery *delivery_create(const struct options *options, hf_error *error);
void delivery_destroy(struct delivery *delivery);

/* `id` is the same each time that this notice is posted. */
struct delivery_result delivery_post(struct delivery *delivery, const char *id, const char *body);

/* From any thread: makes the current post, and every later one, fail. */
void delivery_cancel(struct delivery *delivery);

#endif
