/* A gate admits by CAS and never by add-then-undo, so it is never past its limit, even briefly. */
#include "sale/counters.h"

#include <string.h>

static void add_need(demand *d, uint32_t scope, int64_t units)
{
    uint32_t at = d->count;
    while (at && d->needs[at - 1].scope > scope)
        at--;
    if (at && d->needs[at - 1].scope == scope) {
        d->needs[at - 1].units += units;
        return;
    }
    if (at < d->count)
        memmove(&d->needs[at + 1], &d->needs[at], (d->count - at) * sizeof *d->needs);
    d->needs[at] = (need){scope, units};
    d->count++;
}

void hfi_demand_add_gated(demand *d, const hf_sale *sale, line l, int64_t units)
{
    if (line_is_pool(l))
        add_need(d, area_scope(line_area(l)), units);
    const span quotas = sale->tariffs[line_tariff(l)];
    for (uint32_t i = quotas.first; i < quotas.end; i++)
        add_need(d, quota_scope(sale, sale->tariff_quotas[i]), units);
}

listing *hfi_demand_buyer(const hf_sale *sale, demand *d)
{
    if (!d->listing.bucket)
        d->listing = listing_find(sale, d->buyer, 0);
    return &d->listing;
}

/* Once there is a capacity, what the lanes count only falls, so a sum read piecemeal errs high. */
static int64_t room_in(const hf_sale *sale, uint32_t scope, uint64_t word)
{
    int64_t room = (int64_t)gate_limit(word) - gate_taken(word);
    if (scope == SALE_SCOPE && capacity_mode_load(sale) == LATE_CAPACITY)
        room -= hfi_lanes_sum(sale, &lane_at(sale, SHARED_LANE)->tallies[SALE_SCOPE].taken);
    return room;
}

int64_t hfi_gate_room(const hf_sale *sale, uint32_t scope)
{
    return room_in(sale, scope, LOAD(&sale->gates[scope].word, SEQ_CST));
}

/* Standing back after one lost race measured slower on two cores; after several, there is a crowd.
 */
bool hfi_gate_take(hf_sale *sale, uint32_t scope, int64_t units)
{
    _Atomic uint64_t *at = &sale->gates[scope].word;
    for (uint32_t lost = 0;; lost++) {
        uint64_t word = LOAD(at, SEQ_CST);
        if (room_in(sale, scope, word) < units || gate_taken(word) + units > UINT32_MAX)
            return false;
        /* Acquires the units that gate_give released. */
        if (LIKELY(CAS(at, &word, word + ((uint64_t)units << 32), SEQ_CST, RELAXED)))
            return true;
        if (lost >= 2)
            back_off(lost - 2);
    }
}

/* Under a late capacity it does not matter which of the two counted these units. */
static void capacity_give(const call *c, capacity_mode mode, int64_t units)
{
    if (mode == CAPACITY) {
        gate_give(c->sale, SALE_SCOPE, units);
        return;
    }
    if (mode == LATE_CAPACITY) {
        _Atomic uint64_t *at = &c->sale->gates[SALE_SCOPE].word;
        for (uint64_t word = LOAD(at, RELAXED); gate_taken(word) >= units;)
            if (CAS(at, &word, word - ((uint64_t)units << 32), RELEASE, RELAXED))
                return;
    }
    tally_sale(c, -units);
}

static void give_increases(const call *c, const demand *d, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (d->needs[i].units > 0)
            gate_give(c->sale, d->needs[i].scope, d->needs[i].units);
    if (d->units > 0 && d->mode != NO_CAPACITY)
        capacity_give(c, d->mode, d->units);
}

static void buyer_give(const call *c, demand *d, int64_t units)
{
    if (!d->buyer)
        return;
    if (d->listing.bucket)
        hfi_listing_read(c->sale, &d->listing);
    (void)hfi_buyer_add(c, hfi_demand_buyer(c->sale, d), -units, 0);
}

bool hfi_demand_take(const call *c, demand *d)
{
    hf_sale *sale = c->sale;
    if (d->units > 0 && d->mode != NO_CAPACITY && !hfi_gate_take(sale, SALE_SCOPE, d->units))
        return false;
    uint32_t done = 0;
    while (done < d->count && (d->needs[done].units <= 0 ||
                               hfi_gate_take(sale, d->needs[done].scope, d->needs[done].units)))
        done++;
    if (done == d->count && (!d->buyer || d->units <= 0 ||
                             hfi_buyer_add(c, hfi_demand_buyer(sale, d), d->units, d->buyer_limit)))
        return true;
    give_increases(c, d, done);
    return false;
}

void hfi_demand_undo(const call *c, demand *d)
{
    give_increases(c, d, d->count);
    if (d->units > 0)
        buyer_give(c, d, d->units);
}

void hfi_demand_return(const call *c, demand *d)
{
    for (uint32_t i = 0; i < d->count; i++)
        if (d->needs[i].units < 0)
            gate_give(c->sale, d->needs[i].scope, -d->needs[i].units);
    if (d->units < 0) {
        capacity_give(c, capacity_mode_load(c->sale), -d->units);
        buyer_give(c, d, -d->units);
    }
}

void hfi_demand_force(const call *c, demand *d)
{
    hf_sale *sale = c->sale;
    for (uint32_t i = 0; i < d->count; i++)
        ADD(&sale->gates[d->needs[i].scope].word, (uint64_t)d->needs[i].units << 32, RELAXED);
    if (capacity_mode_load(sale) == CAPACITY)
        ADD(&sale->gates[SALE_SCOPE].word, (uint64_t)d->units << 32, RELAXED);
    else
        tally_sale(c, d->units);
    if (d->buyer && d->units)
        (void)hfi_buyer_add(c, hfi_demand_buyer(sale, d), d->units, UINT64_MAX);
}

void hfi_tally_sold(const call *c, const line *lines, uint32_t count, int64_t sign)
{
    const hf_sale *sale = c->sale;
    tally *tallies = c->lane->tallies;
    int64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int64_t units = sign * line_units(lines[i]);
        const span quotas = sale->tariffs[line_tariff(lines[i])];
        lane_add(c, &tallies[area_scope(line_area(lines[i]))].sold, units);
        for (uint32_t q = quotas.first; q < quotas.end; q++)
            lane_add(c, &tallies[quota_scope(sale, sale->tariff_quotas[q])].sold, units);
        total += units;
    }
    lane_add(c, &tallies[SALE_SCOPE].sold, total);
}
