#include "feed/replica.h"

#include <string.h>

static bool is_blocked_in(const replica *r, uint32_t seat)
{
    return r->seats[seat].entries % 2;
}

static uint32_t ms_until(const replica *r, uint64_t due_ms)
{
    return due_ms > r->batch.now_ms ? (uint32_t)(due_ms - r->batch.now_ms) : 0;
}

static uint32_t ms_left_of(const replica *r, const replica_hold *h)
{
    return h->ending || h->hold.state == HF_HOLD_SOLD ? 0 : ms_until(r, h->due_ms);
}

static bool is_held_part(const replica_hold *h)
{
    return h->next_part.id && !h->outcome;
}

/* ---- is it allowed? ---- */

static uint64_t units_of(const replica_hold *h)
{
    uint64_t units = 0;
    for (uint32_t i = 0; i < h->hold.line_count; i++)
        units += h->lines[i].units;
    return units;
}

static const char *check_buyer(const replica *r, const replica_hold *h)
{
    uint64_t units = 0;
    for (size_t i = 0; i < r->present_count; i++) {
        const replica_hold *other = r->present[i];
        if (other->ending || other->hold.buyer != h->hold.buyer)
            continue;
        DEMAND(other == h || !h->hold.key || other->hold.key != h->hold.key);
        units += units_of(other);
    }
    DEMAND(!r->options->buyer_limit || units <= r->options->buyer_limit);
    return NULL;
}

static const char *add_lines(const replica *r, const replica_hold *h, usage *used, bool *taken)
{
    for (const hf_line *l = h->lines; l < h->lines + h->hold.line_count; l++) {
        if (l->kind == HF_LINE_SEAT) {
            DEMAND(!taken[l->id] && !is_blocked_in(r, l->id));
            taken[l->id] = true;
        } else {
            used->areas[l->id] += l->units;
        }
        used->sale += l->units;
        const hf_tariff *tariff = r->options->tariff_count ? &r->options->tariffs[l->tariff] : NULL;
        for (uint32_t i = 0; tariff && i < tariff->quota_count; i++)
            used->quotas[tariff->quotas[i]] += l->units;
    }
    return NULL;
}

static bool has_allowed(replica_limit l, uint64_t units)
{
    return l.consumed || units <= l.highest;
}

const char *replica_is_allowed(const replica *r)
{
    usage used = {0};
    bool taken[HALL_SEATS] = {0};
    uint32_t live = 0;
    for (size_t i = 0; i < r->present_count; i++) {
        const replica_hold *h = r->present[i];
        if (h->ending)
            continue;
        const char *wrong = add_lines(r, h, &used, taken);
        if (wrong || (wrong = check_buyer(r, h)))
            return wrong;
        live++;
    }
    DEMAND(live <= r->options->max_holds);
    DEMAND(has_allowed(r->capacity, used.sale));
    for (uint32_t i = 0; i < r->hall->area_count; i++)
        DEMAND(has_allowed(r->pools[i], used.areas[i]));
    for (uint32_t i = 0; i < r->options->quota_count; i++)
        DEMAND(has_allowed(r->quotas[i], used.quotas[i]));
    return NULL;
}

/* ---- is it the same as a sale? ---- */

static const char *check_limit(hf_sale *sale, hf_scope scope, uint32_t id, replica_limit reported)
{
    uint32_t limit;
    DEMAND(hf_sale_get_limit(sale, scope, id, &limit) == HF_OK && limit == reported.limit);
    return NULL;
}

static const char *set_limit(hf_sale *sale, hf_scope scope, uint32_t id, replica_limit reported)
{
    DEMAND(hf_sale_set_limit(sale, scope, id, reported.limit) == HF_OK);
    return NULL;
}

