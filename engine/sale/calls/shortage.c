#include "sale/calls/shortage.h"

#include "sale/buyers/duplicates.h"
#include "sale/lifecycle/expiry.h"

static uint32_t first_line_on(const hf_sale *sale, const hf_request *request, uint32_t scope)
{
    uint32_t at = 0;
    for (const hf_line *l = request->lines; at + 1 < request->line_count; at++, l++)
        if (draws_on(sale, l->kind == HF_LINE_POOL ? l->id : seat_area(sale, l->id), l->tariff,
                     scope))
            break;
    return at;
}

hf_status hfi_refuse_shortage(hf_sale *sale, const hf_request *request, hf_refusal *why,
                              uint32_t scope, int64_t units, uint64_t now_ms)
{
    const hf_status answer = scope == BUYER_SCOPE ? HF_OVER_LIMIT : HF_SOLD_OUT;
    /* The room is read again, after the key, as hfi_duplicate_was_at_work asks. */
    const uint64_t misses = request->key ? key_misses(sale) : 0;
    buyer_lookup buyer;
    buyer.key_id = 0;
    if (request->key || answer == HF_OVER_LIMIT) {
        buyer_lookup_start(sale, request->buyer, request->key, &buyer);
        buyer_lookup_read(sale, &buyer);
    }
    const int64_t room = answer == HF_OVER_LIMIT
                             ? (int64_t)sale->buyer_limit - (int64_t)buyer.home.value.units
                             : hfi_counter_room(sale, scope, units);
    if (buyer.key_id || room >= units || any_may_be_due(sale, ALL_HOLDS, now_ms) ||
        (request->key && hfi_duplicate_was_at_work(sale, &buyer, misses, answer)))
        return HF_BUSY;
    const call c = call_begin(sale);
    call_count(&c, answer == HF_SOLD_OUT ? STAT_SOLD_OUT : STAT_OVER_LIMIT);
    if (why)
        *why = (hf_refusal){.free = room > 0 ? (uint32_t)room : 0};
    if (why && answer == HF_SOLD_OUT) {
        why->line = first_line_on(sale, request, scope);
        why->scope = public_scope(sale, scope, &why->scope_id);
    }
    return answer;
}
