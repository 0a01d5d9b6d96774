/* Looking before taking: whether a cart fits, with only lapsed holds disturbed if it does not. */
#ifndef HOLDFAST_SALE_PLAN_H
#define HOLDFAST_SALE_PLAN_H

#include "sale/cart.h"
#include "sale/counters.h"

typedef struct plan {
    cart cart;
    demand demand; /* comes in with the lines that a change gives up, if any */
    seat_list own; /* the seats of the hold that is being changed */
    hf_refusal why;
} plan;

/* Makes the cart's choices and completes the demand. HF_OK, or a refusal with `why` set. */
hf_status hfi_plan(call *c, plan *p);

/* Retires due holds of the scope until it has room for `units`, and returns the room. */
int64_t hfi_make_room(call *c, uint32_t scope, int64_t units);

/* After a lost race: whether to try again. `attempts` starts at 0. An attempt that expired a hold
 * may have upset its own readings, and is not counted. */
bool hfi_try_again(call *c, uint32_t *attempts);

/* Counts a refusal and tells the caller why. */
ALWAYS_INLINE hf_status refuse(const call *c, hf_status answer, const hf_refusal *cause,
                               hf_refusal *why)
{
    if (answer <= HF_FULL)
        call_count(c, (statistic)answer);
    if (why && answer <= HF_OVER_LIMIT)
        *why = *cause;
    hf_count left;
    if (why && answer == HF_NO_RUN &&
        hf_sale_estimate(c->sale, why->scope, why->scope_id, &left) == HF_OK)
        why->free = left.free;
    return answer;
}

#endif
