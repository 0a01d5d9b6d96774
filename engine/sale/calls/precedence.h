/* Whether a call would take stock that a waiting party has the first claim to.
 *
 * Nothing is set aside when stock comes back. Instead each call that would take some asks whether
 * an earlier party could be served with it. It asks before it takes, so that it does not get in the
 * way of the offer, and again afterwards, since only then is it known which units it has. */
#ifndef HOLDFAST_SALE_CALLS_PRECEDENCE_H
#define HOLDFAST_SALE_CALLS_PRECEDENCE_H

#include "sale/seating/plan.h"

/* hfi_plan, and then the first asking: also HF_RESTRICTED, or HF_BUSY while stock is coming back.
 */
hf_status hfi_plan_in_turn(call *c, plan *p);

/* The second, for a call that has taken all that it planned. */
bool hfi_keeps_its_turn(call *c, plan *p);

#endif
