/* Sends the outbox to --webhook, at the pace that the notice sender sets. For the writer thread,
 * which it never blocks. A notice can arrive twice; its Idempotency-Key is the same both times. */
#ifndef SERVER_WEBHOOK_H
#define SERVER_WEBHOOK_H

#include "model/server.h"

struct webhook *webhook_create(struct server *server, hf_error *error);
void webhook_destroy(struct webhook *webhook); /* NULL is ignored */

/* Does what can be done now. Call it just after a commit, so that it sends only what is durable.
 * True if it should be called again soon. */
bool webhook_work(struct webhook *webhook);

#endif
