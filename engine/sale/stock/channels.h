/* Which channel each seat is in, and which seats a tariff may take.
 *
 * A seat keeps the channel that it was last put in. A merge rewrites no seat: whoever reads a
 * seat's channel follows the merges that have come due. A call that acts on a merge first seals it,
 * so that it is final whatever the clocks of other calls say.
 *
 * A call checks a seat's channel after it has taken the seat. So once an assign has returned, no
 * call that has not yet taken the seat goes by the old channel.
 *
 * Tariffs that may take the same channels are one audience, and each audience has seating indexes
 * of its own. If there are more than MOST_AUDIENCES, the last one stands for all the rest. */
#ifndef HOLDFAST_SALE_STOCK_CHANNELS_H
#define HOLDFAST_SALE_STOCK_CHANNELS_H

#include "sale/state/sale.h"

#define ALL_CHANNELS UINT32_MAX

/* due ms:38 | unused:19 | into:5 | sealed:1 | asked:1 */
typedef struct merge {
    uint64_t bits;
} merge;

enum {
    MERGE_ASKED = 1,
    MERGE_SEALED = 2,
    MERGE_INTO_SHIFT = 2,
};

static inline merge merge_new(uint32_t into, uint64_t due_ms)
{
    return (merge){due_ms << DEADLINE_SHIFT | into << MERGE_INTO_SHIFT | MERGE_ASKED};
}

static inline uint32_t merge_into(merge m)
{
    return (uint32_t)(m.bits >> MERGE_INTO_SHIFT) % HF_SALE_CHANNELS;
}

/* 0 once it is sealed. */
static inline uint64_t merge_due_ms(merge m)
{
    return m.bits & MERGE_SEALED ? 0 : m.bits >> DEADLINE_SHIFT;
}

/* The three sets have a bit for each channel. */
typedef struct channel_table {
    _Atomic uint32_t merging;           /* it may have a merge */
    _Atomic uint32_t sealed;            /* that merge is known to be sealed */
    _Atomic uint32_t indexed;           /* and the seating indexes have been widened since */
    uint32_t audiences[MOST_AUDIENCES]; /* the channels of each, as in hf_tariff */
    _Atomic uint64_t merges[HF_SALE_CHANNELS];
    _Atomic uint8_t of_seat[];
} channel_table;

static inline merge merge_load(const hf_sale *sale, uint32_t channel)
{
    return (merge){LOAD(&sale->channels->merges[channel], SEQ_CST)};
}

/* The channel that the seat was put in. */
static inline uint32_t assigned_channel(const hf_sale *sale, uint32_t seat)
{
    return LOAD(&sale->channels->of_seat[seat], SEQ_CST);
}

static inline uint32_t channels_or_default(uint32_t channels)
{
    return channels ? channels : 1;
}

static inline uint32_t tariff_channels(const hf_sale *sale, uint32_t tariff)
{
    return channels_or_default(sale->tariff_rules[tariff].channels);
}

/* A time at which only sealed merges are due. */
#define SEALED_ONLY UINT64_C(0)

/* Where the seats that were put in `channel` are at that time. */
uint32_t hfi_channel_at(const hf_sale *sale, uint32_t channel, uint64_t now_ms);

/* Seals the merges that are due, and returns the set of channels whose merges are sealed. */
uint32_t hfi_merges_seal(const hf_sale *sale, uint64_t now_ms);

static inline void merges_seal_if_any(const hf_sale *sale, uint64_t now_ms)
{
    if (LOAD(&sale->channels->merging, SEQ_CST))
        (void)hfi_merges_seal(sale, now_ms);
}

/* The channels whose seats have passed to one of `channels`, or stayed there, by sealed merges. */
uint32_t hfi_channels_feeding(const hf_sale *sale, uint32_t channels);

/* Goes by sealed merges. */
static inline uint32_t seat_channel(const hf_sale *sale, uint32_t seat)
{
    const uint32_t assigned = assigned_channel(sale, seat);
    return merge_load(sale, assigned).bits ? hfi_channel_at(sale, assigned, SEALED_ONLY) : assigned;
}

static inline bool tariff_may_take(const hf_sale *sale, uint32_t tariff, uint32_t seat)
{
    return tariff_channels(sale, tariff) >> seat_channel(sale, seat) & 1;
}

/* Comes before the first assign or merge, and takes the sale off the shapes that check no channel.
 */
static inline void rules_begin(hf_sale *sale)
{
    if (LOAD(&sale->plain_tariffs, RELAXED))
        STORE(&sale->plain_tariffs, 0, RELAXED);
    set_bit_once(&sale->seat_watch, WATCH_RULES_BIT);
}

#endif
