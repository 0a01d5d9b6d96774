/* What the handlers of orders share. For the writer thread. */
#ifndef SERVER_API_ORDERS_H
#define SERVER_API_ORDERS_H

#include "dispatch/request.h"
#include "storage/tables/orders.h"

/* HF_OK, or why the request's event has no such order. */
hf_status order_find(const struct request *request, hf_hold_id id, struct order *order);

/* For a status that order_find gave. */
struct answer refusal_of_order(hf_status status);
struct answer refusal_of_ended_order(const struct order *order);

#endif
