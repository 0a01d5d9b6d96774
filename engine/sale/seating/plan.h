/* What the general path works out about a request before it takes anything. */
#ifndef HOLDFAST_SALE_SEATING_PLAN_H
#define HOLDFAST_SALE_SEATING_PLAN_H

#include "sale/seating/cart.h"
#include "sale/stock/demand.h"

#include <holdfast/group.h>

typedef struct plan {
    cart cart;
    demand demand; /* starts with the lines that a change gives up, if any */
    /* The lines and the seats of the hold that is being changed. */
    const line *old_lines;
    uint32_t old_count;
    sorted_list own;
    uint64_t buyer;
    uint32_t flags; /* the request's */
    uint32_t turn;  /* parties that wait with an earlier one come first; see stock/waiting.h */
    /* For HF_SAME_SEATS: the bundle, in the part that chooses; and that part's lines, in the rest.
     */
    const hf_bundle *same_in;
    const line *same_as;
    hf_refusal why;
} plan;

#endif
