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
        if (is_live(hold) && hold->buyer == buyer && hold->key == key)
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

void model_forget(model *m, model_hold *hold)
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
        if (can_lapse(hold) && hold->deadline_ms <= m->now_ms)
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
    model_forget(m, hold);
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
        sum->tariffs[line->tariff] += line->units;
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

usage model_usage_of(const model *m, uint64_t buyer)
{
    usage sum = {0};
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        if (is_live(hold) && hold->buyer == buyer)
            model_add_usage(m, &sum, hold->lines, hold->line_count);
    return sum;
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

/* Whether `out` describes this hold, apart from its lines. */
const char *model_compare_hold(const model *m, model_hold *hold, const hf_hold *out, const doubt *d)
{
    const bool turn_unknown = !hold->id && hold->first_request->verb == JOIN;
    DEMAND(out->id && out->id < UINT64_C(1) << 63 && (!hold->id || out->id == hold->id));
    DEMAND(out->state == hold->state && (turn_unknown || out->revision == hold->revision));
    DEMAND(out->buyer == hold->buyer && out->key == hold->key);
    DEMAND(can_lapse(hold) || out->ms_left == 0);
    hold->id = out->id;
    hold->revision = out->revision;
    if (d->details)
        return NULL;
    DEMAND(!can_lapse(hold) || out->ms_left == hold->deadline_ms - m->now_ms);
    DEMAND(!is_live(hold) || out->age_ms == (uint64_t)(m->now_ms - hold->start_ms));
    return NULL;
}

/* Whether the answer describes this hold. */
const char *model_compare(const model *m, model_hold *hold, const operation *c, const answer *a,
                          const doubt *d)
{
    const uint32_t count = a->hold.line_count;
    if (d->unanswered)
        return NULL;
    DEMAND(hold->most_lines || count == hold->line_count);
    if (c->verb != CONFIRM && c->room < count)
        return a->status == HF_NO_ROOM ? NULL : "there is no room for the lines";
    DEMAND(a->status == HF_OK);
    if (c->verb != CONFIRM && hold->most_lines) {
        DEMAND(model_same_goods(a->lines, count, hold->lines, hold->line_count));
        hold->lines = a->lines;
        hold->line_count = count;
        hold->most_lines = 0;
    }
    DEMAND(c->verb == CONFIRM || !count ||
           !memcmp(a->lines, hold->lines, count * sizeof *a->lines));
    return model_compare_hold(m, hold, &a->hold, d);
}

static const char *renew(model *m, model_hold *hold, const operation *c, const answer *a,
                         const doubt *d)
{
    if (hold->state == HF_HOLD_SOLD)
        return a->status == HF_ALREADY_SOLD ? NULL : "it is sold";
    const int64_t deadline_ms = hold->state == HF_HOLD_WAITING
                                    ? m->now_ms + c->ttl_ms
                                    : model_deadline(m, hold->start_ms, c->ttl_ms);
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

static void lower(uint32_t *limit, uint64_t units)
{
    if (*limit != HF_NO_LIMIT)
        *limit = *limit > units ? *limit - (uint32_t)units : 0;
}

static void consume(model *m, const model_hold *hold)
{
    usage used = {0};
    model_add_usage(m, &used, hold->lines, hold->line_count);
    lower(&m->capacity, used.sale);
    for (uint32_t q = 0; q < m->options->quota_count; q++)
        lower(&m->quota_limits[q], used.quotas[q]);
    for (const hf_line *line = hold->lines; line < hold->lines + hold->line_count; line++)
        if (line->kind == HF_LINE_SEAT)
            m->blocked[line->id / 64] |= UINT64_C(1) << line->id % 64;
        else
            lower(&m->pool_limits[line->id], line->units);
}

static const char *end_hold(model *m, model_hold *hold, const operation *c, const answer *a,
                            const doubt *d)
{
    if (c->verb == CONSUME && a->status == HF_BUSY && d->busy)
        return NULL;
    if (c->verb == RELEASE && hold->state == HF_HOLD_SOLD)
        DEMAND(a->status == HF_ALREADY_SOLD);
    else if (c->verb != RELEASE && hold->state != HF_HOLD_SOLD)
        DEMAND(a->status == HF_NOT_SOLD);
    else
        DEMAND(a->status == (is_stale(c, hold) ? HF_CHANGED : HF_OK));
    if (a->status == HF_OK && c->verb == CONSUME)
        consume(m, hold);
    if (a->status == HF_OK)
        model_forget(m, hold);
    return NULL;
}

static const char *holds_of(const model *m, const model_hold *hold, const operation *c,
                            const answer *a, const doubt *d)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < m->hold_count; i++)
        count += is_live(&m->holds[i]) && m->holds[i].buyer == c->buyer;
    DEMAND(a->status == (hold && hold->buyer == c->buyer ? HF_OK : HF_GONE));
    DEMAND(d->details || a->number == count);
    return NULL;
}

