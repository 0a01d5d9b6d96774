/* The model's state, and every call that takes no lines. */
#include "sale/model.h"

#include <string.h>

void model_start(model *m, const hall *h, const hf_sale_options *options)
{
    memset(m, 0, offsetof(model, holds));
    m->hall = h;
    m->options = options;
    m->capacity = options->capacity ? options->capacity : HF_NO_LIMIT;
    for (uint32_t a = 0; a < h->area_count; a++)
        m->pool_limits[a] = h->areas[a].units;
    for (uint32_t q = 0; q < options->quota_count; q++)
        m->quota_limits[q] = options->quota_limits[q];
}

void model_copy(model *to, const model *from)
{
    memcpy(to, from, offsetof(model, holds) + from->hold_count * sizeof *from->holds);
}

model_hold *model_find(model *m, hf_hold_id id)
{
    for (model_hold *hold = m->holds; id && hold < m->holds + m->hold_count; hold++)
        if (hold->id == id && is_live(hold))
            return hold;
    return NULL;
}

model_hold *model_find_key(model *m, uint64_t buyer, uint64_t key)
{
    for (model_hold *hold = m->holds; key && hold < m->holds + m->hold_count; hold++)
        if (is_live(hold) && hold->first_request->buyer == buyer && hold->first_request->key == key)
            return hold;
    return NULL;
}

uint32_t model_live_holds(const model *m)
{
    uint32_t live = 0;
    for (uint32_t i = 0; i < m->hold_count; i++)
        live += is_live(&m->holds[i]);
    return live;
}

static uint32_t waiting_notices(const model *m)
{
    return m->hold_count - model_live_holds(m);
}

static void forget(model *m, model_hold *hold)
{
    *hold = m->holds[--m->hold_count];
}

void model_expire(model *m, model_hold *hold)
{
    m->may_have_dropped += waiting_notices(m) >= m->options->max_expired;
    m->expiries++;
    hold->state = HF_HOLD_EXPIRED;
}

