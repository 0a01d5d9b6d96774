/* Best available: choosing the seats of a request's parties. */
#ifndef HOLDFAST_SALE_SEATING_BEST_SEATS_H
#define HOLDFAST_SALE_SEATING_BEST_SEATS_H

#include "sale/seating/plan.h"

/* Fills in the cart's best-available lines. False, with `why` set, for HF_NO_RUN. */
bool hfi_choose_seats(call *c, plan *p);

#endif
