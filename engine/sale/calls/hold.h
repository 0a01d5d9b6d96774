/* The fast path, for a bundle's part. */
#ifndef HOLDFAST_SALE_CALLS_HOLD_H
#define HOLDFAST_SALE_CALLS_HOLD_H

#include "sale/calls/hold_general.h"

/* Adds a request that is valid to the step of `terms`, as hfi_try_hold would. False, with nothing
 * taken, if that has to answer. The call has read the clock. */
bool hfi_hold_part(const call *c, const hf_request *request, const hold_terms *terms);

#endif
