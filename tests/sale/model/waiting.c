/* The model of the waiting list. An entry waits for the one line of its first request. */
#include "sale/model.h"

#include <string.h>

#define FOR_EACH_ENTRY(entry, m)                                                                   \
    for (const model_hold *(entry) = (m)->holds; (entry) < (m)->holds + (m)->hold_count;           \
         (entry)++)                                                                                \
        if ((entry)->state == HF_HOLD_WAITING)

static const doubt exact;

static const hf_line *wish_of(const model_hold *entry)
{
    return entry->first_request->lines;
}

static bool is_same_line(const hf_line *a, const hf_line *b)
{
    return !memcmp(a, b, sizeof *a);
}

static bool share_a_list(const operation *a, const operation *b)
{
    return is_same_line(a->lines, b->lines) && a->flags == b->flags;
}

/* A bit for each area that the line could take from. */
static uint32_t scope_of(const model *m, const hf_line *line)
{
    uint32_t areas = 0;
    if (line->kind == HF_LINE_SEAT)
        return BIT(m->hall->seats[line->id].area);
    if (line->kind == HF_LINE_POOL)
        return BIT(line->id);
    for (uint32_t area = 0; area < m->hall->area_count; area++)
        areas |= hall_offers(m->hall, line, area) ? BIT(area) : 0;
    return areas;
}

static bool is_ahead(const model *m, const model_hold *other, const model_hold *entry)
{
    const hf_line *a = wish_of(other), *b = wish_of(entry);
    return other->revision < entry->revision &&
           (scope_of(m, a) & scope_of(m, b) || (a->kind == b->kind && a->id == b->id));
}

static bool fits(const model *m, const model_hold *entry, const doubt *d)
{
    return !(model_obstacles(m, entry->first_request, d) & ~BIT(HF_OVER_LIMIT));
}

static bool is_past_a_limit(const model *m, const operation *join, const doubt *d)
{
    return model_obstacles(m, join, d) & BIT(HF_OVER_LIMIT);
}

/* ---- passers-by ---- */

static bool keeps(const model_hold *own, const hf_line *seat)
{
    for (uint32_t i = 0; own && i < own->line_count; i++)
        if (own->lines[i].kind == HF_LINE_SEAT && own->lines[i].id == seat->id)
            return true;
    return false;
}

static bool is_a_gain(const taking *t, const hf_line *line)
{
    if (line->kind == HF_LINE_POOL)
        return t->after->areas[line->id] > t->before->areas[line->id];
    return line->kind != HF_LINE_SEAT || !keeps(t->own, line);
}

static bool leaves_less(uint64_t others, uint64_t before, uint64_t after, uint64_t needed,
                        uint32_t limit)
{
    return needed && after > before && limit != HF_NO_LIMIT && others + after + needed > limit;
}

static bool uses_up(const model *m, const taking *t, const usage *needed)
{
    for (uint32_t q = 0; q < m->options->quota_count; q++)
        if (leaves_less(t->others->quotas[q], t->before->quotas[q], t->after->quotas[q],
                        needed->quotas[q], m->quota_limits[q]))
            return true;
    return leaves_less(t->others->sale, t->before->sale, t->after->sale, needed->sale, m->capacity);
}

bool model_may_be_closed(const model *m, const taking *t, const doubt *d)
{
    usage needed = {0};
    uint32_t areas = 0;
    bool anyone = false;
    for (const hf_line *line = t->c->lines; line < t->c->lines + t->c->line_count; line++)
        areas |= is_a_gain(t, line) ? scope_of(m, line) : 0;
    FOR_EACH_ENTRY(entry, m)
    {
        const bool closes = m->options->strict_waiting || d->units || fits(m, entry, &exact);
        if (closes && areas & scope_of(m, wish_of(entry)))
            return true;
        anyone |= closes;
        model_add_usage(m, &needed, wish_of(entry), 1);
    }
    /* The engine saves each quota for the units of all parties, on whatever tariff. */
    for (uint32_t q = 0; q < m->options->quota_count; q++)
        needed.quotas[q] = needed.quotas[q] ? needed.sale : 0;
    return anyone && (d->units || uses_up(m, t, &needed));
}

static bool takes_what_it_could_use(const model *m, const taking *t, const hf_line *wish)
{
    for (const hf_line *line = t->granted; line < t->granted + t->granted_count; line++)
        if (is_a_gain(t, line) && scope_of(m, line) & scope_of(m, wish) &&
            (line->kind == HF_LINE_POOL || model_may_take(m, wish->tariff, line->id)))
            return true;
    return false;
}

