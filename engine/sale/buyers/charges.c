#include "sale/buyers/charges.h"

void hfi_charges_add(const hf_sale *sale, charges *to, const line *lines, uint32_t count,
                     int64_t sign)
{
    for (uint32_t i = 0; sale->by_buyer && i < count; i++) {
        const int64_t units = sign * line_units(lines[i]);
        const uint32_t tariff = line_tariff(lines[i]);
        to->count = hfi_needs_insert(to->items, to->count, ALL_TARIFFS, units);
        if (sale->has_tariff_limits && sale->tariff_rules[tariff].buyer_limit)
            to->count = hfi_needs_insert(to->items, to->count, tariff + 1, units);
    }
}

charges hfi_request_charges(const hf_sale *sale, const hf_request *request, need *items)
{
    charges all = charges_new(request->buyer, request->flags, items);
    for (const hf_line *l = request->lines; l < request->lines + request->line_count; l++) {
        const line units = line_of_pool(0, l->units, l->tariff);
        hfi_charges_add(sale, &all, &units, 1, 1);
    }
    return all;
}

static int64_t limit_of(const hf_sale *sale, const charges *all, uint32_t scope)
{
    const uint32_t limit =
        scope == ALL_TARIFFS ? sale->buyer_limit : sale->tariff_rules[scope - 1].buyer_limit;
    return limit && !all->ignores_limits ? limit : INT64_MAX;
}

ALWAYS_INLINE lookup count_of(const hf_sale *sale, const charges *all, uint32_t scope)
{
    lookup l;
    lookup_start(sale, all->buyer, scope == ALL_TARIFFS ? 0 : name_of_tariff(scope - 1), &l);
    lookup_read(sale, &l);
    return l;
}

int64_t hfi_charge_room(const hf_sale *sale, const charges *all, uint32_t scope)
{
    return limit_of(sale, all, scope) - (int64_t)count_of(sale, all, scope).value.units;
}

bool hfi_charge_one(const call *c, const charges *all, uint32_t scope, int64_t units)
{
    for (;;) {
        const lookup l = count_of(c->sale, all, scope);
        entry_value value = l.value;
        value.units += (uint64_t)units;
        if (units > 0 && (int64_t)value.units > limit_of(c->sale, all, scope))
            return false;
        if (lookup_write(c, &l, value))
            return true;
    }
}

bool hfi_charges_take(const call *c, const charges *all)
{
    charges taken = *all;
    for (taken.count = 0; taken.count < all->count; taken.count++) {
        const need *next = &all->items[taken.count];
        if (next->units > 0 && !hfi_charge_one(c, all, next->scope, next->units)) {
            hfi_charges_give(c, &taken, 1);
            return false;
        }
    }
    return true;
}

void hfi_charges_give(const call *c, const charges *all, int64_t sign)
{
    for (const need *n = all->items; n < all->items + all->count; n++)
        if (sign * n->units > 0)
            (void)hfi_charge_one(c, all, n->scope, -sign * n->units);
}
