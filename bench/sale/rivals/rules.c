#include "sale/rivals/rules.h"

#include <stdlib.h>

enum {
    SPARE_HOLDS = 4096
};

static uint32_t copy_areas(sale_rules *rules, const hf_venue *venue)
{
    uint32_t units = 0;
    for (uint32_t id = 0; id < rules->area_count; id++) {
        hf_area area = {0};
        hf_venue_get_area(venue, id, &area, NULL);
        rules->pooled[id] = area.pooled;
        units += rules->limits[id] = area.units;
    }
    hf_row row;
    for (uint32_t id = 0, first; hf_venue_get_row(venue, id, &row, &first) == HF_OK; id++)
        for (uint32_t i = 0; i < row.seat_count; i++)
            rules->seat_areas[first + i] = row.area;
    return units;
}

static void copy_tariffs(sale_rules *rules, const hf_sale_options *options)
{
    for (uint32_t id = 0; id < options->quota_count; id++)
        rules->limits[rules->area_count + id] = options->quota_limits[id];
    for (uint32_t id = 0; id < options->tariff_count; id++) {
        const hf_tariff *given = &options->tariffs[id];
        for (uint32_t i = 0; i < given->quota_count && i < MAX_TARIFF_QUOTAS; i++)
            rules->tariffs[id].quotas[rules->tariffs[id].quota_count++] = given->quotas[i];
    }
}

sale_rules rules_create(const hf_sale_options *options)
{
    hf_venue_info info = {0};
    hf_venue_get_info(options->venue, &info);
    sale_rules rules = {
        .seat_count = info.seats,
        .area_count = info.areas,
        .tariff_count = options->tariff_count ? options->tariff_count : 1,
        .sale_counter = info.areas + options->quota_count,
        .buyer_limit = options->buyer_limit,
        .has_capacity = options->capacity,
    };
    rules.seat_areas = bench_allocate(info.seats, sizeof *rules.seat_areas);
    rules.pooled = bench_allocate(info.areas, sizeof *rules.pooled);
    rules.tariffs = bench_allocate(rules.tariff_count, sizeof *rules.tariffs);
    rules.limits = bench_allocate(rules.sale_counter + 1, sizeof *rules.limits);
    const uint32_t units = copy_areas(&rules, options->venue);
    copy_tariffs(&rules, options);
    rules.limits[rules.sale_counter] = options->capacity ? options->capacity : units;
    rules.max_holds = options->max_holds ? options->max_holds : units + SPARE_HOLDS;
    return rules;
}

void rules_destroy(sale_rules *rules)
{
    free(rules->seat_areas);
    free(rules->pooled);
    free(rules->tariffs);
    free(rules->limits);
}

uint32_t rules_counter(const sale_rules *rules, hf_scope scope, uint32_t id)
{
    if (scope == HF_SCOPE_SALE)
        return rules->sale_counter;
    return scope == HF_SCOPE_QUOTA ? rules->area_count + id : id;
}