/* The hold of a call that never returned, which this answer may be the first to show. */
static model_hold *find_unseen(model *m, const operation *c, const answer *a)
{
    for (model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++) {
        model_hold trial = *hold;
        if (!hold->id && is_live(hold) &&
            !model_compare(m, &trial, c, a, &(doubt){.details = true}))
            return hold;
    }
    return NULL;
}

static const char *on_one_hold(model *m, const operation *c, const answer *a, const doubt *d)
{
    model_hold *hold = model_find(m, c->id);
    if (!hold && c->verb == INSPECT && a->status == HF_OK)
        hold = find_unseen(m, c, a);
    if (is_change(c->verb))
        return model_change(m, hold, c, a, d);
    if (c->verb == HOLDS_OF)
        return holds_of(m, hold, c, a, d);
    if (!hold)
        return a->status == HF_GONE ? NULL : "it is gone";
    if (c->verb == RENEW)
        return renew(m, hold, c, a, d);
    if (c->verb == CONFIRM)
        return confirm(m, hold, c, a, d);
    if (c->verb == PLACE)
        return model_place(m, hold, a, d);
    return c->verb == INSPECT ? model_compare(m, hold, c, a, d) : end_hold(m, hold, c, a, d);
}

static const char *holder(const model *m, const operation *c, const answer *a)
{
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        for (uint32_t i = 0; is_live(hold) && i < hold->line_count; i++)
            if (hold->lines[i].kind == HF_LINE_SEAT && hold->lines[i].id == c->target) {
                DEMAND(a->status == HF_OK && (!hold->id || a->hold.id == hold->id));
                return NULL;
            }
    return a->status == HF_NOT_FOUND ? NULL : "nobody has the seat";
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

/* NULL if the scope's limit cannot be set. */
static uint32_t *limit_of(model *m, const operation *c)
{
    if (c->scope == HF_SCOPE_AREA && m->hall->areas[c->target].pooled)
        return &m->pool_limits[c->target];
    if (c->scope == HF_SCOPE_QUOTA)
        return &m->quota_limits[c->target];
    return c->scope == HF_SCOPE_SALE ? &m->capacity : NULL;
}

static const char *set_limit(model *m, const operation *c, const answer *a)
{
    uint32_t *limit = limit_of(m, c);
    DEMAND(a->status == (limit ? HF_OK : HF_INVALID));
    if (limit)
        *limit = c->number;
    return NULL;
}

static const char *add_units(model *m, const operation *c, const answer *a, const doubt *d)
{
    uint32_t *limit = limit_of(m, c);
    if (limit && *limit == HF_NO_LIMIT)
        return a->status == HF_OK ? NULL : "no limit stays as it is";
    int64_t sum = limit ? (int64_t)*limit + (int32_t)c->number : -1;
    if (limit && sum < 0 && d->below_zero && a->status == HF_OK)
        sum = 0;
    const bool valid = sum >= 0 && sum < HF_NO_LIMIT;
    DEMAND(a->status == (valid ? HF_OK : HF_INVALID));
    if (valid)
        *limit = (uint32_t)sum;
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
        model_hold trial = *hold;
        if (is_live(hold) || (known && !hold->id) || model_compare(m, &trial, c, a, d))
            continue;
        if (a->status == HF_OK)
            model_forget(m, hold);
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
    return is_live(hold) &&
           ((hold->id ^ c->saved.id) % HF_SALE_MAX_HOLDS == 0 || has_a_seat_of(hold, c) ||
            (hold->key && hold->key == c->saved.key && hold->buyer == c->saved.buyer));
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
            model_forget(m, &m->holds[i]);
    m->holds[m->hold_count++] = (model_hold){
        .id = saved->id,
        .state = saved->state,
        .revision = saved->revision,
        .line_count = c->line_count,
        .buyer = saved->buyer,
        .key = saved->key,
        .start_ms = m->now_ms - (int64_t)saved->age_ms,
        .deadline_ms = m->now_ms + saved->ms_left,
        .first_request = c->first_request,
        .lines = c->lines,
    };
    return NULL;
}

const char *model_step(model *m, const operation *c, const answer *a, const doubt *d)
{
    DEMAND(m->hold_count + CALL_MOVES < MODEL_HOLDS);
    m->latest_ms = m->now_ms > m->latest_ms ? m->now_ms : m->latest_ms;
    if (a->status != HF_OK) {
        DEMAND(!a->hold.id && !a->hold.state && !a->hold.revision && !a->hold.buyer);
        DEMAND(a->status == HF_NO_ROOM || !a->hold.line_count);
        for (uint32_t i = 0; i < c->move_count; i++)
            DEMAND(!a->received[i].id);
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
    case ADD_UNITS:
        return add_units(m, c, a, d);
    case MOVE:
        return model_move(m, c, a, d);
    case JOIN:
        return model_join(m, c, a, d);
    case OFFER:
        return model_offer(m, c, a, d);
    case HOLDER:
        return holder(m, c, a);
    case ASSIGN:
        return model_assign(m, c, a);
    case MERGE:
        return model_merge_channel(m, c, a);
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
