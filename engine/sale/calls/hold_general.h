/* The general path of hold and buy: answer a repeat, plan, attempt, and try again after a lost
 * race. */
#ifndef HOLDFAST_SALE_CALLS_HOLD_GENERAL_H
#define HOLDFAST_SALE_CALLS_HOLD_GENERAL_H

#include "sale/state/sale.h"

/* For a request that has passed request_is_valid. */
hf_status hfi_hold_general(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why,
                           record_state verb);

#endif
