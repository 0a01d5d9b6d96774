/* Allocation, clocks and messages. */
#ifndef SERVER_SUPPORT_H
#define SERVER_SUPPORT_H

#include <holdfast/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Returns its argument, or ends the process if that is NULL. Everything acknowledged is already on
 * disk, so a restart is safer than going on with half a change made. */
void *must(void *allocated) __attribute__((returns_nonnull));
void *must_allocate(size_t size) __attribute__((returns_nonnull));

uint64_t monotonic_ms(void);
int64_t wall_ms(void);

/* Prints one line on standard error. */
void report(const char *format, ...) PRINTF_LIKE(1, 2);

/* Records the cause unless `error` has one already, and returns false. */
bool fail(hf_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool failed(const hf_error *error);

#endif