static const char *for_each_limit(const replica *r, hf_sale *sale,
                                  const char *(*visit)(hf_sale *, hf_scope, uint32_t,
                                                       replica_limit))
{
    const char *wrong = visit(sale, HF_SCOPE_SALE, 0, r->capacity);
    for (uint32_t i = 0; i < r->hall->area_count && !wrong; i++)
        if (r->hall->areas[i].pooled)
            wrong = visit(sale, HF_SCOPE_AREA, i, r->pools[i]);
    for (uint32_t i = 0; i < r->options->quota_count && !wrong; i++)
        wrong = visit(sale, HF_SCOPE_QUOTA, i, r->quotas[i]);
    return wrong;
}

static const char *check_hold(const replica *r, const hf_hold *hold, const hf_line *lines)
{
    const replica_hold *h = replica_find(r, hold->id);
    DEMAND(h && (!h->ending || h->has_notice));
    DEMAND(hold->state == h->hold.state && hold->revision == h->hold.revision);
    DEMAND(hold->buyer == h->hold.buyer && hold->key == h->hold.key);
    DEMAND(hold->request_digest == h->hold.request_digest);
    DEMAND(hold->venue_fingerprint == h->hold.venue_fingerprint);
    DEMAND(hold->age_ms == r->batch.now_ms - h->start_ms || r->sale_lags);
    DEMAND(hold->ms_left == ms_left_of(r, h));
    DEMAND(hold->line_count == h->hold.line_count &&
           lines_are_equal(lines, h->lines, hold->line_count));
    return NULL;
}

static const char *check_merge(const replica *r, uint32_t from, uint32_t into, uint32_t in_ms)
{
    const replica_merge *m = &r->merges[from];
    DEMAND(m->asked && m->into == into && ms_until(r, m->due_ms) == in_ms);
    return NULL;
}

static const char *check_channels(const replica *r, const hf_sale *sale)
{
    uint8_t channels[HALL_SEATS];
    DEMAND(hf_sale_seat_channels(sale, 0, r->hall->seat_count, channels) == HF_OK);
    for (uint32_t seat = 0; seat < r->hall->seat_count; seat++) {
        uint32_t channel = r->seats[seat].channel;
        for (uint32_t steps = 0; steps < HF_SALE_CHANNELS && r->merges[channel].asked &&
                                 !ms_until(r, r->merges[channel].due_ms);
             steps++)
            channel = r->merges[channel].into;
        DEMAND(channels[seat] == channel);
    }
    for (uint32_t from = 0, into, in_ms; from < HF_SALE_CHANNELS; from++)
        DEMAND(hf_sale_get_merge(sale, from, &into, &in_ms) == HF_OK
                   ? !check_merge(r, from, into, in_ms)
                   : !r->merges[from].asked);
    return NULL;
}

const char *replica_matches_sale(const replica *r, hf_sale *sale)
{
    size_t live = 0;
    for (size_t i = 0; i < r->present_count; i++) {
        const replica_hold *h = r->present[i];
        live += !h->ending && (h->hold.state == HF_HOLD_SOLD || ms_left_of(r, h));
    }
    uint64_t cursor = 0;
    for (hf_hold_id id; hf_sale_next_hold(sale, &cursor, &id) == HF_OK; live--) {
        hf_hold hold;
        hf_line lines[CALL_LINES];
        DEMAND(hf_sale_inspect(sale, id, &hold, lines, CALL_LINES) == HF_OK);
        const char *wrong = check_hold(r, &hold, lines);
        if (wrong)
            return wrong;
    }
    DEMAND(live == 0);
    uint8_t states[HALL_SEATS];
    DEMAND(hf_sale_seat_states(sale, 0, r->hall->seat_count, states) == HF_OK);
    for (uint32_t seat = 0; seat < r->hall->seat_count; seat++)
        DEMAND(is_blocked_in(r, seat) == (states[seat] == HF_SEAT_BLOCKED));
    const char *wrong = check_channels(r, sale);
    return wrong || r->sale_lags ? wrong : for_each_limit(r, sale, check_limit);
}

