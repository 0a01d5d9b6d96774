/* Makes the waiting list's offers. Each goes to disk with its notice in the outbox, so it is
 * announced once whenever the server stops. While the writer thread runs, only it may call these.
 */
#ifndef SERVER_OFFERING_H
#define SERVER_OFFERING_H

#include "model/events/events.h"

/* Makes the offers that are due, in every event. */
void offers_make_due(const struct server *server);

/* Tells an event that has just been made which of its carts are offers. False if the database
 * cannot be read. */
bool offers_restore(const struct server *server, const struct sale_event *event);

#endif
