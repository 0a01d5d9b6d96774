/* A sale's fixed rules, and requests checked against them and summed into carts. None of it needs a
 * lock, so rivals do it first. */
#ifndef BENCH_SALE_RIVALS_CART_H
#define BENCH_SALE_RIVALS_CART_H

#include "sale/calls.h"

enum {
    MAX_DRAWS = 16,
    MAX_TARIFF_QUOTAS = 4,
};

typedef struct tariff {
    uint32_t quota_count;
    uint32_t quotas[MAX_TARIFF_QUOTAS];
} tariff;

/* Counters are numbered: the areas', then the quotas', then the whole sale's. */
typedef struct sale_rules {
    uint32_t seat_count, area_count, tariff_count, sale_counter;
    uint32_t max_holds, buyer_limit;
    bool has_capacity;
    uint32_t *seat_areas;
    bool *pooled; /* by area */
    tariff *tariffs;
    uint32_t *limits; /* by counter */
} sale_rules;

/* The options' tariffs may draw on at most MAX_TARIFF_QUOTAS quotas each. */
sale_rules rules_create(const hf_sale_options *options);
void rules_destroy(sale_rules *rules);

/* The counter of an area, a quota or the sale. */
uint32_t rules_counter(const sale_rules *rules, hf_scope scope, uint32_t id);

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

/* HF_OK, or HF_INVALID where Holdfast would say so, or past MAX_CART lines or MAX_DRAWS counters.
 */
hf_status cart_prepare(const sale_rules *rules, const hf_request *request, cart *out);

/* One of `mask` + 1 buckets. Multiplying spreads buyers that are numbered in order evenly. */
ALWAYS_INLINE uint32_t buyer_bucket(uint64_t buyer, uint32_t mask)
{
    return (uint32_t)(buyer * UINT64_C(0x9e3779b97f4a7c15) >> 40) & mask;
}

#endif
