/* What a cart asks of the counters: of the sale, and of each pool and quota that it draws on.
 *
 * Taking a demand has three steps, so that it shares its fence with the seats:
 *   1. demand_reserve counts the units that the thread's leases cover;
 *   2. the caller takes its seats;
 *   3. demand_complete takes the other units, and checks that the leases are still valid.
 * So a call that loses a seat has written no shared counter. After a failure at any step,
 * demand_undo gives back what was taken. */
#ifndef HOLDFAST_SALE_STOCK_DEMAND_H
#define HOLDFAST_SALE_STOCK_DEMAND_H

#include "sale/state/shape.h"
#include "sale/stock/counter.h"

typedef enum need_source {
    NOT_TAKEN,
    FROM_LEASE,
    FROM_COUNTER,
} need_source;

typedef struct need {
    uint32_t scope;
    need_source source;
    int64_t units; /* negative where a change gives up more than it adds */
} need;

typedef struct demand {
    need total;  /* of the sale */
    need *needs; /* pools and quotas, by ascending scope, so that rivals take them in one order */
    uint32_t count;
} demand;

/* Whether a unit of that area, on that tariff, counts in the scope. */
static inline bool draws_on(const hf_sale *sale, uint32_t area, uint32_t tariff, uint32_t scope)
{
    const span quotas = sale->tariffs[tariff];
    for (uint32_t i = quotas.first; i < quotas.end; i++)
        if (sale->tariff_scopes[i] == scope)
            return true;
    return scope == SALE_SCOPE || scope == area_scope(area);
}

/* How many needs that many lines can have; never 0. */
ALWAYS_INLINE uint32_t most_needs(const hf_sale *sale, uint32_t lines)
{
    const uint32_t quotas = lines * sale->most_quotas;
    return 1 + lines + (quotas < sale->quota_count ? quotas : sale->quota_count);
}

/* `needs` has room for most_needs. */
ALWAYS_INLINE demand demand_new(need *needs)
{
    return (demand){.total = {.scope = SALE_SCOPE}, .needs = needs};
}

/* The position of the first need whose scope is not below `scope`. */
uint32_t hfi_needs_from(const need *needs, uint32_t count, uint32_t scope);

/* Returns the new count. */
uint32_t hfi_needs_insert(need *needs, uint32_t count, uint32_t scope, int64_t units);

ALWAYS_INLINE void demand_add_need(demand *d, uint32_t scope, int64_t units)
{
    if (LIKELY(!d->count || d->needs[d->count - 1].scope < scope))
        d->needs[d->count++] = (need){scope, NOT_TAKEN, units};
    else
        d->count = hfi_needs_insert(d->needs, d->count, scope, units);
}

/* What shape.simple_limits asks of the lines. */
ALWAYS_INLINE bool share_a_simple_tariff(const hf_sale *sale, const line *lines, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (line_tariff(lines[i]) != line_tariff(lines[0]))
            return false;
    const span quotas = sale->tariffs[line_tariff(lines[0])];
    return quotas.end - quotas.first <= 1;
}

/* `sign` is 1, or -1 for lines that a change gives up. */
ALWAYS_INLINE void demand_add(demand *d, const hf_sale *sale, const line *lines, uint32_t count,
                              int64_t sign, shape known)
{
    int64_t on_tariff = 0; /* the units of the latest lines that share a tariff */
    UNROLLED
    for (uint32_t i = 0; i < count; i++) {
        const bool pool = is_pool_line(lines[i], known);
        const int64_t units = sign * (pool ? line_units(lines[i]) : 1);
        d->total.units += units;
        on_tariff += units;
        if (pool)
            demand_add_need(d, area_scope(line_area(lines[i])), units);
        if (!known.limits || (i + 1 < count && (known.simple_limits || line_tariff(lines[i + 1]) ==
                                                                           line_tariff(lines[i]))))
            continue;
        const span quotas = sale->tariffs[line_tariff(lines[i])];
        for (uint32_t q = quotas.first; q < quotas.end; q++) {
            demand_add_need(d, sale->tariff_scopes[q], on_tariff);
            if (known.simple_limits)
                break;
        }
        on_tariff = 0;
    }
}

/* Runs `step` with `n` pointing at each need in turn, the sale's first. */
#define FOR_EACH_NEED(n, d, step)                                                                  \
    do {                                                                                           \
        need *n = &(d)->total; /* NOLINT(bugprone-macro-parentheses) */                            \
        step;                                                                                      \
        for (uint32_t need_index = 0; need_index < (d)->count; need_index++) {                     \
            n = &(d)->needs[need_index]; /* NOLINT(bugprone-macro-parentheses) */                  \
            step;                                                                                  \
        }                                                                                          \
    } while (0)

/* ---- one need ---- */

