#include "sale/seating/pools.h"

#include "sale/lifecycle/expiry.h"
#include "sale/seating/party.h"

typedef struct pool_search {
    const hf_sale *sale;
    const demand *demand; /* what the request asks of the pools so far */
    int64_t units;
    uint32_t found; /* a position in category_pools */
    int64_t room;   /* that the request sees there */
} pool_search;

static uint32_t scope_at(const hf_sale *sale, uint32_t position)
{
    return area_scope(sale->layout->category_pools[position]);
}

static int64_t demanded_of(const demand *d, uint32_t scope)
{
    const uint32_t at = hfi_needs_from(d->needs, d->count, scope);
    return at < d->count && d->needs[at].scope == scope ? d->needs[at].units : 0;
}

static uint64_t measure_room(void *context, uint32_t position)
{
    const hf_sale *sale = context;
    const int64_t room = hfi_counter_room(sale, scope_at(sale, position), INT64_MAX);
    return room > 0 ? (uint64_t)room : 0;
}

/* A change that gives up units of a pool can have them again, even if the pool is over its limit.
 */
static bool visit_pool(void *context, uint32_t position)
{
    pool_search *s = context;
    const uint32_t scope = scope_at(s->sale, position);
    const int64_t others = demanded_of(s->demand, scope);
    const int64_t free = hfi_counter_room(s->sale, scope, others + s->units);
    const int64_t room = (free > 0 ? free : 0) - others;
    if (room >= s->units) {
        s->found = position;
        s->room = room;
        return true;
    }
    if (free < s->units && s->sale->counters[scope].pool_leaf)
        hfi_tree_narrow(&s->sale->pool_room, position, measure_room, (void *)s->sale);
    return false;
}

/* Sets `found` to the first pool in `positions` that has room, or else to their end. */
static void find_pool(pool_search *s, span positions, bool is_change)
{
    s->found = positions.end;
    (void)hfi_tree_search(&s->sale->pool_room, positions.first, positions.end, (uint64_t)s->units,
                          visit_pool, s);
    /* The tree knows nothing of the units that a change gives up. */
    for (uint32_t i = 0; is_change && i < s->demand->count; i++) {
        const need *given_up = &s->demand->needs[i];
        const uint32_t leaf = s->sale->counters[given_up->scope].pool_leaf;
        if (given_up->units < 0 && leaf > positions.first && leaf <= s->found &&
            visit_pool(s, leaf - 1))
            return;
    }
}

/* The most room in any one pool, when none has enough. */
static uint32_t most_room(pool_search s, span positions, bool is_change)
{
    const int64_t wanted = s.units;
    int64_t most = 0;
    for (; most + 1 < wanted; positions.first = s.found) {
        s.units = most + 1;
        find_pool(&s, positions, is_change);
        if (s.found == positions.end)
            break;
        most = s.room < wanted ? s.room : wanted - 1;
    }
    return (uint32_t)most;
}

bool hfi_choose_pools(call *c, plan *p)
{
    const hf_sale *sale = c->sale;
    cart *wanted = &p->cart;
    const bool is_change = p->demand.count != 0;
    bool any_to_choose = false;
    for (party who = {0}; next_party(wanted, &who);)
        if (party_kind(wanted, &who) == HF_LINE_POOL_IN_CATEGORY)
            any_to_choose = true;
        else
            demand_add(&p->demand, sale, wanted->lines + who.position, party_width(wanted, &who), 1,
                       GENERAL);

    /* The pools are chosen with all that the other lines ask of them known. */
    pool_search s = {.sale = sale, .demand = &p->demand};
    for (party who = {0}; any_to_choose && next_party(wanted, &who);) {
        if (party_kind(wanted, &who) != HF_LINE_POOL_IN_CATEGORY)
            continue;
        if (!s.units)
            (void)expire_due(c, ALL_HOLDS, SIZE_MAX);
        const hf_line *asked = &wanted->asked[who.asked.first];
        const span pools = sale->layout->categories[asked->id].pools;
        /* The pools that were too small for the last party are too small for a larger one. */
        const bool resumes = s.units && s.units <= (int64_t)who.units && s.found >= pools.first &&
                             s.found < pools.end;
        s.units = (int64_t)who.units;
        find_pool(&s, (span){resumes ? s.found : pools.first, pools.end}, is_change);
        if (s.found == pools.end) {
            p->why = (hf_refusal){who.asked.first, HF_SCOPE_CATEGORY, asked->id,
                                  most_room(s, pools, is_change)};
            return false;
        }
        line *lines = wanted->lines + who.position;
        const uint32_t area = sale->layout->category_pools[s.found];
        for (uint32_t i = 0; i < party_width(wanted, &who); i++)
            lines[i] = line_of_pool(area, asked[i].units, asked[i].tariff);
        demand_add(&p->demand, sale, lines, party_width(wanted, &who), 1, GENERAL);
    }
    return true;
}
