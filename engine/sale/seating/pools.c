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

/* ---- HF_PACK ---- */

typedef struct packing_search {
    pool_search *search;
    bounds_tree tree;
    uint64_t wanted; /* what a pool's leaf must be */
} packing_search;

static uint64_t measure_packing(void *context, uint32_t position)
{
    const packing_search *p = context;
    const int64_t room = (int64_t)measure_room((void *)p->search->sale, position);
    return p->tree.kind == TREE_OF_SETS ? small_room_bit(room) : large_room_tightness(room);
}

/* What the request has left of a pool. */
static int64_t room_left(const pool_search *s, uint32_t position)
{
    return (int64_t)measure_room((void *)s->sale, position) -
           demanded_of(s->demand, scope_at(s->sale, position));
}

/* What the pool's leaf should be, or 0 if the party does not fit or a change gives units of it up.
 */
static uint64_t rate_pool(void *context, uint32_t position)
{
    packing_search *p = context;
    const uint64_t exact = measure_packing(p, position);
    if (exact != tree_leaf_bound(&p->tree, position))
        hfi_tree_narrow(&p->tree, position, measure_packing, p);
    const pool_search *s = p->search;
    const bool gives_up = demanded_of(s->demand, scope_at(s->sale, position)) < 0;
    return !gives_up && room_left(s, position) >= s->units ? exact : 0;
}

static bool take_if_wanted(void *context, uint32_t position)
{
    packing_search *p = context;
    if (rate_pool(p, position) != p->wanted)
        return false;
    p->search->found = position;
    return true;
}

static bool search_packing(packing_search *p, span positions)
{
    return p->wanted &&
           hfi_tree_search(&p->tree, positions.first, positions.end, p->wanted, take_if_wanted, p);
}

/* Moves `found` from a pool that fits to the first of those with the least room that do. */
static void find_fullest(hf_sale *sale, pool_search *s, span positions)
{
    /* As with a seating index, a new tree allows everything and needs no building. */
    if (!LOAD(&sale->packs_pools, SEQ_CST))
        STORE(&sale->packs_pools, true, SEQ_CST);
    packing_search p = {s, small_room_tree(sale), small_room_bit(s->units)};
    while (p.wanted && !search_packing(&p, positions))
        p.wanted = p.wanted << 1 & BOUND_MASK;
    if (!p.wanted) {
        p.tree = large_room_tree(sale);
        p.wanted = hfi_tree_find_greatest(&p.tree, positions.first, positions.end, rate_pool, &p);
        (void)search_packing(&p, positions);
    }
    /* The trees know nothing of what the request takes or gives up. */
    for (uint32_t i = 0; i < s->demand->count; i++) {
        const uint32_t at = sale->counters[s->demand->needs[i].scope].pool_leaf - 1;
        if (at < positions.first || at >= positions.end)
            continue;
        const int64_t room = room_left(s, at), least = room_left(s, s->found);
        if (room >= s->units && (room < least || (room == least && at < s->found)))
            s->found = at;
    }
}

/* ---- choosing ---- */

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
        pool_search chosen = s;
        if (who.flags & HF_PACK && pools.end - pools.first > 1)
            find_fullest(c->sale, &chosen, pools);
        line *lines = wanted->lines + who.position;
        const uint32_t area = sale->layout->category_pools[chosen.found];
        for (uint32_t i = 0; i < party_width(wanted, &who); i++)
            lines[i] = line_of_pool(area, asked[i].units, asked[i].tariff);
        demand_add(&p->demand, sale, lines, party_width(wanted, &who), 1, GENERAL);
    }
    return true;
}
