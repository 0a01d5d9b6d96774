/* Expiry notices, from the engine into the outbox table. For the writer thread. */
#ifndef SERVER_OUTBOX_H
#define SERVER_OUTBOX_H

#include "storage/orders.h"

/* While the database has failed, notices wait in the engine. Seats never wait for either. */
void outbox_collect(const struct server *server, const struct sale_event *event);

/* Collects from every event, and deletes notices that are a week old. */
void outbox_collect_all(const struct server *server);

/* Fills in the buyer, revision and lines of a hold that the engine says is gone, if it lapsed. */
bool outbox_recall(const struct server *server, const struct sale_event *event, hf_hold_id id,
                   struct order *order);

/* The hold was paid for after all: its notice is not sent, if it has not gone yet. */
void outbox_withdraw(const struct server *server, const char *event, hf_hold_id id);

#endif
