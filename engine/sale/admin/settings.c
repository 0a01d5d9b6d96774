/* Reading back what a sale was created with. */
#include "sale/stock/counter.h"
#include "sale/stock/totals.h"
#include "sale/stock/waiting.h"

hf_status hf_sale_get_settings(const hf_sale *sale, hf_sale_settings *out)
{
    if (!sale || !out)
        return HF_INVALID;
    *out = (hf_sale_settings){
        .quota_count = sale->quota_count,
        .tariff_count = sale->tariff_count,
        .buyer_limit = sale->buyer_limit,
        .max_lifetime_ms = sale->max_lifetime_ms,
        .max_holds = sale->max_holds,
        .max_lines = sale->max_lines,
        .max_attempts = sale->max_attempts,
        .max_expired = sale->notice_supply.capacity - 1,
        .seed = sale->seed,
        .max_waiting_lists = sale->waiting ? sale->waiting->capacity : 0,
        .index_buyers = sale->index_buyers,
        .strict_waiting = sale->waiting && sale->waiting->strict,
    };
    return HF_OK;
}

hf_status hf_sale_get_tariff(const hf_sale *sale, uint32_t tariff, uint32_t *quotas, uint32_t room,
                             uint32_t *count)
{
    if (!sale || !count || tariff >= sale->tariff_count)
        return HF_INVALID;
    const span scopes = sale->tariffs[tariff];
    *count = scopes.end - scopes.first;
    if (quotas && room < *count)
        return HF_NO_ROOM;
    for (uint32_t i = scopes.first; quotas && i < scopes.end; i++)
        quotas[i - scopes.first] = sale->tariff_scopes[i] - quota_scope(sale, 0);
    return HF_OK;
}

hf_status hf_sale_get_tariff_rules(const hf_sale *sale, uint32_t tariff, uint32_t *buyer_limit,
                                   uint32_t *channels)
{
    if (!sale || tariff >= sale->tariff_count || !buyer_limit || !channels)
        return HF_INVALID;
    *buyer_limit = sale->tariff_rules[tariff].buyer_limit;
    *channels = sale->tariff_rules[tariff].channels;
    return HF_OK;
}

hf_status hf_sale_get_limit(const hf_sale *sale, hf_scope scope, uint32_t id, uint32_t *limit)
{
    uint32_t counted;
    if (!sale || !limit || !hfi_limit_scope(sale, scope, id, &counted))
        return HF_INVALID;
    *limit = counter_limit(&sale->counters[counted]);
    return HF_OK;
}
