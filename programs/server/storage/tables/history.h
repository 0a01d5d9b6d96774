/* What has happened to each order since its sale. The sale itself needs no row, since the order and
 * the ledger tell of it. */
#ifndef SERVER_HISTORY_H
#define SERVER_HISTORY_H

#include "storage/tables/orders.h"

struct order_change {
    const char *kind; /* "received", "exchanged", "refunded", "passed_on" or "consumed" */
    const struct lines *before, *after;
    hf_hold_id other; /* the order at the other end of a move, or 0 */
};

void history_add(const struct server *server, const char *event, hf_hold_id id,
                 struct order_change change);

/* The array that the API gives, the sale included. Without a venue it has no seat names. */
json_t *history_describe(const struct server *server, const char *event, const hf_venue *venue,
                         const struct order *order);

#endif
