/* Reading the counts and setting their limits. */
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
    if (!sale || !hfi_scope_exists(sale, scope, id))
        return HF_INVALID;
    if (scope == HF_SCOPE_QUOTA) {
        (void)hfi_counter_set_limit(sale, quota_scope(sale, id), limit);
    } else if (scope == HF_SCOPE_SALE) {
        (void)hfi_counter_set_limit(sale, SALE_SCOPE, limit);
    } else if (scope == HF_SCOPE_AREA && sale->layout->areas[id].pooled) {
        const uint32_t before = hfi_counter_set_limit(sale, area_scope(id), limit);
        ADD(&sale->area_limits, (uint64_t)limit - before, RELAXED);
    } else {
        return HF_INVALID;
    }
    return HF_OK;
}
