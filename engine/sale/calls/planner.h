/* Looking before taking: whether a cart fits. If it does not, only lapsed holds have been
 * disturbed. */
#ifndef HOLDFAST_SALE_CALLS_PLANNER_H
#define HOLDFAST_SALE_CALLS_PLANNER_H

#include "sale/buyers/charges.h"
#include "sale/seating/plan.h"

/* Makes the cart's choices and completes the demand. HF_OK, or a refusal with `why` set. */
hf_status hfi_plan(call *c, plan *p);

/* Expires due holds until the buyer has room for every increase. HF_OK, or HF_OVER_LIMIT with
 * `why->free` set, and in `scope` the item that has no room. */
hf_status hfi_check_charges(call *c, const charges *all, hf_refusal *why, uint32_t *scope);

/* What the plan adds to its buyer's counts. `items` has room for most_charges of both its lists of
 * lines. */
charges hfi_plan_charges(const hf_sale *sale, const plan *p, need *items);

/* Whether each seat that the cart gains is open to its tariff. If not, sets `why`. */
bool hfi_channels_allow(call *c, plan *p);

/* After a lost race: whether to try again. `attempts` starts at 0. An attempt that expired a hold
 * may have made its own readings out of date, and is not counted. */
bool hfi_try_again(call *c, uint32_t *attempts);

/* Counts a refusal, tells the caller why, and returns it. */
hf_status hfi_refuse(const call *c, hf_status answer, const hf_refusal *cause, hf_refusal *why);

#endif
