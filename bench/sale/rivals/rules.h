/* What a rival knows of a sale that never changes. */
#ifndef BENCH_SALE_RIVALS_RULES_H
#define BENCH_SALE_RIVALS_RULES_H

#include "sale/calls.h"

enum {
    MAX_TARIFF_QUOTAS = 4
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

#endif
