/* Refusing a request on the fast path for want of units. Once something has sold out, this is the
 * commonest answer of an on-sale. */
#ifndef HOLDFAST_SALE_CALLS_SHORTAGE_H
#define HOLDFAST_SALE_CALLS_SHORTAGE_H

#include "sale/state/thread.h"

/* In place of a scope: the buyer's limit. */
#define BUYER_SCOPE UINT32_MAX

/* The request, whose lines all name seats or pools, was found to need more `units` than the scope
 * has. HF_SOLD_OUT or HF_OVER_LIMIT if that is the last word. HF_BUSY if the general path has to
 * answer: a hold may have lapsed, the request may be a repeat, or the room has come back. */
hf_status hfi_refuse_shortage(hf_sale *sale, const hf_request *request, hf_refusal *why,
                              uint32_t scope, int64_t units, uint64_t now_ms);

#endif
