#include "sale/stock/totals.h"

#include "sale/stock/counter.h"

void hfi_count_sold(hf_sale *sale, thread_state *thread, const line *lines, uint32_t count,
                    int64_t sign)
{
    const call c = call_on(sale, thread);
    int64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int64_t units = sign * line_units(lines[i]);
        const span quotas = sale->tariffs[line_tariff(lines[i])];
        thread_add(&c, &thread->shares[area_scope(line_area(lines[i]))].sold, units);
        for (uint32_t q = quotas.first; q < quotas.end; q++)
            thread_add(&c, &thread->shares[sale->tariff_scopes[q]].sold, units);
        total += units;
    }
    thread_add(&c, &thread->shares[SALE_SCOPE].sold, total);
}

bool hfi_scope_exists(const hf_sale *sale, hf_scope scope, uint32_t id)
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
    case HF_SCOPE_CHANNEL:
        return id < HF_SALE_CHANNELS;
    default:
        return false;
    }
}

bool hfi_limit_scope(const hf_sale *sale, hf_scope scope, uint32_t id, uint32_t *counted)
{
    if (scope > HF_SCOPE_QUOTA || !hfi_scope_exists(sale, scope, id))
        return false;
    *counted = scope == HF_SCOPE_QUOTA  ? quota_scope(sale, id)
               : scope == HF_SCOPE_AREA ? area_scope(id)
                                        : SALE_SCOPE;
    return !is_seated_area(sale, *counted);
}

typedef struct totals {
    int64_t limit, taken, sold;
} totals;

static totals read_counter(const hf_sale *sale, uint32_t scope)
{
    totals t = {.limit = counter_limit(&sale->counters[scope])};
    t.taken = hfi_counter_taken(sale, scope);
    t.sold = hfi_threads_sum(sale, &sale->overflow_state->shares[scope].sold);
    return t;
}

static totals read_area(const hf_sale *sale, uint32_t id)
{
    const layout_area *area = &sale->layout->areas[id];
    totals t = read_counter(sale, area_scope(id));
    if (!area->pooled) {
        /* An unblock may be counted before the block that it undoes. */
        const int64_t blocked = LOAD(&sale->counters[area_scope(id)].blocked, RELAXED);
        t.limit = area->units - (blocked > 0 ? blocked : 0);
    }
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
    totals t = read_counter(sale, SALE_SCOPE);
    if (t.limit == HF_NO_LIMIT)
        t.limit = (int64_t)LOAD(&sale->area_limits, RELAXED);
    return t;
}

static uint32_t clamp(int64_t value, int64_t most)
{
    return (uint32_t)(value < 0 ? 0 : value < most ? value : most);
}

/* The threads' counts are read one by one, so under traffic a sum may stray outside what is
 * possible. */
hf_count hfi_scope_count(const hf_sale *sale, hf_scope scope, uint32_t id)
{
    const totals t = scope == HF_SCOPE_SALE    ? read_sale(sale)
                     : scope == HF_SCOPE_AREA  ? read_area(sale, id)
                     : scope == HF_SCOPE_QUOTA ? read_counter(sale, quota_scope(sale, id))
                                               : read_category(sale, id);
    const uint32_t limit = clamp(t.limit, UINT32_MAX), taken = clamp(t.taken, UINT32_MAX);
    const uint32_t sold = clamp(t.sold, taken);
    return (hf_count){limit, limit > taken ? limit - taken : 0, taken - sold, sold};
}
