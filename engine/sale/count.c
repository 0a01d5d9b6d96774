/* Reading the counters and setting their limits. */
#include "sale/counters.h"
#include "sale/expiry.h"

typedef struct totals {
    int64_t limit, taken, sold;
} totals;

static bool scope_exists(const hf_sale *sale, hf_scope scope, uint32_t id)
{
    switch (scope) {
    case HF_SCOPE_SALE:
        return id == 0;
    case HF_SCOPE_AREA:
        return id < sale->layout->area_count;
    case HF_SCOPE_QUOTA:
        return id < sale->quota_count;
    case HF_SCOPE_CATEGORY:
        return id < sale->layout->category_count;
    default:
        return false;
    }
}

static totals read_scope(const hf_sale *sale, uint32_t scope, bool gated, bool tallied)
{
    const tally *share = &lane_at(sale, SHARED_LANE)->tallies[scope];
    const uint64_t word = LOAD(&sale->gates[scope].word, SEQ_CST);
    totals t = {gate_limit(word), gated ? gate_taken(word) : 0, hfi_lanes_sum(sale, &share->sold)};
    if (tallied)
        t.taken += hfi_lanes_sum(sale, &share->taken);
    return t;
}

static totals read_area(const hf_sale *sale, uint32_t id)
{
    const layout_area *area = &sale->layout->areas[id];
    totals t = read_scope(sale, area_scope(id), area->pooled, !area->pooled);
    /* An unblock may be counted before the block that it undoes. */
    if (!area->pooled)
        t.limit = area->units - ((int32_t)t.limit > 0 ? t.limit : 0);
    return t;
}

static totals read_category(const hf_sale *sale, uint32_t id)
{
    const span areas = sale->layout->categories[id].areas;
    totals sum = {0};
    for (uint32_t i = areas.first; i < areas.end; i++) {
        const totals t = read_area(sale, sale->layout->category_areas[i]);
        sum = (totals){sum.limit + t.limit, sum.taken + t.taken, sum.sold + t.sold};
    }
    return sum;
}

static totals read_sale(const hf_sale *sale)
{
    const capacity_mode mode = capacity_mode_load(sale);
    totals t = read_scope(sale, SALE_SCOPE, mode != NO_CAPACITY, mode != CAPACITY);
    if (mode == NO_CAPACITY || t.limit == HF_NO_LIMIT)
        t.limit = (int64_t)LOAD(&sale->area_limits, RELAXED);
    return t;
}

static uint32_t clamp(int64_t value, int64_t most)
{
    return (uint32_t)(value < 0 ? 0 : value < most ? value : most);
}

/* Lanes are read one by one, so under traffic a sum may stray outside what is possible. */
static hf_count read_count(const hf_sale *sale, hf_scope scope, uint32_t id)
{
    const totals t = scope == HF_SCOPE_SALE   ? read_sale(sale)
                     : scope == HF_SCOPE_AREA ? read_area(sale, id)
                     : scope == HF_SCOPE_QUOTA
                         ? read_scope(sale, quota_scope(sale, id), true, false)
                         : read_category(sale, id);
    const uint32_t limit = clamp(t.limit, UINT32_MAX), taken = clamp(t.taken, UINT32_MAX);
    const uint32_t sold = clamp(t.sold, taken);
    return (hf_count){limit, limit > taken ? limit - taken : 0, taken - sold, sold};
}

hf_status hf_sale_estimate(const hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    if (!sale || !out || !scope_exists(sale, scope, id))
        return HF_INVALID;
    *out = read_count(sale, scope, id);
    return HF_OK;
}

hf_status hf_sale_count(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    if (!sale || !out || !scope_exists(sale, scope, id))
        return HF_INVALID;
    (void)hf_sale_sweep(sale, SIZE_MAX);
    *out = read_count(sale, scope, id);
    return HF_OK;
}

/* Returns the limit before. */
static uint32_t gate_set_limit(hf_sale *sale, uint32_t scope, uint32_t limit)
{
    _Atomic uint64_t *at = &sale->gates[scope].word;
    uint64_t word = LOAD(at, RELAXED);
    while (!CAS(at, &word, word - gate_limit(word) + limit, SEQ_CST, RELAXED)) {
    }
    return gate_limit(word);
}

hf_status hf_sale_set_limit(hf_sale *sale, hf_scope scope, uint32_t id, uint32_t limit)
{
    if (!sale || !scope_exists(sale, scope, id))
        return HF_INVALID;
    if (scope == HF_SCOPE_QUOTA) {
        gate_set_limit(sale, quota_scope(sale, id), limit);
    } else if (scope == HF_SCOPE_SALE) {
        gate_set_limit(sale, SALE_SCOPE, limit);
        if (limit != HF_NO_LIMIT && capacity_mode_load(sale) == NO_CAPACITY)
            STORE(&sale->capacity_mode, LATE_CAPACITY, SEQ_CST);
    } else if (scope == HF_SCOPE_AREA && sale->layout->areas[id].pooled) {
        const uint32_t before = gate_set_limit(sale, area_scope(id), limit);
        ADD(&sale->area_limits, (uint64_t)limit - before, RELAXED);
    } else {
        return HF_INVALID;
    }
    return HF_OK;
}
