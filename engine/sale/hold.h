/* What the full way of hold and buy (hold.c) shares with the short one (quick.h). */
#ifndef HOLDFAST_SALE_HOLD_H
#define HOLDFAST_SALE_HOLD_H

#include "sale/lane.h"

/* All but the lines themselves. */
ALWAYS_INLINE bool request_is_valid(const hf_sale *sale, const hf_request *request,
                                    record_state verb)
{
    return request->lines && request->line_count - 1 < sale->max_lines &&
           request->flags <= HF_IGNORE_BUYER_LIMIT && (request->ttl_ms || verb == SOLD) &&
           (request->buyer || (!request->key && !sale->buyer_limit));
}

/* The hold as it will be if granted, without its id, key and digest. */
ALWAYS_INLINE hf_hold hold_asked(const hf_sale *sale, const hf_request *request, record_state verb,
                                 uint32_t count)
{
    const uint32_t ttl_ms =
        request->ttl_ms < sale->longest_ttl_ms ? request->ttl_ms : sale->longest_ttl_ms;
    return (hf_hold){
        .state = verb == SOLD ? HF_HOLD_SOLD : HF_HOLD_HELD,
        .revision = 1,
        .buyer = request->buyer,
        .venue_fingerprint = sale->fingerprint,
        .ms_left = verb == SOLD ? 0 : ttl_ms,
        .line_count = count,
    };
}

/* `verb` is HELD or SOLD, and the request is valid. */
hf_status hfi_hold(hf_sale *sale, const hf_request *request, hf_hold *out, hf_refusal *why,
                   record_state verb);

#endif