bool model_passes_a_party(const model *m, const taking *t, const doubt *d)
{
    const doubt hidden = {.units = d->hidden, .runs = d->hidden};
    if (d->past_parties)
        return false;
    FOR_EACH_ENTRY(entry, m)
    {
        if (entry->passed_over || (t->c->verb == OFFER && entry->revision > t->c->number))
            continue;
        usage needed = {0};
        model_add_usage(m, &needed, wish_of(entry), 1);
        const bool in_scope = takes_what_it_could_use(m, t, wish_of(entry));
        if ((!in_scope && !uses_up(m, t, &needed)) ||
            is_past_a_limit(m, entry->first_request, &exact))
            continue;
        if ((in_scope && m->options->strict_waiting) || fits(m, entry, &hidden))
            return true;
    }
    return false;
}

/* ---- joining ---- */

static uint32_t lists_with(const model *m, const operation *join)
{
    uint32_t lists = 1;
    FOR_EACH_ENTRY(entry, m)
    {
        bool listed = share_a_list(entry->first_request, join);
        FOR_EACH_ENTRY(other, m)
        {
            listed |= other < entry && share_a_list(other->first_request, entry->first_request);
        }
        lists += !listed;
    }
    return lists;
}

static bool may_not_join(const model *m, const operation *c)
{
    return !m->options->max_waiting_lists || c->line_count != 1 || c->lines->kind == HF_LINE_SEAT ||
           (is_for_seats(c->lines) && c->lines->units > m->options->max_lines);
}

const char *model_join(model *m, const operation *c, const answer *a, const doubt *d)
{
    if (may_not_join(m, c))
        return a->status == HF_INVALID ? NULL : "the request is invalid";
    if (a->status == HF_BUSY && (d->busy || d->busy_for_refusal))
        return NULL;
    model_hold *hold = model_find_key(m, c->buyer, c->key);
    if (hold && (hold->first_request->verb != JOIN || !share_a_list(c, hold->first_request)))
        return a->status == HF_KEY_CONFLICT ? NULL : "the key is in use for another request";
    if (hold)
        return a->hold.repeat ? model_compare(m, hold, c, a, d) : "it is a repeat";
    /* It leaves a record free for offers. */
    const uint32_t lists = lists_with(m, c), records = model_live_holds(m) + 2;
    if (a->status == HF_OVER_LIMIT)
        return is_past_a_limit(m, c, d) ? NULL : "the buyer has room";
    if (a->status == HF_FULL) {
        DEMAND(lists + d->lists + d->records > m->options->max_waiting_lists ||
               records + d->records > m->options->max_holds);
        return NULL;
    }
    DEMAND(a->status == HF_OK && !a->hold.repeat && !model_find(m, a->hold.id));
    DEMAND(d->details || !is_past_a_limit(m, c, &exact));
    DEMAND(lists <= m->options->max_waiting_lists && records <= m->options->max_holds);
    uint32_t last_turn = 0;
    FOR_EACH_ENTRY(entry, m)
    {
        last_turn = entry->revision > last_turn ? entry->revision : last_turn;
        DEMAND(!entry->id || entry->revision != a->hold.revision);
    }
    DEMAND(d->details || a->hold.revision > last_turn);
    hold = &m->holds[m->hold_count++];
    *hold = (model_hold){.state = HF_HOLD_WAITING,
                         .revision = last_turn + 1,
                         .buyer = c->buyer,
                         .key = c->key,
                         .start_ms = m->now_ms,
                         .deadline_ms = m->now_ms + c->ttl_ms,
                         .first_request = c};
    return model_compare(m, hold, c, a, d);
}

const char *model_place(const model *m, const model_hold *entry, const answer *a, const doubt *d)
{
    uint32_t place = 1;
    if (entry->state != HF_HOLD_WAITING)
        return a->status == HF_INVALID ? NULL : "it is no entry";
    FOR_EACH_ENTRY(other, m)
    {
        place += is_ahead(m, other, entry);
    }
    DEMAND(a->status == HF_OK);
    DEMAND(d->unanswered || is_same_line(a->lines, wish_of(entry)));
    DEMAND(d->details || a->number == place);
    return NULL;
}

/* ---- offers ---- */

static bool heads_its_list(const model *m, const model_hold *entry)
{
    FOR_EACH_ENTRY(other, m)
    {
        if (other->revision < entry->revision && !other->passed_over &&
            share_a_list(other->first_request, entry->first_request))
            return false;
    }
    return true;
}

/* In a strict sale, by a party for its scope, or one that is itself kept waiting and needs a quota.
 */
static bool may_be_kept_waiting(const model *m, const model_hold *entry)
{
    FOR_EACH_ENTRY(other, m)
    {
        if (m->options->strict_waiting && other->revision < entry->revision &&
            (is_ahead(m, other, entry) || fits(m, other, &exact)))
            return true;
    }
    return false;
}

/* The earliest party that must be served or was served, once those before it that are past a limit
 * have lost their entries. A call that lacked a record or room may have stopped at any that fits.
 */
