/* Memory, time, messages and shared bytes. */
#ifndef SERVER_SUPPORT_H
#define SERVER_SUPPORT_H

#include <holdfast/status.h>

#include <event2/buffer.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Ends the process if an allocation gave NULL. All that was acknowledged is on disk, so a restart
 * is safer than going on with half a change. */
void *must(void *allocated) __attribute__((returns_nonnull));
void *must_allocate(size_t size) __attribute__((returns_nonnull));

uint64_t monotonic_ms(void);
int64_t wall_ms(void);

/* One line on standard error. */
void report(const char *format, ...) PRINTF_LIKE(1, 2);

/* Records the cause unless `error` has one already, and returns false. */
bool fail(hf_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool failed(const hf_error *error);

/* Reads digits, with no sign, padding or leading zero. */
bool parse_decimal(const char *text, uint64_t most, uint64_t *value);

/* Immutable bytes that many connections on any threads send without a copy each. */
struct blob {
    atomic_uint users;
    size_t size;
    char bytes[];
};

/* Consumes `buffer`. */
struct blob *blob_from(struct evbuffer *buffer);
void blob_append_to(struct blob *blob, struct evbuffer *buffer);
void blob_drop(struct blob *blob); /* NULL is ignored */

#endif
