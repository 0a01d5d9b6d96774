/* Choosing the first pool of a category that has room for a party.
 *
 * A tree over each category's pools bounds their room. Giving units back resets a pool's leaf to
 * "any room". A search that finds too little in a pool narrows its leaf to what is there. */
#ifndef HOLDFAST_SALE_SEATING_POOLS_H
#define HOLDFAST_SALE_SEATING_POOLS_H

#include "sale/seating/plan.h"

/* Fills in the cart's lines that ask for any pool, and adds all its lines to the demand. The seats
 * have been chosen. False, with `why` set, for HF_SOLD_OUT. */
bool hfi_choose_pools(call *c, plan *p);

#endif
