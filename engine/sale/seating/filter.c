#include "sale/seating/filter.h"

#include "sale/stock/seats.h"

static bool names_seat(const hf_part *part, uint32_t seat)
{
    for (const hf_line *l = part->lines; l < part->lines + part->line_count; l++)
        if (l->kind == HF_LINE_SEAT && l->id == seat)
            return true;
    return false;
}

bool hfi_every_part_can_have(const seat_filter *filter, uint32_t seat)
{
    for (uint32_t i = 0; i < filter->same_in->part_count; i++) {
        const hf_part *part = &filter->same_in->parts[i];
        if (LOAD(&part->sale->seats[seat], RELAXED) != SEAT_FREE || names_seat(part, seat) ||
            !(filter->part_channels[i] >> assigned_channel(part->sale, seat) & 1))
            return false;
    }
    return true;
}

seat_filter hfi_audience_filter(const hf_sale *sale, uint32_t audience)
{
    if (!has_rules(sale))
        return (seat_filter){.sale = sale, .channels = ALL_CHANNELS};
    const uint32_t channels = channels_or_default(sale->channels->audiences[audience]);
    return (seat_filter){.sale = sale, .channels = hfi_channels_feeding(sale, channels)};
}

uint32_t hfi_party_channels(const hf_sale *sale, const hf_line *lines, span party)
{
    if (!has_rules(sale))
        return ALL_CHANNELS;
    uint32_t shared = ALL_CHANNELS;
    for (uint32_t i = party.first; i < party.end; i++)
        shared &= tariff_channels(sale, lines[i].tariff);
    return hfi_channels_feeding(sale, shared);
}

/* Every search that finds this undone does all of it, so a thread that stops here hides nothing. */
void hfi_index_merges(call *c)
{
    const hf_sale *sale = c->sale;
    if (!has_rules(sale))
        return;
    const uint32_t sealed = hfi_merges_seal(sale, call_now_ms(c));
    uint32_t unindexed = sealed & ~LOAD(&sale->channels->indexed, SEQ_CST);
    for (uint32_t seat = 0; unindexed && seat < sale->seat_count; seat += SEATS_PER_GROUP)
        index_touch(sale, seat);
    for (; unindexed; unindexed &= unindexed - 1)
        set_bit_once(&sale->channels->indexed, (uint32_t)__builtin_ctz(unindexed));
}
