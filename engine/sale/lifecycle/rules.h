/* What a sale with rules (channels, tariffs' buyer limits, a waiting list) adds to taking and
 * giving back. These read the lines from the record, so that the fast path can keep its own in
 * registers.
 */
#ifndef HOLDFAST_SALE_LIFECYCLE_RULES_H
#define HOLDFAST_SALE_LIFECYCLE_RULES_H

#include "sale/state/thread.h"

/* For the fast path, before it takes anything: whether nobody waits, and each seat of the request
 * is open to its tariff. */
bool hfi_rules_allow(const hf_sale *sale, const hf_request *request, uint64_t now_ms);

/* hfi_rules_take's flags, beside HF_IGNORE_BUYER_LIMIT. */
enum {
    UNLESS_ANYONE_WAITS = 2
};

/* For an attempt that has all its stock: checks the channels again, and charges the buyer for the
 * tariffs. False with nothing charged. */
bool hfi_rules_take(hf_sale *sale, thread_state *thread, hf_hold_id id, uint32_t flags,
                    uint64_t now_ms);

/* Makes those charges for a restored hold, whatever the limits. */
void hfi_rules_restore(hf_sale *sale, thread_state *thread, const body *b);

/* Takes them back. */
void hfi_rules_give(hf_sale *sale, thread_state *thread, const body *b, uint32_t set);

#endif
