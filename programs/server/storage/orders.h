/* Orders in the database. */
#ifndef SERVER_ORDERS_H
#define SERVER_ORDERS_H

#include "model/buyers.h"
#include "model/lines.h"

struct order {
    hf_hold_id id; /* the one that the shop knows; `hold` has the engine's */
    hf_hold hold;
    struct lines lines; /* once refunded, the last that it had */
    struct name buyer, payment;
    bool late, refunded;
};

/* From a row of orders, carts or outbox. Columns that it lacks leave zero. */
bool order_from_row(const struct server *server, const json_t *row, struct order *order);

bool order_load(const struct server *server, const char *event, hf_hold_id id, struct order *order);
void order_insert(const struct server *server, const char *event, const struct order *order);
void order_update(const struct server *server, const char *event, const struct order *order);

/* The body of an answer. */
json_t *order_describe(const struct order *order, bool repeat);

#endif
