#include "sale/lifecycle/rules.h"

#include "sale/buyers/charges.h"
#include "sale/state/body.h"
#include "sale/stock/channels.h"
#include "sale/stock/waiting.h"

static bool fits_tariff_limits(const hf_sale *sale, const hf_request *request)
{
    need items[most_charges(sale, request->line_count)];
    const charges all = hfi_request_charges(sale, request, items);
    for (const need *n = items; n < items + all.count; n++)
        if (n->scope != ALL_TARIFFS && hfi_charge_room(sale, &all, n->scope) < n->units)
            return false;
    return true;
}

bool hfi_rules_allow(const hf_sale *sale, const hf_request *request, uint64_t now_ms)
{
    merges_seal_if_any(sale, now_ms);
    for (const hf_line *l = request->lines; l < request->lines + request->line_count; l++)
        if (l->kind == HF_LINE_SEAT && !tariff_may_take(sale, l->tariff, l->id))
            return false;
    /* The attempt would find this out too, but it would use up an id, which a refusal on the
     * general path does not. A sale with a seed must give the same ids on either path. */
    if (sale->seed && sale->has_tariff_limits && !fits_tariff_limits(sale, request))
        return false;
    return !anyone_waits(sale);
}

bool hfi_rules_still_allow(const hf_sale *sale, hf_hold_id id, bool unless_anyone_waits,
                           uint64_t now_ms)
{
    const body *b = &record_of(sale, id)->body;
    const uint32_t count = body_line_count(b, 0);
    line lines[count + 1];
    body_read_lines(sale, b, 0, lines, count);
    merges_seal_if_any(sale, now_ms);
    for (const line *l = lines; l < lines + count; l++)
        if (!line_is_pool(*l) && !tariff_may_take(sale, line_tariff(*l), line_seat(*l)))
            return false;
    return !unless_anyone_waits || !anyone_waits(sale);
}

/* Adds the lines to the buyer's counts, or with `sign` -1 takes them off, one run of a tariff at a
 * time. Returns how many lines it has done, which is fewer than `count` if a limit is in the way.
 */
ALWAYS_INLINE uint32_t count_runs(const call *c, const charges *of, const line *lines,
                                  uint32_t count, int64_t sign)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        const uint32_t tariff = line_tariff(lines[first]);
        int64_t units = 0;
        for (; end < count && line_tariff(lines[end]) == tariff; end++)
            units += line_units(lines[end]);
        if (c->sale->tariff_rules[tariff].buyer_limit &&
            !hfi_charge_one(c, of, tariff + 1, sign * units))
            return first;
    }
    return count;
}

bool hfi_tariffs_charge(hf_sale *sale, thread_state *thread, const body *b, uint32_t flags)
{
    const call c = call_on(sale, thread);
    const charges of = charges_new(LOAD(&b->buyer, RELAXED), flags, NULL);
    const uint32_t count = body_line_count(b, 0);
    line lines[count + 1];
    body_read_lines(sale, b, 0, lines, count);
    const uint32_t charged = count_runs(&c, &of, lines, count, 1);
    if (charged < count)
        (void)count_runs(&c, &of, lines, charged, -1);
    return charged == count;
}

void hfi_tariffs_refund(hf_sale *sale, thread_state *thread, const body *b, uint32_t set)
{
    const call c = call_on(sale, thread);
    const charges of = charges_new(LOAD(&b->buyer, RELAXED), 0, NULL);
    const uint32_t count = body_line_count(b, set);
    line lines[count + 1];
    body_read_lines(sale, b, set, lines, count);
    (void)count_runs(&c, &of, lines, count, -1);
}
