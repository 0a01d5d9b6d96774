/* The parts of the sequential sale that need no lock: creation, and turning requests into carts. */
#include "sale/sequential_state.h"

#include "common/random.h"

#include <stdlib.h>

enum {
    SPARE_HOLDS = 4096
};

static uint32_t copy_areas(sequential *s, const hf_venue *venue)
{
    uint32_t units = 0;
    for (uint32_t id = 0; id < s->area_count; id++) {
        hf_area area = {0};
        hf_venue_get_area(venue, id, &area, NULL);
        s->pooled[id] = area.pooled;
        units += s->counters[id].limit = area.units;
    }
    hf_row row;
    for (uint32_t id = 0, first; hf_venue_get_row(venue, id, &row, &first) == HF_OK; id++)
        for (uint32_t i = 0; i < row.seat_count; i++)
            s->seat_areas[first + i] = row.area;
    return units;
}

static void copy_tariffs(sequential *s, const hf_sale_options *options)
{
    for (uint32_t id = 0; id < options->quota_count; id++)
        s->counters[s->area_count + id].limit = options->quota_limits[id];
    for (uint32_t id = 0; id < options->tariff_count; id++) {
        const hf_tariff *given = &options->tariffs[id];
        for (uint32_t i = 0; i < given->quota_count && i < MAX_TARIFF_QUOTAS; i++)
            s->tariffs[id].quotas[s->tariffs[id].quota_count++] = given->quotas[i];
    }
}

sequential *sequential_create(const hf_sale_options *options)
{
    hf_venue_info info = {0};
    hf_venue_get_info(options->venue, &info);
    sequential *s = bench_allocate(1, sizeof *s);
    s->seat_count = info.seats;
    s->area_count = info.areas;
    s->tariff_count = options->tariff_count ? options->tariff_count : 1;
    s->sale_counter = info.areas + options->quota_count;
    s->buyer_limit = options->buyer_limit;
    s->has_capacity = options->capacity;
    s->seat_areas = bench_allocate(info.seats, sizeof *s->seat_areas);
    s->seats = bench_allocate(info.seats, sizeof *s->seats);
    s->pooled = bench_allocate(info.areas, sizeof *s->pooled);
    s->tariffs = bench_allocate(s->tariff_count, sizeof *s->tariffs);
    s->counters = bench_allocate(s->sale_counter + 1, sizeof *s->counters);
    const uint32_t units = copy_areas(s, options->venue);
    copy_tariffs(s, options);
    s->counters[s->sale_counter].limit = options->capacity ? options->capacity : units;

    s->max_holds = options->max_holds ? options->max_holds : units + SPARE_HOLDS;
    s->bucket_mask = UINT32_MAX >> __builtin_clz(s->max_holds);
    s->key_buckets = bench_allocate(s->bucket_mask + 1, sizeof *s->key_buckets);
    s->buyer_buckets = bench_allocate(s->bucket_mask + 1, sizeof *s->buyer_buckets);
    s->heap = bench_allocate(s->max_holds + 1, sizeof *s->heap);
    s->accounts = bench_allocate(s->max_holds + 1, sizeof *s->accounts);
    s->records = calloc(s->max_holds + 1, sizeof *s->records);
    if (!s->records)
        bench_fail("out of memory for %u records", s->max_holds);
    return s;
}

void sequential_destroy(sequential *s)
{
    void *const parts[] = {s->seat_areas,
                           s->seats,
                           s->pooled,
                           s->tariffs,
                           s->counters,
                           s->key_buckets,
                           s->buyer_buckets,
                           s->heap,
                           s->accounts,
                           s->records,
                           s};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        free(parts[i]);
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

ALWAYS_INLINE bool add_seat(const sequential *s, cart *c, const hf_line *line)
{
    if (line->id >= s->seat_count || line->units != 1)
        return false;
    for (uint32_t i = 0; i < c->seat_count; i++)
        if (c->seats[i] == line->id)
            return false;
    c->seats[c->seat_count++] = line->id;
    __builtin_prefetch(&s->seats[line->id], 1);
    return add_draw(c, s->seat_areas[line->id], 1);
}

ALWAYS_INLINE bool add_line(const sequential *s, cart *c, const hf_line *line)
{
    if (line->flags || line->tariff >= s->tariff_count ||
        __builtin_add_overflow(c->units, line->units, &c->units))
        return false;
    const tariff *price = &s->tariffs[line->tariff];
    for (uint32_t i = 0; i < price->quota_count; i++)
        if (!add_draw(c, s->area_count + price->quotas[i], line->units))
            return false;
    if (line->kind == HF_LINE_SEAT)
        return add_seat(s, c, line);
    return line->kind == HF_LINE_POOL && line->id < s->area_count && s->pooled[line->id] &&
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

hf_status sequential_prepare(const sequential *s, const hf_request *request, cart *out)
{
    if (!request->line_count || request->line_count > MAX_CART || !request->ttl_ms ||
        request->flags || (!request->buyer && (request->key || s->buyer_limit)))
        return HF_INVALID;
    out->buyer = request->buyer;
    out->key = request->key;
    out->units = out->seat_count = out->draw_count = 0;
    for (uint32_t i = 0; i < request->line_count; i++)
        if (!add_line(s, out, &request->lines[i]))
            return HF_INVALID;
    if (s->has_capacity && !add_draw(out, s->sale_counter, out->units))
        return HF_INVALID;

    out->digest = out->key_bucket = out->buyer_bucket = 0;
    if (request->key) {
        out->digest = digest_of(request);
        out->key_bucket = (uint32_t)random_mix(random_mix(out->buyer) ^ out->key) & s->bucket_mask;
        __builtin_prefetch(&s->key_buckets[out->key_bucket], 1);
    }
    if (s->buyer_limit) {
        out->buyer_bucket = (uint32_t)random_mix(out->buyer) & s->bucket_mask;
        __builtin_prefetch(&s->buyer_buckets[out->buyer_bucket], 1);
    }
    return HF_OK;
}
