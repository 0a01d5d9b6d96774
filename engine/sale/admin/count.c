/* Reading the counts and setting their limits. */
#include "sale/feed/writer.h"
#include "sale/lifecycle/occupancy.h"
#include "sale/stock/channels.h"
#include "sale/stock/counter.h"
#include "sale/stock/totals.h"

/* A seat can change its channel while it is held, so no counter could say this exactly without
 * slowing every hold. */
static hf_count count_channel(const hf_sale *sale, uint32_t channel)
{
    const uint64_t now_ms = sale_now_ms(sale);
    bool feeds[HF_SALE_CHANNELS];
    for (uint32_t i = 0; i < HF_SALE_CHANNELS; i++)
        feeds[i] = hfi_channel_at(sale, i, now_ms) == channel;
    hf_count count = {0};
    for (uint32_t seat = 0; seat < sale->seat_count; seat++) {
        if (!feeds[assigned_channel(sale, seat)])
            continue;
        uint64_t word = LOAD(&sale->seats[seat], ACQUIRE);
        const hf_seat_state state = word ? hfi_seat_state(sale, seat, &word, now_ms) : HF_SEAT_FREE;
        count.limit += state != HF_SEAT_BLOCKED;
        count.free += state == HF_SEAT_FREE;
        count.held += state == HF_SEAT_HELD;
        count.sold += state == HF_SEAT_SOLD;
    }
    return count;
}

hf_status hf_sale_estimate(const hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    if (!sale || !out || !hfi_scope_exists(sale, scope, id))
        return HF_INVALID;
    *out = scope == HF_SCOPE_CHANNEL ? count_channel(sale, id) : hfi_scope_count(sale, scope, id);
    return HF_OK;
}

hf_status hf_sale_count(hf_sale *sale, hf_scope scope, uint32_t id, hf_count *out)
{
    if (!sale || !out || !hfi_scope_exists(sale, scope, id))
        return HF_INVALID;
    (void)hf_sale_sweep(sale, SIZE_MAX);
    return hf_sale_estimate(sale, scope, id, out);
}

/* Adds `units` to the limit if they are not NULL, and otherwise sets it. */
static hf_status change_limit(hf_sale *sale, hf_scope scope, uint32_t id, uint32_t limit,
                              const int32_t *units)
{
    uint32_t counted;
    if (!sale || !hfi_limit_scope(sale, scope, id, &counted))
        return HF_INVALID;
    feed_writer *writer = sale->feed ? hfi_feed_announce(sale, LOG_LIMIT, counted) : NULL;
    if (sale->feed && !writer)
        return HF_BEHIND;
    const bool changed = !units || hfi_counter_add_units(sale, counted, *units);
    if (!units)
        hfi_counter_set_limit(sale, counted, limit);
    if (writer)
        hfi_feed_report(writer, changed, counted, mode_load(&sale->counters[counted]).bits);
    return changed ? HF_OK : HF_INVALID;
}

hf_status hf_sale_set_limit(hf_sale *sale, hf_scope scope, uint32_t id, uint32_t limit)
{
    return change_limit(sale, scope, id, limit, NULL);
}

hf_status hf_sale_add_units(hf_sale *sale, hf_scope scope, uint32_t id, int32_t units)
{
    return change_limit(sale, scope, id, 0, &units);
}
