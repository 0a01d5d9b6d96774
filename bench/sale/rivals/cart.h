/* Requests, checked against a sale's rules and summed into carts. That needs no lock, so rivals do
 * it first. */
#ifndef BENCH_SALE_RIVALS_CART_H
#define BENCH_SALE_RIVALS_CART_H

#include "common/random.h"
#include "sale/rivals/rules.h"

enum {
    MAX_DRAWS = 16,
};

/* The units that a cart takes from one counter. */
typedef struct draw {
    uint32_t counter;
    uint32_t units;
} draw;

typedef struct cart {
    uint64_t buyer, key;
    uint64_t digest; /* of the lines, if there is a key */
    uint32_t units;
    uint16_t seat_count, draw_count;
    uint32_t seats[MAX_CART];
    draw draws[MAX_DRAWS];
} cart;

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

ALWAYS_INLINE uint64_t digest_of(const hf_request *request)
{
    uint64_t digest = 0;
    for (const hf_line *line = request->lines; line < request->lines + request->line_count; line++)
        digest = random_mix(digest ^ ((uint64_t)line->id << 32 | line->units)) +
                 ((uint64_t)line->tariff << 32 | line->kind);
    return digest;
}

/* HF_INVALID where Holdfast would say so, or past MAX_CART lines or MAX_DRAWS counters. */
ALWAYS_INLINE hf_status cart_prepare(const sale_rules *rules, const hf_request *request, cart *out)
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

/* One of `mask` + 1 buckets. Multiplying spreads buyers that are numbered in order evenly. */
ALWAYS_INLINE uint32_t buyer_bucket(uint64_t buyer, uint32_t mask)
{
    return (uint32_t)(buyer * UINT64_C(0x9e3779b97f4a7c15) >> 40) & mask;
}

#endif
