/* Which free seats a search may offer: those in the party's channels, and for HF_SAME_SEATS only
 * those that the bundle's other parts can have too. */
#ifndef HOLDFAST_SALE_SEATING_FILTER_H
#define HOLDFAST_SALE_SEATING_FILTER_H

#include "sale/state/thread.h"
#include "sale/stock/channels.h"

#include <holdfast/group.h>

typedef struct seat_filter {
    const hf_sale *sale;
    uint32_t channels;             /* that the seats were put in */
    const hf_bundle *same_in;      /* or NULL */
    const uint32_t *part_channels; /* the same for each of its parts */
} seat_filter;

bool hfi_every_part_can_have(const seat_filter *filter, uint32_t seat);

ALWAYS_INLINE bool filter_passes(const seat_filter *filter, uint32_t seat)
{
    return filter->channels >> assigned_channel(filter->sale, seat) & 1 &&
           (!filter->same_in || hfi_every_part_can_have(filter, seat));
}

/* NULL if it passes every seat, so that a search need not ask. */
static inline const seat_filter *filter_if_any(const seat_filter *filter)
{
    return filter->channels != ALL_CHANNELS || filter->same_in ? filter : NULL;
}

/* What an audience's seating indexes stand for. To narrow one, get this after the leaf is marked.
 */
seat_filter hfi_audience_filter(const hf_sale *sale, uint32_t audience);

/* The `channels` for a party of those lines. */
uint32_t hfi_party_channels(const hf_sale *sale, const hf_line *lines, span party);

/* Comes before a search: seals the merges that are due, and widens the indexes for them. */
void hfi_index_merges(call *c);

#endif
