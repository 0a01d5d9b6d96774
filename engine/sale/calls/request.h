/* What both paths of hold and buy read from a request. */
#ifndef HOLDFAST_SALE_CALLS_REQUEST_H
#define HOLDFAST_SALE_CALLS_REQUEST_H

#include "sale/state/sale.h"

/* All but the lines themselves. `verb` is HELD or SOLD. */
ALWAYS_INLINE bool request_is_valid(const hf_sale *sale, const hf_request *request,
                                    record_state verb)
{
    return request->lines && request->line_count - 1 < sale->max_lines &&
           request->flags <= HF_IGNORE_BUYER_LIMIT && (request->ttl_ms || verb == SOLD) &&
           (request->buyer || (!request->key && !sale->needs_buyer));
}

/* Whatever its tariff. */
ALWAYS_INLINE bool names_a_seat(const hf_sale *sale, const hf_line *l)
{
    return l->kind == HF_LINE_SEAT && l->units == 1 && !l->flags && l->id < sale->seat_count;
}

/* Of the verb and the lines as given. Hosts store it, so the formula never changes. */
ALWAYS_INLINE uint64_t request_digest(const hf_line *lines, uint32_t count, record_state verb)
{
    uint64_t digest = verb == SOLD ? 2 : 1;
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const hf_line *l = &lines[i];
        digest = digest_add(digest, (uint64_t)l->id << 32 | l->units);
        digest = digest_add(digest, (uint64_t)l->tariff << 32 | l->flags << 8 | l->kind);
    }
    return digest;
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

#endif
