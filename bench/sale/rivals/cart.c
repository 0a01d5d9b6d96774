#include "sale/rivals/cart.h"

#include "common/random.h"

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

ALWAYS_INLINE bool add_draw(cart *c, uint32_t counter_id, uint32_t units)
{
    for (uint32_t i = 0; i < c->draw_count; i++)
        if (c->draws[i].counter == counter_id) {
            c->draws[i].units += units;
            return true;
        }
    if (c->draw_count == MAX_DRAWS)
        return false;
    c->draws[c->draw_count++] = (draw){counter_id, units};
    return true;
}

ALWAYS_INLINE bool add_seat(const sale_rules *rules, cart *c, const hf_line *line)
{
    if (line->id >= rules->seat_count || line->units != 1)
        return false;
    for (uint32_t i = 0; i < c->seat_count; i++)
        if (c->seats[i] == line->id)
            return false;
    c->seats[c->seat_count++] = line->id;
    return add_draw(c, rules->seat_areas[line->id], 1);
}

ALWAYS_INLINE bool add_line(const sale_rules *rules, cart *c, const hf_line *line)
{
    if (line->flags || line->tariff >= rules->tariff_count ||
        __builtin_add_overflow(c->units, line->units, &c->units))
        return false;
    const tariff *price = &rules->tariffs[line->tariff];
    for (uint32_t i = 0; i < price->quota_count; i++)
        if (!add_draw(c, rules->area_count + price->quotas[i], line->units))
            return false;
    if (line->kind == HF_LINE_SEAT)
        return add_seat(rules, c, line);
    return line->kind == HF_LINE_POOL && line->id < rules->area_count && rules->pooled[line->id] &&
           line->units && add_draw(c, line->id, line->units);
}

static uint64_t digest_of(const hf_request *request)
{
    uint64_t digest = 0;
    for (const hf_line *line = request->lines; line < request->lines + request->line_count; line++)
        digest = random_mix(digest ^ ((uint64_t)line->id << 32 | line->units)) +
                 ((uint64_t)line->tariff << 32 | line->kind);
    return digest;
}

hf_status cart_prepare(const sale_rules *rules, const hf_request *request, cart *out)
{
    if (!request->line_count || request->line_count > MAX_CART || !request->ttl_ms ||
        request->flags || (!request->buyer && (request->key || rules->buyer_limit)))
        return HF_INVALID;
    out->buyer = request->buyer;
    out->key = request->key;
    out->units = out->seat_count = out->draw_count = 0;
    for (uint32_t i = 0; i < request->line_count; i++)
        if (!add_line(rules, out, &request->lines[i]))
            return HF_INVALID;
    if (rules->has_capacity && !add_draw(out, rules->sale_counter, out->units))
        return HF_INVALID;

    out->digest = request->key ? digest_of(request) : 0;
    return HF_OK;
}
