/* Moves expiry notices from the engine into the outbox table. While the writer thread runs, only it
 * may call these. */
#ifndef SERVER_OUTBOX_H
#define SERVER_OUTBOX_H

#include "storage/orders.h"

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
