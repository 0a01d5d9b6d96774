#include "sale/admin/options.h"

#include "base/memory.h"
#include "base/status.h"

static hf_status check_tariff(const hf_sale_options *o, uint32_t id, hf_error *error)
{
    const hf_tariff *tariff = &o->tariffs[id];
    bool named[HF_SALE_MAX_QUOTAS] = {false};
    if (tariff->quota_count && !tariff->quotas)
        return hfi_fail(error, HF_INVALID, "the quotas of tariff %u are NULL", id);
    for (uint32_t i = 0; i < tariff->quota_count; i++) {
        const uint32_t quota = tariff->quotas[i];
        if (quota >= o->quota_count)
            return hfi_fail(error, HF_INVALID, "tariff %u draws on quota %u, but there are only %u",
                            id, quota, o->quota_count);
        if (named[quota])
            return hfi_fail(error, HF_INVALID, "tariff %u draws on quota %u twice", id, quota);
        named[quota] = true;
    }
    return HF_OK;
}

hf_status hfi_check_options(const hf_sale_options *o, hf_error *error)
{
    const struct {
        const char *name;
        uint32_t value, most;
    } bounded[] = {
        {"quota_count", o->quota_count, HF_SALE_MAX_QUOTAS},
        {"tariff_count", o->tariff_count, HF_SALE_MAX_TARIFFS},
        {"max_holds", o->max_holds, HF_SALE_MAX_HOLDS},
        {"max_expired", o->max_expired, HF_SALE_MAX_HOLDS},
        {"max_lines", o->max_lines, HF_SALE_MAX_LINES},
        {"max_waiting_lists", o->max_waiting_lists, HF_SALE_MAX_WAITING_LISTS},
    };
    if (!o->venue)
        return hfi_fail(error, HF_INVALID, "the venue is NULL");
    for (size_t i = 0; i < sizeof bounded / sizeof *bounded; i++)
        if (bounded[i].value > bounded[i].most)
            return hfi_fail(error, HF_INVALID, "%s is %u; the most is %u", bounded[i].name,
                            bounded[i].value, bounded[i].most);
    if ((o->quota_count && !o->quota_limits) || (o->tariff_count && !o->tariffs))
        return hfi_fail(error, HF_INVALID, "quota_limits or tariffs is NULL, with a count above 0");
    if (o->group && o->clock.now_ms)
        return hfi_fail(error, HF_INVALID, "a sale in a group uses the group's clock");
    if (!allocator_is_valid(&o->allocator))
        return hfi_fail(error, HF_INVALID, "an allocator needs both allocate and release");
    for (uint32_t i = 0; i < o->tariff_count; i++)
        if (check_tariff(o, i, error) != HF_OK)
            return HF_INVALID;
    return HF_OK;
}
