/* Decides when the next notice may be sent, and what a reply means. It has no transport, clock or
 * storage: the host passes the time in, makes the request, and keeps the notices.
 *
 *     if (outbox has a notice && sender_begin(&s, now_ms)) {
 *         ... make the request, with the notice's id as its idempotency key ...
 *         switch (sender_finish(&s, later_ms, reply)) { ... }
 *     } else {
 *         ... sleep for sender_wait_ms(&s, now_ms), or until a notice or a reply comes ...
 *     }
 *
 * One request is in flight at a time. A delay holds back every notice, since it is the service that
 * is busy or down. One thread uses a sender. Times are milliseconds on any monotonic clock.
 */
#ifndef NOTICES_SENDER_H
#define NOTICES_SENDER_H

#include <stdbool.h>
#include <stdint.h>

#define SENDER_IN_FLIGHT UINT64_MAX
#define SENDER_MAX_RETRY_AFTER_MS 86400000u /* a longer Retry-After counts as this: one day */

typedef struct sender_options {
    uint32_t per_minute;       /* requests, evenly spaced; 0: as fast as replies come */
    uint32_t first_backoff_ms; /* 0: 1,000 */
    uint32_t max_backoff_ms;   /* 0: 60,000 */
    uint64_t seed;             /* of the jitter; give each process its own */
} sender_options;

typedef struct sender_reply {
    int status;              /* HTTP; 0 if none came: no connection, or a timeout */
    const char *retry_after; /* the header's value, seconds or an HTTP date; NULL if absent */
    int64_t unix_time_s;     /* now, to measure a date against; 0: ignore dates */
} sender_reply;

typedef enum sender_verdict {
    SENDER_DELIVERED, /* 2xx */
    SENDER_RETRY,     /* keep it, behind the others so that one bad notice cannot block them */
    SENDER_REJECTED,  /* 400, 413 or 422: this notice will never be accepted; set it aside */
} sender_verdict;

typedef struct sender {
    sender_options options;
    uint64_t random;
    uint64_t next_ms;
    uint32_t backoff_ms; /* the last ceiling; 0 while the service answers well */
    bool in_flight;
} sender;

/* NULL options give the defaults. */
void sender_init(sender *self, const sender_options *options);

/* Until sender_begin will agree: 0 for now, SENDER_IN_FLIGHT while a reply is awaited. */
uint64_t sender_wait_ms(const sender *self, uint64_t now_ms);

/* True if a request may start now. Each true must be followed by one sender_finish. */
bool sender_begin(sender *self, uint64_t now_ms);

/* If a reply that is to be retried has a readable Retry-After in the future, nothing is sent until
 * then. Otherwise the wait is between half and all of a ceiling that doubles up to max_backoff_ms.
 */
sender_verdict sender_finish(sender *self, uint64_t now_ms, sender_reply reply);

#endif
