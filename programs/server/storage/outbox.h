/* The outbox table: notices for the webhook, most of them of holds that have lapsed in the engine.
 * While the writer thread runs, only it may call these. */
#ifndef SERVER_OUTBOX_H
#define SERVER_OUTBOX_H

#include "storage/orders.h"

/* A notice has at most one row for each kind and hold. `details`, which it releases, are the hold's
 * lines and whatever else the notice is to say. */
void outbox_add(const struct server *server, const char *event, const char *kind,
                const hf_hold *hold, json_t *details);

/* While the database is failed, the notices stay in the engine. A lapsed hold's seats are on sale
 * whether or not its notice has been collected. */
void outbox_collect(const struct server *server, const struct sale_event *event);

/* Collects from every event, and deletes notices that are a week old. */
void outbox_collect_all(const struct server *server);

/* For a hold that the engine no longer has: fills in its buyer, revision and lines from its notice.
 * False if there is no notice, as for a hold that was released. */
bool outbox_recall(const struct server *server, const struct sale_event *event, hf_hold_id id,
                   struct order *order);

/* After a late payment: keeps the hold's notice from being sent, unless it has gone already. */
void outbox_withdraw(const struct server *server, const char *event, hf_hold_id id);

#endif
