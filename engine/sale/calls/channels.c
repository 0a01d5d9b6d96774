/* The calls on channels; stock/channels.h says how they are kept. */
#include "sale/stock/channels.h"

#include "sale/feed/writer.h"
#include "sale/state/thread.h"
#include "sale/stock/seats.h"

static bool is_closed(call *c, uint32_t channel)
{
    return hfi_merges_seal(c->sale, call_now_ms(c)) >> channel & 1;
}

hf_status hf_sale_assign(hf_sale *sale, uint32_t seat, uint32_t channel)
{
    if (!sale || seat >= sale->seat_count || channel >= HF_SALE_CHANNELS)
        return HF_INVALID;
    call c = call_begin(sale);
    if (is_closed(&c, channel))
        return HF_INVALID;
    if (assigned_channel(sale, seat) == channel)
        return HF_OK;
    feed_writer *writer = sale->feed ? hfi_feed_announce(sale, LOG_ASSIGN, seat) : NULL;
    if (sale->feed && !writer)
        return HF_BEHIND;
    rules_begin(sale);
    const uint64_t outer = seat_work_begin(&c);
    STORE(&sale->channels->of_seat[seat], (uint8_t)channel, SEQ_CST);
    index_touch(sale, seat);
    seat_work_end(&c, outer);
    if (writer)
        hfi_feed_report(writer, true, seat, 0);
    return HF_OK;
}

static bool leads_to(const hf_sale *sale, uint32_t channel, uint32_t end)
{
    for (uint32_t steps = 0; channel != end && steps < HF_SALE_CHANNELS; steps++) {
        const merge next = merge_load(sale, channel);
        if (!next.bits)
            return false;
        channel = merge_into(next);
    }
    return channel == end;
}

/* False if the merge that it would replace is sealed. */
static bool replace_merge(hf_sale *sale, uint32_t from, merge next)
{
    rules_begin(sale);
    set_bit_once(&sale->channels->merging, from);
    merge seen = merge_load(sale, from);
    while (!(seen.bits & MERGE_SEALED))
        if (CAS(&sale->channels->merges[from], &seen.bits, next.bits, SEQ_CST, SEQ_CST))
            return true;
    return false;
}

static hf_status set_merge(hf_sale *sale, uint32_t from, uint32_t into, uint32_t in_ms,
                           bool restores)
{
    if (!sale || from >= HF_SALE_CHANNELS || into >= HF_SALE_CHANNELS)
        return HF_INVALID;
    call c = call_begin(sale);
    /* Calls that overlapped may have left a circle of merges, which must come back too. */
    if (is_closed(&c, from) || into == from ||
        (!restores && (is_closed(&c, into) || leads_to(sale, into, from))))
        return HF_INVALID;
    const uint64_t due_ms = call_now_ms(&c) + in_ms;
    if (due_ms >= NEVER_MS)
        return HF_CLOCK_RANGE;
    feed_writer *writer = sale->feed ? hfi_feed_announce(sale, LOG_MERGE, from) : NULL;
    if (sale->feed && !writer)
        return HF_BEHIND;
    const merge next = {merge_new(into, due_ms).bits | (in_ms ? 0 : MERGE_SEALED)};
    const bool replaced = replace_merge(sale, from, next);
    if (writer)
        hfi_feed_report(writer, replaced, from, 0);
    return replaced ? HF_OK : HF_INVALID;
}

hf_status hf_sale_merge_channel(hf_sale *sale, uint32_t from, uint32_t into, uint32_t in_ms)
{
    return set_merge(sale, from, into, in_ms, false);
}

hf_status hf_sale_restore_merge(hf_sale *sale, uint32_t from, uint32_t into, uint32_t in_ms)
{
    return set_merge(sale, from, into, in_ms, true);
}

hf_status hf_sale_get_merge(const hf_sale *sale, uint32_t from, uint32_t *into, uint32_t *in_ms)
{
    if (!sale || from >= HF_SALE_CHANNELS || !into || !in_ms)
        return HF_INVALID;
    const merge asked = merge_load(sale, from);
    if (!asked.bits)
        return HF_NOT_FOUND;
    *into = merge_into(asked);
    *in_ms = ms_between(sale_now_ms(sale), merge_due_ms(asked));
    return HF_OK;
}

hf_status hf_sale_seat_channels(const hf_sale *sale, uint32_t first, uint32_t count,
                                uint8_t *channels)
{
    if (!sale || (!channels && count) || first > sale->seat_count ||
        count > sale->seat_count - first)
        return HF_INVALID;
    const uint64_t now_ms = sale_now_ms(sale);
    for (uint32_t i = 0; i < count; i++)
        channels[i] = (uint8_t)hfi_channel_at(sale, assigned_channel(sale, first + i), now_ms);
    return HF_OK;
}