void model_expire_due(model *m)
{
    for (model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        if (hold->state == HF_HOLD_HELD && hold->deadline_ms <= m->now_ms)
            model_expire(m, hold);
}

bool model_draws_on(const model_hold *hold, uint32_t pool)
{
    for (uint32_t i = 0; is_live(hold) && i < hold->line_count; i++)
        if (hold->lines[i].kind == HF_LINE_POOL && hold->lines[i].id == pool)
            return true;
    return false;
}

void model_clear(model *m, model_hold *hold)
{
    m->cleared++;
    forget(m, hold);
}

int64_t model_deadline(const model *m, int64_t start_ms, uint32_t ttl_ms)
{
    const int64_t last_ms = start_ms + m->options->max_lifetime_ms;
    const int64_t asked_ms = m->now_ms + ttl_ms;
    return m->options->max_lifetime_ms && asked_ms > last_ms ? last_ms : asked_ms;
}

void model_add_usage(const model *m, usage *sum, const hf_line *lines, uint32_t count)
{
    for (const hf_line *line = lines; line < lines + count; line++) {
        sum->sale += line->units;
        if (line->kind == HF_LINE_SEAT)
            sum->areas[m->hall->seats[line->id].area]++;
        if (line->kind == HF_LINE_POOL)
            sum->areas[line->id] += line->units;
        if (!m->options->tariff_count)
            continue;
        const hf_tariff *tariff = &m->options->tariffs[line->tariff];
        for (uint32_t q = 0; q < tariff->quota_count; q++)
            sum->quotas[tariff->quotas[q]] += line->units;
    }
}

void model_seat_states(const model *m, const model_hold *except, uint8_t *states)
{
    for (uint32_t seat = 0; seat < m->hall->seat_count; seat++)
        states[seat] = is_blocked(m, seat) ? HF_SEAT_BLOCKED : HF_SEAT_FREE;
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        for (uint32_t i = 0; hold != except && is_live(hold) && i < hold->line_count; i++)
            if (hold->lines[i].kind == HF_LINE_SEAT)
                states[hold->lines[i].id] =
                    hold->state == HF_HOLD_HELD ? HF_SEAT_HELD : HF_SEAT_SOLD;
}

/* Whether the answer describes this hold. */
const char *model_compare(const model *m, model_hold *hold, const operation *c, const answer *a,
                          const doubt *d)
{
    const hf_hold *out = &a->hold;
    if (d->unanswered)
        return NULL;
    DEMAND(out->line_count == hold->line_count);
    if (c->verb != CONFIRM && c->room < hold->line_count)
        return a->status == HF_NO_ROOM ? NULL : "there is no room for the lines";
    DEMAND(a->status == HF_OK);
    DEMAND(out->id && out->id < UINT64_C(1) << 63 && (!hold->id || out->id == hold->id));
    DEMAND(out->state == hold->state && out->revision == hold->revision);
    DEMAND(out->buyer == hold->first_request->buyer && out->key == hold->first_request->key);
    DEMAND(c->verb == CONFIRM ||
           !memcmp(a->lines, hold->lines, hold->line_count * sizeof *a->lines));
    if (hold->state != HF_HOLD_HELD)
        DEMAND(out->ms_left == 0);
    hold->id = out->id;
    if (d->details)
        return NULL;
    if (hold->state == HF_HOLD_HELD)
        DEMAND(out->ms_left == hold->deadline_ms - m->now_ms);
    DEMAND(!is_live(hold) || out->age_ms == (uint64_t)(m->now_ms - hold->start_ms));
    return NULL;
}

static const char *renew(model *m, model_hold *hold, const operation *c, const answer *a,
                         const doubt *d)
{
    if (hold->state == HF_HOLD_SOLD)
        return a->status == HF_ALREADY_SOLD ? NULL : "it is sold";
    const int64_t deadline_ms = model_deadline(m, hold->start_ms, c->ttl_ms);
    if (deadline_ms > hold->deadline_ms)
        hold->deadline_ms = deadline_ms;
    DEMAND(a->status == HF_OK);
    DEMAND(d->details || a->number == hold->deadline_ms - m->now_ms);
    return NULL;
}

static const char *confirm(model *m, model_hold *hold, const operation *c, const answer *a,
                           const doubt *d)
{
    const bool repeat = hold->state == HF_HOLD_SOLD;
    if (!repeat && (is_stale(c, hold) || !hold->line_count)) {
        DEMAND(a->status == HF_CHANGED ? is_stale(c, hold)
                                       : a->status == HF_INVALID && !hold->line_count);
        return NULL;
    }
    DEMAND(d->unanswered || a->hold.repeat == repeat);
    hold->state = HF_HOLD_SOLD;
    return model_compare(m, hold, c, a, d);
}

static const char *give_back(model *m, model_hold *hold, const operation *c, const answer *a)
{
    if (c->verb == RELEASE && hold->state == HF_HOLD_SOLD)
        DEMAND(a->status == HF_ALREADY_SOLD);
    else if (c->verb == CANCEL && hold->state == HF_HOLD_HELD)
        DEMAND(a->status == HF_NOT_SOLD);
    else
        DEMAND(a->status == (is_stale(c, hold) ? HF_CHANGED : HF_OK));
    if (a->status == HF_OK)
        forget(m, hold);
    return NULL;
}

static const char *on_one_hold(model *m, const operation *c, const answer *a, const doubt *d)
{
    model_hold *hold = model_find(m, c->id);
    for (uint32_t i = 0; !hold && c->verb == INSPECT && a->status == HF_OK && i < m->hold_count;
         i++)
        hold = !m->holds[i].id && is_live(&m->holds[i]) ? &m->holds[i] : NULL;
    if (is_change(c->verb))
        return model_change(m, hold, c, a, d);
    if (!hold)
        return a->status == HF_GONE ? NULL : "it is gone";
    if (c->verb == RENEW)
        return renew(m, hold, c, a, d);
    if (c->verb == CONFIRM)
        return confirm(m, hold, c, a, d);
    return c->verb == INSPECT ? model_compare(m, hold, c, a, d) : give_back(m, hold, c, a);
}

static const char *block(model *m, const operation *c, const answer *a, const doubt *d)
{
    uint8_t states[HALL_SEATS];
    const uint64_t bit = UINT64_C(1) << c->target % 64;
    if (c->verb == UNBLOCK) {
        m->blocked[c->target / 64] &= ~bit;
        return a->status == HF_OK ? NULL : "unblocking always succeeds";
    }
    model_seat_states(m, NULL, states);
    const bool taken = states[c->target] == HF_SEAT_HELD || states[c->target] == HF_SEAT_SOLD;
    if (a->status == HF_TAKEN)
        return taken || d->named_seats ? NULL : "the seat is not taken";
    DEMAND(a->status == HF_OK && !taken);
    m->blocked[c->target / 64] |= bit;
    return NULL;
}

static const char *set_limit(model *m, const operation *c, const answer *a)
{
    const bool settable = c->scope != HF_SCOPE_CATEGORY &&
                          (c->scope != HF_SCOPE_AREA || m->hall->areas[c->target].pooled);
    DEMAND(a->status == (settable ? HF_OK : HF_INVALID));
    if (c->scope == HF_SCOPE_SALE)
        m->capacity = c->number;
    else if (c->scope == HF_SCOPE_QUOTA)
        m->quota_limits[c->target] = c->number;
    else if (settable)
        m->pool_limits[c->target] = c->number;
    return NULL;
}

/* Beside other calls it ends its holds one at a time, which history.c plays out. */
static const char *clear_pool(model *m, const operation *c, const answer *a, const doubt *d)
{
    const uint32_t before = m->cleared;
    DEMAND(a->status == (m->hall->areas[c->target].pooled ? HF_OK : HF_INVALID));
    if (d->details)
        return NULL;
    for (uint32_t i = m->hold_count; i--;)
        if (model_draws_on(&m->holds[i], c->target))
            model_clear(m, &m->holds[i]);
    DEMAND(a->number == m->cleared - before);
    return NULL;
}

static const char *take_expired(model *m, const operation *c, const answer *a, const doubt *d)
{
    if (d->unanswered)
        return NULL;
    if (a->status == HF_NOT_FOUND) {
        DEMAND(waiting_notices(m) <= m->may_have_dropped + d->notices);
        return NULL;
    }
    bool known = false;
    for (uint32_t i = 0; i < m->hold_count; i++)
        known |= m->holds[i].id == a->hold.id;
    for (model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++) {
        if (is_live(hold) || (known && !hold->id) || model_compare(m, hold, c, a, d))
            continue;
        if (a->status == HF_OK)
            forget(m, hold);
        return NULL;
    }
    return "no such notice is waiting";
}

static bool has_a_seat_of(const model_hold *hold, const operation *c)
{
    for (uint32_t i = 0; i < hold->line_count; i++)
        for (uint32_t j = 0; j < c->line_count; j++)
            if (hold->lines[i].kind == HF_LINE_SEAT && c->lines[j].kind == HF_LINE_SEAT &&
                hold->lines[i].id == c->lines[j].id)
                return true;
    return false;
}

/* The one thing the model knows of the engine: an id's low bits name its record. */
static bool is_in_the_way(const model_hold *hold, const operation *c)
{
    const operation *first = hold->first_request;
    return is_live(hold) &&
           ((hold->id ^ c->saved.id) % HF_SALE_MAX_HOLDS == 0 || has_a_seat_of(hold, c) ||
            (first->key && first->key == c->saved.key && first->buyer == c->saved.buyer));
}

static const char *restore(model *m, const operation *c, const answer *a)
{
    const hf_hold *saved = &c->saved;
    const model_hold *in_place = model_find(m, saved->id);
    const bool older =
        in_place && (saved->revision < in_place->revision || saved->state < in_place->state);
    bool taken = false;
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        taken |= hold != in_place && hold->state == HF_HOLD_SOLD && is_in_the_way(hold, c);
    for (uint32_t i = 0; i < c->line_count; i++)
        taken |= c->lines[i].kind == HF_LINE_SEAT && is_blocked(m, c->lines[i].id);
    if (older || taken) {
        DEMAND(a->status == HF_CHANGED ? older : a->status == HF_TAKEN && taken);
        return NULL;
    }
    DEMAND(a->status == HF_OK);
    for (uint32_t i = m->hold_count; i--;)
        if (is_in_the_way(&m->holds[i], c))
            forget(m, &m->holds[i]);
    m->holds[m->hold_count++] = (model_hold){
        .id = saved->id,
        .state = saved->state,
        .revision = saved->revision,
        .line_count = c->line_count,
        .start_ms = m->now_ms - (int64_t)saved->age_ms,
        .deadline_ms = m->now_ms + saved->ms_left,
        .first_request = c->first_request,
        .lines = c->lines,
    };
    return NULL;
}

const char *model_step(model *m, const operation *c, const answer *a, const doubt *d)
{
    DEMAND(m->hold_count < MODEL_HOLDS);
    if (a->status != HF_OK) {
        DEMAND(!a->hold.id && !a->hold.state && !a->hold.revision && !a->hold.buyer);
        DEMAND(a->status == HF_NO_ROOM || !a->hold.line_count);
    }
    if (is_request(c->verb))
        return model_request(m, c, a, d);
    if (names_a_hold(c->verb))
        return on_one_hold(m, c, a, d);
    switch (c->verb) {
    case BLOCK:
    case UNBLOCK:
        return block(m, c, a, d);
    case COUNT:
        return model_count(m, c, a, d);
    case STATS:
        return model_stats(m, a, d);
    case SET_LIMIT:
        return set_limit(m, c, a);
    case CLEAR_POOL:
        return clear_pool(m, c, a, d);
    case TAKE_EXPIRED:
        return take_expired(m, c, a, d);
    case RESTORE:
        return restore(m, c, a);
    default:
        DEMAND(a->number <= c->number);
        return NULL;
    }
}
