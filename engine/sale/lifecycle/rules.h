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

/* For an attempt that has all its stock: the same for its hold. Whether anybody waits counts only
 * with `unless_anyone_waits`. */
bool hfi_rules_still_allow(const hf_sale *sale, hf_hold_id id, bool unless_anyone_waits,
                           uint64_t now_ms);

/* Charges a new hold's buyer for its tariffs. `flags` are the request's. False, with nothing
 * charged, if that would pass a limit. */
bool hfi_tariffs_charge(hf_sale *sale, thread_state *thread, const body *b, uint32_t flags);

/* Takes those charges back. */
void hfi_tariffs_refund(hf_sale *sale, thread_state *thread, const body *b, uint32_t set);

#endif
