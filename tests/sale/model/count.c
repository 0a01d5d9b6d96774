/* Counts and statistics, recounted from the model's holds. */
#include "sale/model.h"

static bool covers(const model *m, const operation *c, uint32_t area)
{
    return c->scope == HF_SCOPE_SALE ||
           c->target == (c->scope == HF_SCOPE_AREA ? area : m->hall->areas[area].category);
}

static uint64_t seats_of_channel(const model *m, uint32_t channel, uint32_t wanted_states)
{
    uint8_t states[HALL_SEATS];
    uint64_t seats = 0;
    model_seat_states(m, NULL, states);
    for (uint32_t seat = 0; seat < m->hall->seat_count; seat++)
        seats += model_channel(m, seat) == channel && wanted_states & BIT(states[seat]);
    return seats;
}

static uint64_t units_in(const model *m, const operation *c, hf_hold_state state)
{
    usage used = {0};
    uint64_t units = 0;
    if (c->scope == HF_SCOPE_CHANNEL)
        return seats_of_channel(m, c->target,
                                BIT(state == HF_HOLD_HELD ? HF_SEAT_HELD : HF_SEAT_SOLD));
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        if (hold->state == state)
            model_add_usage(m, &used, hold->lines, hold->line_count);
    if (c->scope == HF_SCOPE_QUOTA)
        return used.quotas[c->target];
    for (uint32_t area = 0; area < m->hall->area_count; area++)
        units += covers(m, c, area) ? used.areas[area] : 0;
    return units;
}

static uint64_t limit_of(const model *m, const operation *c)
{
    uint64_t limit = 0;
    if (c->scope == HF_SCOPE_CHANNEL)
        return seats_of_channel(m, c->target, ~BIT(HF_SEAT_BLOCKED));
    if (c->scope == HF_SCOPE_QUOTA)
        return m->quota_limits[c->target];
    if (c->scope == HF_SCOPE_SALE && m->capacity != HF_NO_LIMIT)
        return m->capacity;
    for (uint32_t area = 0; area < m->hall->area_count; area++)
        limit += covers(m, c, area) ? m->pool_limits[area] : 0;
    for (uint32_t seat = 0; seat < m->hall->seat_count; seat++)
        limit += covers(m, c, m->hall->seats[seat].area) && !is_blocked(m, seat);
    return limit < HF_NO_LIMIT ? limit : HF_NO_LIMIT;
}

static bool is_within(uint64_t a, uint64_t b, uint64_t margin)
{
    return a <= b + margin && b <= a + margin;
}

const char *model_count(const model *m, const operation *c, const answer *a, const doubt *d)
{
    const hf_count *count = &a->count;
    const uint64_t taken = (uint64_t)count->held + count->sold;
    const uint64_t sold = units_in(m, c, HF_HOLD_SOLD);
    if (d->unanswered)
        return NULL;
    DEMAND(a->status == HF_OK);
    DEMAND(count->free == (count->limit > taken ? count->limit - taken : 0));
    DEMAND(is_within(count->limit, limit_of(m, c), d->units));
    DEMAND(is_within(taken, units_in(m, c, HF_HOLD_HELD) + sold, d->units));
    DEMAND(d->details || count->sold == sold);
    return NULL;
}

const char *model_stats(const model *m, const answer *a, const doubt *d)
{
    const hf_sale_stats *stats = &a->stats;
    int64_t next_deadline_ms = UINT32_MAX;
    uint32_t waiting = 0;
    if (d->details)
        return NULL;
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++) {
        if (can_lapse(hold) && hold->deadline_ms - m->now_ms < next_deadline_ms)
            next_deadline_ms = hold->deadline_ms - m->now_ms;
        waiting += hold->state == HF_HOLD_WAITING;
    }
    DEMAND(stats->waiting == waiting);
    DEMAND(stats->expiries == m->expiries);
    DEMAND(stats->dropped_notices <= m->may_have_dropped);
    DEMAND(stats->records_in_use == model_live_holds(m));
    DEMAND(stats->next_deadline_ms == next_deadline_ms);
    return NULL;
}
