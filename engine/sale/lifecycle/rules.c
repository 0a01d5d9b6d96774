#include "sale/lifecycle/rules.h"

#include "sale/state/body.h"
#include "sale/stock/channels.h"
#include "sale/stock/charges.h"
#include "sale/stock/waiting.h"

bool hfi_rules_allow(const hf_sale *sale, const hf_request *request, uint64_t now_ms)
{
    (void)hfi_merges_seal(sale, now_ms);
    for (const hf_line *l = request->lines; l < request->lines + request->line_count; l++)
        if (l->kind == HF_LINE_SEAT && !tariff_may_take(sale, l->tariff, l->id))
            return false;
    return !anyone_waits(sale);
}

/* With `takes`, charges the hold's buyer for its tariffs; otherwise takes that back. */
static bool charge_tariffs(hf_sale *sale, thread_state *thread, const body *b, uint32_t set,
                           uint32_t flags, bool takes)
{
    const call c = call_on(sale, thread);
    const uint32_t count = body_line_count(b, set);
    line lines[count + 1];
    need items[most_charges(sale, count)];
    body_read_lines(sale, b, set, lines, count);
    charges all = charges_new(LOAD(&b->buyer, RELAXED), flags, items);
    hfi_charges_add(sale, &all, lines, count, 1);
    all = charges_by_tariff(all);
    if (!takes)
        hfi_charges_give(&c, &all, 1);
    return !takes || hfi_charges_take(&c, &all);
}

bool hfi_rules_take(hf_sale *sale, thread_state *thread, hf_hold_id id, uint32_t flags,
                    uint64_t now_ms)
{
    const body *b = &record_of(sale, id)->body;
    const uint32_t count = body_line_count(b, 0);
    line lines[count + 1];
    body_read_lines(sale, b, 0, lines, count);
    (void)hfi_merges_seal(sale, now_ms);
    for (const line *l = lines; l < lines + count; l++)
        if (!line_is_pool(*l) && !tariff_may_take(sale, line_tariff(*l), line_seat(*l)))
            return false;
    if (flags & UNLESS_ANYONE_WAITS && anyone_waits(sale))
        return false;
    return !sale->has_tariff_limits || charge_tariffs(sale, thread, b, 0, flags, true);
}

void hfi_rules_restore(hf_sale *sale, thread_state *thread, const body *b)
{
    (void)charge_tariffs(sale, thread, b, 0, HF_IGNORE_BUYER_LIMIT, true);
}

void hfi_rules_give(hf_sale *sale, thread_state *thread, const body *b, uint32_t set)
{
    (void)charge_tariffs(sale, thread, b, set, 0, false);
}
