#include "sale/stock/channels.h"

/* Two calls that overlap can merge two channels into each other, so the steps are counted. */
uint32_t hfi_channel_at(const hf_sale *sale, uint32_t channel, uint64_t now_ms)
{
    for (uint32_t steps = 0; steps < HF_SALE_CHANNELS; steps++) {
        const merge next = merge_load(sale, channel);
        if (!next.bits || merge_due_ms(next) > now_ms)
            break;
        channel = merge_into(next);
    }
    return channel;
}

uint32_t hfi_merges_seal(const hf_sale *sale, uint64_t now_ms)
{
    channel_table *table = sale->channels;
    uint32_t sealed = LOAD(&table->sealed, SEQ_CST);
    for (uint32_t open = LOAD(&table->merging, SEQ_CST) & ~sealed; open; open &= open - 1) {
        const uint32_t channel = (uint32_t)__builtin_ctz(open);
        merge seen = merge_load(sale, channel);
        while (seen.bits && merge_due_ms(seen) <= now_ms)
            if (CAS(&table->merges[channel], &seen.bits, seen.bits | MERGE_SEALED, SEQ_CST,
                    SEQ_CST)) {
                set_bit_once(&table->sealed, channel);
                sealed |= 1U << channel;
                break;
            }
    }
    return sealed;
}

uint32_t hfi_channels_feeding(const hf_sale *sale, uint32_t channels)
{
    const uint32_t merging = LOAD(&sale->channels->merging, SEQ_CST);
    uint32_t feeding = channels & ~merging;
    for (uint32_t rest = merging; rest; rest &= rest - 1) {
        const uint32_t channel = (uint32_t)__builtin_ctz(rest);
        feeding |= (channels >> hfi_channel_at(sale, channel, SEALED_ONLY) & 1) << channel;
    }
    return feeding;
}
