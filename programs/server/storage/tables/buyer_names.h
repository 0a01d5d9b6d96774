/* A buyer's name is remembered for BUYER_NAME_MS, in memory and in the table cart_buyers. Some
 * holds outlast that: entries of a waiting list, and whatever waits in an event that is closed. */
#ifndef SERVER_BUYER_NAMES_H
#define SERVER_BUYER_NAMES_H

#include "model/events/events.h"

enum {
    RENEW_NAMES_MS = BUYER_NAME_MS / 2
};

/* Remembers the names of those holds' buyers afresh. Call it inside a transaction, at a start and
 * then every RENEW_NAMES_MS. */
void buyer_names_renew(const struct server *server);

#endif
