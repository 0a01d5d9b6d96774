/* Sends the outbox to --webhook, one notice at a time. The writer thread chooses each notice and
 * records its outcome. The webhook's own thread does the posting, so a slow service or a slow DNS
 * look-up never delays a commit. A notice can arrive twice, with the same Idempotency-Key. */
#ifndef SERVER_WEBHOOK_H
#define SERVER_WEBHOOK_H

#include "model/process/server.h"

struct webhook *webhook_create(struct server *server, hf_error *error);

/* Starts the thread, which calls `on_outcome` whenever webhook_work has an outcome to record. */
void webhook_start(struct webhook *webhook, void (*on_outcome)(void *context), void *context);

/* For the writer thread, inside a transaction and before its batch, so that only durable notices
 * are sent. It never blocks. Returns the milliseconds until it should be called again, or
 * UINT64_MAX if only a new notice or an outcome can give it work. */
uint64_t webhook_work(struct webhook *webhook);

/* Abandons the current post, without waiting. `on_outcome` is not called after this returns. */
void webhook_stop(struct webhook *webhook);

/* Waits for the thread, which may itself be waiting for a DNS look-up. NULL is ignored. */
void webhook_destroy(struct webhook *webhook);

#endif