static const char *replay_into(const replica *r, hf_sale *sale)
{
    for (uint32_t seat = 0; seat < r->hall->seat_count; seat++) {
        DEMAND(!is_blocked_in(r, seat) || hf_sale_block(sale, seat) == HF_OK);
        DEMAND(!r->seats[seat].channel ||
               hf_sale_assign(sale, seat, r->seats[seat].channel) == HF_OK);
    }
    for (uint32_t from = 0; from < HF_SALE_CHANNELS; from++) {
        const replica_merge m = r->merges[from];
        DEMAND(!m.asked ||
               hf_sale_restore_merge(sale, from, m.into, ms_until(r, m.due_ms)) == HF_OK);
    }
    for (size_t i = 0; i < r->present_count; i++) {
        const replica_hold *h = r->present[i];
        hf_hold hold = h->hold;
        hold.age_ms = r->batch.now_ms - h->start_ms;
        hold.ms_left = ms_left_of(r, h);
        DEMAND((h->ending ? hf_sale_restore_notice : hf_sale_restore)(sale, &hold, h->lines,
                                                                      NULL) == HF_OK);
    }
    const char *wrong = for_each_limit(r, sale, set_limit);
    (void)hf_sale_sweep(sale, SIZE_MAX);
    DEMAND(hf_sale_audit(sale, NULL) == HF_OK);
    return wrong ? wrong : replica_matches_sale(r, sale);
}

const char *replica_replays(const replica *r)
{
    hf_tick stopped = {0};
    hf_sale_options options = *r->options;
    options.group = NULL;
    options.clock = hf_clock_tick(&stopped);
    options.max_expired = (uint32_t)r->present_count;
    hf_sale *sale;
    DEMAND(hf_sale_create(&options, &sale, NULL) == HF_OK);
    const char *wrong = replay_into(r, sale);
    hf_sale_destroy(sale);
    return wrong;
}

static size_t entries_in_state(const replica *r)
{
    size_t count = 1 + r->options->quota_count;
    for (size_t i = 0; i < r->present_count; i++)
        count += 1 + is_held_part(r->present[i]);
    for (uint32_t i = 0; i < r->hall->area_count; i++)
        count += r->hall->areas[i].pooled;
    for (uint32_t seat = 0; seat < r->hall->seat_count; seat++)
        count += is_blocked_in(r, seat) + (r->seats[seat].channel != 0);
    for (uint32_t from = 0; from < HF_SALE_CHANNELS; from++)
        count += r->merges[from].asked;
    return count;
}

static const char *check_in_state(replica *r, const hf_feed_entry *e)
{
    const replica_limit *l = replica_limit_of(r, e->scope, e->id);
    const replica_hold *h = replica_find(r, e->hold.id);
    switch (e->kind) {
    case HF_FEED_LIMIT:
        DEMAND(l && l->limit == e->limit);
        return NULL;
    case HF_FEED_BLOCK:
        DEMAND(is_blocked_in(r, e->id));
        return NULL;
    case HF_FEED_ASSIGN:
        DEMAND(r->seats[e->id].channel == e->channel);
        return NULL;
    case HF_FEED_MERGE:
        return check_merge(r, e->id, e->channel, e->in_ms);
    case HF_FEED_BUNDLE:
        DEMAND(h && is_held_part(h));
        DEMAND(h->next_part.sale == e->next_part.sale && h->next_part.id == e->next_part.id);
        return NULL;
    default:
        DEMAND(e->kind == (e->hold.state == HF_HOLD_EXPIRED ? HF_FEED_EXPIRE : HF_FEED_HOLD));
        return check_hold(r, &e->hold, e->lines);
    }
}

const char *replica_matches_walk(replica *r, hf_group *group)
{
    size_t expected = entries_in_state(r);
    uint64_t cursor = 0;
    for (hf_feed_entry e; hf_group_next_in_state(group, &cursor, &e) == HF_OK;) {
        const char *wrong = e.sale == r->sale ? check_in_state(r, &e) : NULL;
        if (wrong)
            return wrong;
        expected -= e.sale == r->sale;
    }
    DEMAND(expected == 0);
    return NULL;
}
