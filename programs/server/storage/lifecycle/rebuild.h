/* Puts an event's rows into a sale that is not yet in the store, or compares them with one that is.
 * Call these inside a transaction. */
#ifndef SERVER_REBUILD_H
#define SERVER_REBUILD_H

#include "model/events/events.h"

/* The orders that have not ended. The sale has the venue that their seat numbers refer to. */
bool rebuild_orders(const struct server *server, const char *event, hf_sale *sale, hf_error *error);

/* The orders, and the limits, blocks and carts that version 1 stored. */
bool rebuild_version_1(const struct server *server, const char *event, hf_sale *sale,
                       bool with_quotas, hf_error *error);

/* False, naming the difference, unless the orders are exactly the sale's sold holds. */
bool orders_match_sale(const struct server *server, const char *event, hf_sale *sale,
                       hf_error *error);

#endif