static const model_hold *next_party(model *m, const answer *a, const doubt *d)
{
    const hf_hold_id served = a->hold.key;
    const bool stopped = a->status == HF_FULL || a->status == HF_NO_ROOM;
    for (uint32_t after = 0;;) {
        const model_hold *next = NULL;
        FOR_EACH_ENTRY(entry, m)
        {
            if (entry->revision > after && (!next || entry->revision < next->revision))
                next = entry;
        }
        if (!next || (served && next->id == served))
            return next;
        after = next->revision;
        if (next->passed_over || !heads_its_list(m, next) || !fits(m, next, &exact))
            continue;
        if (is_past_a_limit(m, next->first_request, d->drops ? d : &exact))
            model_forget(m, &m->holds[next - m->holds]);
        else if ((stopped || !may_be_kept_waiting(m, next)) && fits(m, next, d))
            return next;
    }
}

/* An offer may pass a party by, drop a later one that is past a limit, and then serve the first
 * after all: in a strict sale, or if stock comes back meanwhile. The model cannot tell when, so it
 * looks at `sale`. With none, it drops them all. */
static void drop_past_a_limit(model *m, hf_sale *sale, hf_hold_id served, const doubt *d)
{
    for (uint32_t i = m->hold_count; i-- > 0;) {
        model_hold *entry = &m->holds[i];
        if (entry->state == HF_HOLD_WAITING && entry->id != served && fits(m, entry, &exact) &&
            is_past_a_limit(m, entry->first_request, d) &&
            (!sale || hf_sale_inspect(sale, entry->id, &(hf_hold){0}, NULL, 0) == HF_GONE))
            model_forget(m, entry);
    }
}

const char *model_step_alone(model *m, hf_sale *sale, const operation *c, const answer *a)
{
    if (c->verb == OFFER && m->options->strict_waiting)
        drop_past_a_limit(m, sale, a->hold.key, &exact);
    return model_step(m, c, a, &exact);
}

static model_hold *entry_with_id(model *m, hf_hold_id id)
{
    model_hold *entry = model_find(m, id);
    for (uint32_t i = 0; !entry && i < m->hold_count; i++)
        entry = !m->holds[i].id && m->holds[i].state == HF_HOLD_WAITING ? &m->holds[i] : NULL;
    return entry && entry->state == HF_HOLD_WAITING ? entry : NULL;
}

static uint32_t lines_offered(const model_hold *entry)
{
    return is_for_seats(wish_of(entry)) ? wish_of(entry)->units : 1;
}

const char *model_offer(model *m, const operation *c, const answer *a, const doubt *d)
{
    static operation request;
    if (a->status == HF_BUSY && d->unanswered) {
        (void)next_party(m, a, d);
        model_hold *entry = entry_with_id(m, a->hold.key);
        DEMAND(entry);
        entry->passed_over = true;
        return NULL;
    }
    if (a->status == HF_BUSY && d->busy)
        return NULL;
    if (d->drops_later)
        drop_past_a_limit(m, NULL, a->hold.key, d->drops ? d : &exact);
    const model_hold *next = next_party(m, a, d);
    if (a->status == HF_NOT_FOUND)
        return next && !d->unanswered && !d->no_offer ? "an offer is due" : NULL;
    if (a->status == HF_FULL || (a->status == HF_BUSY && d->busy_for_refusal))
        return model_live_holds(m) + d->records >= m->options->max_holds ? NULL
                                                                         : "a record is free";
    if (a->status == HF_NO_ROOM) {
        DEMAND(c->room < a->hold.line_count);
        DEMAND(m->options->strict_waiting || (next && a->hold.line_count == lines_offered(next)));
        return NULL;
    }
    model_hold *entry = entry_with_id(m, a->hold.key);
    DEMAND(a->status == HF_OK && entry && heads_its_list(m, entry));
    DEMAND(entry == next || !entry->id);
    DEMAND(!a->hold.repeat && !model_find(m, a->hold.id));
    request = *entry->first_request;
    request.verb = OFFER;
    request.number = entry->revision;
    request.room = c->room;
    const uint32_t line_count = lines_offered(entry);
    model_forget(m, entry);
    const char *wrong = model_judge(m, NULL, &request, a, d);
    model_hold *offer = &m->holds[m->hold_count++];
    *offer = (model_hold){.state = HF_HOLD_HELD,
                          .revision = 1,
                          .line_count = line_count,
                          .buyer = request.buyer,
                          .key = a->hold.key,
                          .start_ms = m->now_ms,
                          .deadline_ms = model_deadline(m, m->now_ms, c->ttl_ms),
                          .first_request = c,
                          .lines = a->lines};
    return wrong ? wrong : model_compare(m, offer, c, a, d);
}
