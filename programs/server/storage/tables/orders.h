/* Orders in the database. Call these inside a transaction. Only storage/tables/mirror.c writes the
 * orders of an event that is open. */
#ifndef SERVER_ORDERS_H
#define SERVER_ORDERS_H

#include "model/buyers/buyers.h"
#include "model/events/lines.h"

struct order {
    hf_hold_id id; /* the one that clients know; after a late payment, hold.id is another */
    hf_hold hold;
    struct lines lines; /* once refunded or consumed, those that it had last */
    struct name buyer, payment;
    bool late, refunded, consumed;
};

/* "sold", or how it ended: "refunded", "consumed", or "passed_on", which leaves it no lines. */
const char *order_state(const struct order *order);
bool order_has_ended(const struct order *order);

/* Reads a row of the table orders, carts or outbox. A column that the row lacks reads as zero.
 * False if its lines are damaged. */
bool order_from_row(const struct server *server, const json_t *row, struct order *order);

bool order_load(const struct server *server, const char *event, hf_hold_id id, struct order *order);

/* By the id that the engine has for it. */
bool order_load_by_hold(const struct server *server, const char *event, hf_hold_id hold,
                        struct order *order);

/* These two leave the order with no rows in sold_seats. */
void order_insert(const struct server *server, const char *event, const struct order *order,
                  int64_t granted_at);
void order_update(const struct server *server, const char *event, const struct order *order);
void order_add_seat(const struct server *server, const char *event, hf_hold_id id, uint32_t seat);

/* The body of an answer. */
json_t *order_describe(const struct order *order, bool repeat);

#endif