ALWAYS_INLINE bool need_is_increase(const need *n, shape known)
{
    return !is_general(known) || n->units > 0;
}

ALWAYS_INLINE need_source source_of(const need *n, shape known)
{
    return is_leased(n->scope, known) ? FROM_LEASE : n->source;
}

/* Notes whether the thread's lease covers the need, and says so. */
ALWAYS_INLINE bool need_choose_source(const call *c, need *n, shape known)
{
    const bool covered = need_is_increase(n, known) && lease_covers(c, n->scope, n->units);
    if (!is_leased(n->scope, known))
        n->source = covered ? FROM_LEASE : NOT_TAKEN;
    return covered;
}

ALWAYS_INLINE void need_give(const call *c, uint32_t scope, int64_t units, shape known)
{
    counter_give(c, scope, units);
    if (known.pools)
        pool_index_touch(c->sale, scope);
}

/* Units on a lease that was not checked must leave the same count that they entered. */
ALWAYS_INLINE void need_undo(const call *c, const need *n, shape known)
{
    if (source_of(n, known) == FROM_COUNTER)
        need_give(c, n->scope, n->units, known);
    if (source_of(n, known) == FROM_LEASE) {
        lease_use(c, n->scope, -n->units);
        pool_index_touch(c->sale, n->scope);
    }
}

/* ---- all of them ---- */

/* Comes before demand_reserve, with no units taken or given back in between. */
ALWAYS_INLINE void demand_choose_sources(const call *c, demand *d)
{
    FOR_EACH_NEED(n, d, (void)need_choose_source(c, n, GENERAL));
}

typedef enum demand_fit {
    FITS,
    NEEDS_LEASE, /* that the shape requires */
    FALLS_SHORT, /* lapsed holds aside */
} demand_fit;

ALWAYS_INLINE demand_fit need_fit(const call *c, need *n, shape known)
{
    if (LIKELY(need_choose_source(c, n, known)))
        return FITS;
    if (is_leased(n->scope, known))
        return NEEDS_LEASE;
    return hfi_counter_room(c->sale, n->scope, n->units) >= n->units ? FITS : FALLS_SHORT;
}

/* The same, for the fast path, which also looks at the room. It stops at the first need that does
 * not fit, and copies that to `last`. A refusal names the narrowest cause, so the sale comes last.
 */
ALWAYS_INLINE demand_fit demand_look(const call *c, demand *d, need *last, shape known)
{
    for (uint32_t i = 0; i < d->count; i++) {
        const demand_fit fit = need_fit(c, &d->needs[i], known);
        *last = d->needs[i];
        if (UNLIKELY(fit != FITS))
            return fit;
    }
    *last = d->total;
    return need_fit(c, &d->total, known);
}

ALWAYS_INLINE void demand_reserve(const call *c, demand *d, shape known)
{
    FOR_EACH_NEED(n, d, {
        if (LIKELY(source_of(n, known) == FROM_LEASE))
            lease_use(c, n->scope, n->units);
    });
}

/* `swapped` says whether the caller has taken a seat since demand_reserve. On success, every store
 * before demand_reserve is ordered ahead of every load that follows. */
ALWAYS_INLINE bool demand_complete(const call *c, demand *d, bool swapped, shape known)
{
    FOR_EACH_NEED(n, d, {
        if (UNLIKELY(source_of(n, known) == NOT_TAKEN) && need_is_increase(n, known)) {
            if (!hfi_counter_take(c->sale, c->thread, n->scope, n->units))
                return false;
            n->source = FROM_COUNTER;
            swapped = true;
        }
    });
    if (swapped)
        fence_after_rmw();
    else
        fence_full();
    FOR_EACH_NEED(n, d, {
        if (LIKELY(source_of(n, known) == FROM_LEASE) && UNLIKELY(!lease_is_valid(c, n->scope)))
            return false;
    });
    for (uint32_t i = 0; known.pools && i < d->count; i++)
        pool_index_note_take(c->sale, d->needs[i].scope);
    return true;
}

ALWAYS_INLINE void demand_undo(const call *c, demand *d, shape known)
{
    FOR_EACH_NEED(n, d, need_undo(c, n, known));
}

/* With `sign` 1, gives back every increase: all that a hold had. With -1, gives back every
 * decrease: what a change gave up. */
ALWAYS_INLINE void demand_give(const call *c, const demand *d, int64_t sign, shape known)
{
    if (!is_general(known) || sign * d->total.units > 0)
        counter_give(c, SALE_SCOPE, sign * d->total.units);
    for (uint32_t i = 0; i < d->count; i++)
        if (!is_general(known) || sign * d->needs[i].units > 0)
            need_give(c, d->needs[i].scope, sign * d->needs[i].units, known);
}

#endif
