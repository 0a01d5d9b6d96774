/* Moving the counters of the sale, its areas, its quotas and its buyers. */
#ifndef HOLDFAST_SALE_COUNTERS_H
#define HOLDFAST_SALE_COUNTERS_H

#include "sale/directory.h"

enum {
    SALE_SCOPE = 0
};

static inline uint32_t area_scope(uint32_t area)
{
    return 1 + area;
}

static inline uint32_t quota_scope(const hf_sale *sale, uint32_t quota)
{
    return sale->scope_count - sale->quota_count + quota;
}

static inline uint32_t gate_limit(uint64_t word)
{
    return (uint32_t)word;
}

static inline uint32_t gate_taken(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

ALWAYS_INLINE capacity_mode capacity_mode_load(const hf_sale *sale)
{
    return (capacity_mode)LOAD(&sale->capacity_mode, SEQ_CST);
}

typedef struct need {
    uint32_t scope;
    int64_t units;
} need;

/* What some lines, less some others, ask of each counter that can refuse. */
typedef struct demand {
    need *needs; /* pools and quotas, by ascending scope */
    uint32_t count;
    int64_t units;  /* in all: for the capacity and the buyer */
    uint64_t buyer; /* 0 if the sale has no buyer limit */
    uint64_t buyer_limit;
    listing listing;    /* the buyer's, once looked up */
    capacity_mode mode; /* under which the units were taken */
} demand;

/* How many needs that many lines can have; never 0. */
ALWAYS_INLINE uint32_t most_needs(const hf_sale *sale, uint32_t lines)
{
    const uint32_t quotas = lines * sale->most_quotas;
    return 1 + lines + (quotas < sale->quota_count ? quotas : sale->quota_count);
}

ALWAYS_INLINE void demand_start(demand *d, const hf_sale *sale, need *needs, uint64_t buyer,
                                uint32_t flags)
{
    d->needs = needs;
    d->count = 0;
    d->units = 0;
    d->buyer = sale->buyer_limit ? buyer : 0;
    d->buyer_limit = flags & HF_IGNORE_BUYER_LIMIT ? UINT64_MAX : sale->buyer_limit;
    d->listing.bucket = NULL;
}

void hfi_demand_add_gated(demand *d, const hf_sale *sale, line l, int64_t units);

/* `sign` is 1, or -1 for lines that are given up. */
ALWAYS_INLINE void demand_add(demand *d, const hf_sale *sale, const line *lines, uint32_t count,
                              int64_t sign)
{
    for (uint32_t i = 0; i < count; i++) {
        const int64_t units = sign * line_units(lines[i]);
        d->units += units;
        if (line_is_pool(lines[i]) || sale->most_quotas)
            hfi_demand_add_gated(d, sale, lines[i], units);
    }
}

/* The buyer's listing as last read. */
listing *hfi_demand_buyer(const hf_sale *sale, demand *d);

/* Units left at a gate, which may be negative. */
int64_t hfi_gate_room(const hf_sale *sale, uint32_t scope);

bool hfi_gate_take(hf_sale *sale, uint32_t scope, int64_t units);

ALWAYS_INLINE void gate_give(hf_sale *sale, uint32_t scope, int64_t units)
{
    SUB(&sale->gates[scope].word, (uint64_t)units << 32, RELEASE);
}

ALWAYS_INLINE void tally_sale(const call *c, int64_t units)
{
    lane_add(c, &c->lane->tallies[SALE_SCOPE].taken, units);
}

/* Taking a demand is: announce it; take the seats; hfi_demand_take; check that it stands. Giving up
 * is hfi_demand_undo, if that far, and then withdrawing it. */

/* In a sale with no capacity, counts the units in the lane. */
ALWAYS_INLINE void demand_announce(const call *c, demand *d)
{
    d->mode = capacity_mode_load(c->sale);
    if (d->mode == NO_CAPACITY && d->units > 0)
        tally_sale(c, d->units);
}

ALWAYS_INLINE void demand_withdraw(const call *c, const demand *d)
{
    if (d->mode == NO_CAPACITY && d->units > 0)
        tally_sale(c, -d->units);
}

/* Takes every increase at the gates and from the buyer, or nothing. */
bool hfi_demand_take(const call *c, demand *d);

/* Whether the sale has not been given a capacity meanwhile. set_limit switches the mode before
 * anyone sums the lanes, and between announcing and this reading the taker has swapped a seat or a
 * gate, so one of them sees the other. */
ALWAYS_INLINE bool demand_stands(const hf_sale *sale, const demand *d)
{
    fence_after_rmw();
    return capacity_mode_load(sale) == d->mode || d->units <= 0;
}

/* Reverses hfi_demand_take. */
void hfi_demand_undo(const call *c, demand *d);

/* Gives back every decrease. */
void hfi_demand_return(const call *c, demand *d);

/* For restore: takes every increase, past the limits. */
void hfi_demand_force(const call *c, demand *d);

/* Counts the seats among the lines in their areas, which only report. */
ALWAYS_INLINE void tally_seats(const call *c, const line *lines, uint32_t count, int64_t sign)
{
    for (uint32_t i = 0; i < count; i++)
        if (!line_is_pool(lines[i]))
            lane_add(c, &c->lane->tallies[area_scope(line_area(lines[i]))].taken, sign);
}

/* Counts the lines as sold in every scope that they draw on. */
void hfi_tally_sold(const call *c, const line *lines, uint32_t count, int64_t sign);

#endif
