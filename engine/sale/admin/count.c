/* Reading the counts and setting their limits. */
#include "sale/feed/writer.h"
#include "sale/stock/counter.h"
#include "sale/stock/totals.h"

hf_status hf_sale_estimate(const hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    if (!sale || !out || !hfi_scope_exists(sale, scope, id))
        return HF_INVALID;
    *out = hfi_scope_count(sale, scope, id);
    return HF_OK;
}

hf_status hf_sale_count(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    if (!sale || !out || !hfi_scope_exists(sale, scope, id))
        return HF_INVALID;
    (void)hf_sale_sweep(sale, SIZE_MAX);
    *out = hfi_scope_count(sale, scope, id);
    return HF_OK;
}

hf_status hf_sale_set_limit(hf_sale *sale, hf_scope scope, uint32_t id, uint32_t limit)
{
    if (!sale || !hfi_scope_exists(sale, scope, id) || scope == HF_SCOPE_CATEGORY)
        return HF_INVALID;
    const uint32_t counted = scope == HF_SCOPE_QUOTA  ? quota_scope(sale, id)
                             : scope == HF_SCOPE_AREA ? area_scope(id)
                                                      : SALE_SCOPE;
    if (is_seated_area(sale, counted))
        return HF_INVALID;
    feed_writer *writer = sale->feed ? hfi_feed_announce(sale, LOG_LIMIT, counted) : NULL;
    if (sale->feed && !writer)
        return HF_BEHIND;
    const uint32_t before = hfi_counter_set_limit(sale, counted, limit);
    if (writer)
        hfi_feed_report(writer, true, counted, mode_load(&sale->counters[counted]).bits);
    if (scope == HF_SCOPE_AREA)
        ADD(&sale->area_limits, (uint64_t)limit - before, RELAXED);
    return HF_OK;
}
