/* Hold and buy: the general path, which answers any request. Joining a waiting list, an offer and a
 * bundle's part are made of the same steps. */
#ifndef HOLDFAST_SALE_CALLS_HOLD_GENERAL_H
#define HOLDFAST_SALE_CALLS_HOLD_GENERAL_H

#include "sale/lifecycle/step.h"

#include <holdfast/group.h>

/* The request is valid, apart from its lines. `verb` is HELD or SOLD. */
hf_status hfi_hold_general(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why,
                           record_state verb);

/* What a request does not say. */
typedef struct hold_terms {
    record_state verb;
    uint64_t digest;
    /* As in a plan. With no lines, the request joins a waiting list in that turn, for `digest`. */
    uint32_t turn;
    const hf_bundle *same_in;
    const line *same_as;
    step *step;      /* if not NULL, the hold is not granted, but becomes a member of this */
    bool only_looks; /* a request that fits is answered HF_BUSY */
} hold_terms;

/* One try. HF_BUSY for a lost race. It counts no refusal, and `why` is not NULL. */
hf_status hfi_try_hold(call *c, const hf_request *request, const hold_terms *terms, hf_hold *out,
                       hf_refusal *why);

/* The answer to a repeat, if the request has a key that is in use: HF_OK, HF_KEY_CONFLICT,
 * HF_NO_ROOM, or HF_BUSY while a duplicate is at work. Otherwise HF_GONE. It counts no repeat. */
hf_status hfi_answer_repeat(call *c, const hf_request *request, uint64_t digest, hf_hold *out);

#endif
