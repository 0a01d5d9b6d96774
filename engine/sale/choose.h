/* The lines that leave the choice to the sale: best available, and any pool of a category. */
#ifndef HOLDFAST_SALE_CHOOSE_H
#define HOLDFAST_SALE_CHOOSE_H

#include "sale/plan.h"

/* Completes the cart and adds all its lines to the demand. HF_OK, HF_NO_RUN or HF_SOLD_OUT. */
hf_status hfi_choose(call *c, plan *p);

#endif
