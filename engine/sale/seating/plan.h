/* What the general path works out about a request before it takes anything. */
#ifndef HOLDFAST_SALE_SEATING_PLAN_H
#define HOLDFAST_SALE_SEATING_PLAN_H

#include "sale/seating/cart.h"
#include "sale/stock/buyers.h"
#include "sale/stock/demand.h"

typedef struct plan {
    cart cart;
    demand demand;        /* starts with the lines that a change gives up, if any */
    sorted_list own;      /* the seats of the hold that is being changed */
    uint64_t buyer_limit; /* or NO_BUYER_LIMIT */
    buyer_lookup buyer;   /* read, if there is a limit or a key */
    hf_refusal why;
} plan;

#endif
