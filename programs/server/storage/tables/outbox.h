/* Notices for the webhook, most of them of holds that have lapsed. Call these inside a transaction.
 */
#ifndef SERVER_OUTBOX_H
#define SERVER_OUTBOX_H

#include "storage/tables/orders.h"

/* A notice has at most one row for each kind and hold. `details`, which it releases, are the hold's
 * lines and whatever else the notice is to say. */
void outbox_add(const struct server *server, const char *event, const char *kind,
                const hf_hold *hold, json_t *details, int64_t at_ms);

/* Deletes a few notices that are a week old. With a webhook, one that is pending stays. */
void outbox_prune(const struct server *server);

/* For a hold that the engine no longer has: fills in its buyer, revision and lines from its notice.
 * False if there is no notice, as for a hold that was released, or that lapsed since the last
 * commit. */
bool outbox_recall(const struct server *server, const char *event, hf_hold_id id,
                   struct order *order);

/* After a late payment: keeps the hold's notice from being sent, unless it has gone already. */
void outbox_withdraw(const struct server *server, const char *event, hf_hold_id id);

#endif
