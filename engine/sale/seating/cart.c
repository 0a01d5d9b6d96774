#include "sale/seating/cart.h"

static bool line_is_valid(const hf_sale *sale, const hf_line *l, const hf_line *before)
{
    const layout *venue = sale->layout;
    if (!l->units || l->tariff >= sale->tariff_count)
        return false;
    if (l->flags & HF_BESIDE_PREVIOUS &&
        (!before || before->kind != l->kind || before->id != l->id))
        return false;
    const uint32_t best_flags = HF_BESIDE_PREVIOUS | HF_MAY_SPLIT | HF_PACK;
    switch (l->kind) {
    case HF_LINE_SEAT:
        return l->id < sale->seat_count && l->units == 1 && !l->flags;
    case HF_LINE_POOL:
        return l->id < venue->area_count && venue->areas[l->id].pooled && !l->flags;
    case HF_LINE_BEST:
        return !(l->flags & ~best_flags) &&
               (l->id == HF_ANY_AREA || (l->id < venue->area_count && !venue->areas[l->id].pooled));
    case HF_LINE_BEST_IN_CATEGORY:
        return l->id < venue->category_count && !(l->flags & ~best_flags);
    case HF_LINE_POOL_IN_CATEGORY:
        return l->id < venue->category_count &&
               !(l->flags & ~(uint32_t)(HF_BESIDE_PREVIOUS | HF_PACK));
    default:
        return false;
    }
}

bool hfi_cart_measure(const hf_sale *sale, const hf_line *asked, uint32_t asked_count, cart *out)
{
    if (asked_count > sale->max_lines || (asked_count && !asked))
        return false;
    uint64_t count = 0;
    bool chooses = false;
    for (uint32_t i = 0; i < asked_count; i++) {
        if (!line_is_valid(sale, &asked[i], i ? &asked[i - 1] : NULL))
            return false;
        count += line_width(&asked[i]);
        chooses |= kind_chooses(asked[i].kind);
    }
    *out = (cart){
        .asked = asked, .asked_count = asked_count, .chooses = chooses, .count = (uint32_t)count};
    return count <= sale->max_lines;
}

bool hfi_can_be_awaited(const hf_sale *sale, hf_line asked)
{
    cart measured;
    return sale->waiting && asked.kind != HF_LINE_SEAT &&
           asked.units <= HF_SALE_MAX_WAITING_UNITS && hfi_cart_measure(sale, &asked, 1, &measured);
}

bool hfi_cart_name(const hf_sale *sale, cart *to)
{
    to->seats.count = 0;
    for (uint32_t i = 0, at = 0; i < to->asked_count; at += line_width(&to->asked[i++])) {
        const hf_line *l = &to->asked[i];
        if (l->kind == HF_LINE_POOL) {
            to->lines[at] = line_of_pool(l->id, l->units, l->tariff);
        } else if (l->kind == HF_LINE_SEAT) {
            to->lines[at] = line_of_seat(l->id, seat_area(sale, l->id), l->tariff);
            if (!sorted_list_add(&to->seats, l->id))
                return false;
        }
    }
    return true;
}

uint32_t hfi_cart_asked_at(const cart *in, uint32_t position)
{
    uint32_t i = 0;
    for (; position >= line_width(&in->asked[i]); i++)
        position -= line_width(&in->asked[i]);
    return i;
}
