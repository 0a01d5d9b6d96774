#include "recovery/empty_copy.h"

#include "base/fail.h"

#include <stdlib.h>

/* The caller frees each tariff's quotas, also after a failure. False if memory runs out. */
static bool copy_tariffs(const hf_sale *model, hf_tariff *tariffs, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        hf_tariff *tariff = &tariffs[i];
        (void)hf_sale_get_tariff(model, i, NULL, 0, &tariff->quota_count);
        uint32_t *quotas = calloc(tariff->quota_count + 1, sizeof *quotas);
        if (!quotas)
            return false;
        tariff->quotas = quotas;
        (void)hf_sale_get_tariff_rules(model, i, &tariff->buyer_limit, &tariff->channels);
        (void)hf_sale_get_tariff(model, i, quotas, tariff->quota_count, &tariff->quota_count);
    }
    return true;
}

/* Sale options cannot say these: a capacity of 0, and a pool's limit apart from the venue's. */
static void copy_other_limits(const hf_sale *model, hf_sale *copy)
{
    hf_venue_info venue = {0};
    uint32_t limit;
    (void)hf_venue_get_info(hf_sale_venue(model), &venue);
    if (hf_sale_get_limit(model, HF_SCOPE_SALE, 0, &limit) == HF_OK)
        (void)hf_sale_set_limit(copy, HF_SCOPE_SALE, 0, limit);
    for (uint32_t area = 0; area < venue.areas; area++)
        if (hf_sale_get_limit(model, HF_SCOPE_AREA, area, &limit) == HF_OK)
            (void)hf_sale_set_limit(copy, HF_SCOPE_AREA, area, limit);
}

hf_status hfi_store_empty_copy(const hf_store_options *store, const hf_sale *model,
                               uint64_t more_notices, hf_sale **copy, hf_error *error)
{
    hf_sale_settings settings = {0};
    (void)hf_sale_get_settings(model, &settings);
    const uint64_t notices = settings.max_expired + more_notices;
    uint32_t *quota_limits = calloc(settings.quota_count + 1, sizeof *quota_limits);
    hf_tariff *tariffs = calloc(settings.tariff_count + 1, sizeof *tariffs);
    const hf_sale_options options = {
        .venue = hf_sale_venue(model),
        .quota_limits = quota_limits,
        .quota_count = settings.quota_count,
        .tariffs = tariffs,
        .tariff_count = settings.tariff_count,
        .buyer_limit = settings.buyer_limit,
        .max_lifetime_ms = settings.max_lifetime_ms,
        .max_holds = settings.max_holds,
        .max_lines = settings.max_lines,
        .max_attempts = settings.max_attempts,
        .max_expired = notices < HF_SALE_MAX_HOLDS ? (uint32_t)notices : HF_SALE_MAX_HOLDS,
        .clock = store->clock,
        .allocator = store->allocator,
        .index_buyers = settings.index_buyers,
        .max_waiting_lists = settings.max_waiting_lists,
        .strict_waiting = settings.strict_waiting,
    };
    hf_status status;
    if (quota_limits && tariffs && copy_tariffs(model, tariffs, settings.tariff_count)) {
        for (uint32_t i = 0; i < settings.quota_count; i++)
            (void)hf_sale_get_limit(model, HF_SCOPE_QUOTA, i, &quota_limits[i]);
        status = hf_sale_create(&options, copy, error);
    } else {
        status = FAIL_NO_MEMORY(error);
    }
    if (status == HF_OK)
        copy_other_limits(model, *copy);
    for (uint32_t i = 0; tariffs && i < settings.tariff_count; i++)
        free((void *)tariffs[i].quotas);
    free(tariffs);
    free(quota_limits);
    return status;
}
