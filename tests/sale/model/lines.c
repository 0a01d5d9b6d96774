/* The model of the calls that take lines: hold, buy, amend, exchange and confirm_part. */
#include "sale/model.h"

#include <string.h>

/* One request or change, worked out against the other holds. */
typedef struct plan {
    const model *m;
    const operation *c;
    const answer *a;
    const doubt *d;
    usage others, before, after;
    usage buyers;       /* with the hold being changed */
    uint32_t refusals;  /* a bit for each status that is justified */
    bool impossible;    /* a grant would break a promise */
    bool may_be_closed; /* for a waiting party */
    bool any_seats;     /* any valid placement will do, not only the best */
    bool taken[HALL_SEATS];
    bool owned[HALL_SEATS]; /* by the hold being changed */
    uint8_t states[HALL_SEATS];
} plan;

static void refuse(plan *p, hf_status status)
{
    p->refusals |= BIT(status);
    p->impossible = true;
}

static uint32_t lines_granted(const hf_line *lines, uint32_t count)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += is_for_seats(&lines[i]) ? lines[i].units : 1;
    return total;
}

static bool is_invalid(const model *m, const operation *c)
{
    for (uint32_t i = 0; i < c->line_count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (c->lines[i].kind == HF_LINE_SEAT && c->lines[j].kind == HF_LINE_SEAT &&
                c->lines[i].id == c->lines[j].id)
                return true;
    return lines_granted(c->lines, c->line_count) > m->options->max_lines ||
           (!c->line_count && c->verb != AMEND);
}

/* Only a net increase needs room. */
static bool is_short(uint64_t others, uint64_t before, uint64_t after, uint32_t limit)
{
    return after > before && limit != HF_NO_LIMIT && others + after > limit;
}

static void admit(plan *p, uint64_t others, uint64_t before, uint64_t after, uint32_t limit,
                  hf_status refusal)
{
    const bool excused = p->d->past_limits && refusal == HF_SOLD_OUT;
    if (!excused && is_short(others, before, after, limit))
        refuse(p, refusal);
    if (is_short(others + p->d->units, before, after, limit))
        p->refusals |= BIT(refusal);
}

static void take_named_seats(plan *p)
{
    for (const hf_line *line = p->c->lines; line < p->c->lines + p->c->line_count; line++) {
        if (line->kind != HF_LINE_SEAT)
            continue;
        if (p->taken[line->id])
            refuse(p, HF_TAKEN);
        if (!p->owned[line->id] && !model_may_take(p->m, line->tariff, line->id))
            refuse(p, HF_RESTRICTED);
        if (p->d->named_seats)
            p->refusals |= BIT(HF_TAKEN);
        p->taken[line->id] = true;
    }
}

/* Lines that choose together. */
typedef struct party {
    const hf_line *first;
    uint32_t count, units, flags;
} party;

/* `got` is the party's part of the lines granted, or NULL after a refusal. */
static const char *seat_party(plan *p, party who, const hf_line *got)
{
    const hall *h = p->m->hall;
    const uint32_t units = who.units;
    const bool may_split = who.flags & HF_MAY_SPLIT, packs = who.flags & HF_PACK;
    bool barred[HALL_SEATS];
    memcpy(barred, p->taken, h->seat_count);
    for (uint32_t i = 0; i < who.count; i++)
        for (uint32_t seat = 0; seat < h->seat_count; seat++)
            barred[seat] |= !p->owned[seat] && !model_may_take(p->m, who.first[i].tariff, seat);
    uint32_t best = 0;
    const bool together = hall_best_run(h, barred, who.first, units, &best);
    const seating split =
        together || !may_split ? (seating){0} : hall_best_split(h, barred, who.first, units);
    if (!got && !together && !split.runs)
        refuse(p, HF_NO_RUN);
    if (p->d->runs)
        p->refusals |= BIT(HF_NO_RUN);
    if (!got) {
        memset(p->taken + best, true, together ? units : 0);
        return NULL;
    }
    if (together && !p->any_seats)
        DEMAND(packs ? hall_is_packed(h, barred, who.first, units, got->id) : got->id == best);
    for (uint32_t i = 0; i < units; i++) {
        const uint32_t seat = got[i].id;
        DEMAND(seat < h->seat_count && !barred[seat] && !p->taken[seat]);
        DEMAND(hall_offers(h, who.first, h->seats[seat].area));
        DEMAND(p->any_seats || !together || seat == got->id + i);
        p->taken[seat] = true;
    }
    const seating found = hall_seating_of(h, got, units);
    DEMAND(may_split || found.runs == 1);
    if (!together && !p->any_seats)
        DEMAND(found.runs == split.runs && found.someone_alone == split.someone_alone);
    return NULL;
}

static bool has_room(const plan *p, party who, uint32_t pool)
{
    return hall_offers(p->m->hall, who.first, pool) &&
           !is_short(p->others.areas[pool], p->before.areas[pool], p->after.areas[pool] + who.units,
                     p->m->pool_limits[pool]);
}

/* What the call may still take of a pool. A hold may keep what it has, whatever the limit. */
static uint64_t room_in(const plan *p, uint32_t pool)
{
    const uint64_t limit = p->m->pool_limits[pool], others = p->others.areas[pool];
    const uint64_t most =
        limit > others + p->before.areas[pool] ? limit - others : p->before.areas[pool];
    return most - p->after.areas[pool];
}

static const char *pool_party(plan *p, party who, const hf_line *got)
{
    const hall *h = p->m->hall;
    const hf_line *first = who.first;
    const bool packs = who.flags & HF_PACK;
    uint32_t pool = h->area_count;
    for (uint32_t other = 0; other < h->area_count; other++)
        if (has_room(p, who, other) &&
            (pool == h->area_count || (packs && room_in(p, other) < room_in(p, pool))))
            pool = other;
    if (got && packs && pool < h->area_count && got->id < h->area_count &&
        has_room(p, who, got->id) && room_in(p, got->id) == room_in(p, pool))
        pool = got->id;
    if (p->d->units)
        p->refusals |= BIT(HF_SOLD_OUT);
    if (got && p->d->details) {
        pool = got->id;
        DEMAND(pool < h->area_count && hall_offers(h, first, pool));
    }
    for (uint32_t i = 0; got && i < who.count; i++)
        DEMAND(got[i].id == pool);
    if (pool == h->area_count)
        refuse(p, HF_SOLD_OUT);
    else
        p->after.areas[pool] += who.units;
    return NULL;
}

/* Parties choose in the order of their lines. */
static const char *place_parties(plan *p, const hf_line *got)
{
    const hf_line *end = p->c->lines + p->c->line_count;
    for (const hf_line *first = p->c->lines; first < end;) {
        party who = {first};
        const char *wrong = NULL;
        do {
            who.units += first[who.count].units;
            who.flags |= first[who.count++].flags;
        } while (first + who.count < end && first[who.count].flags & HF_BESIDE_PREVIOUS);
        if (is_for_seats(first))
            wrong = seat_party(p, who, got);
        else if (first->kind == HF_LINE_POOL_IN_CATEGORY)
            wrong = pool_party(p, who, got);
        if (wrong)
            return wrong;
        got = got ? got + lines_granted(first, who.count) : NULL;
        first += who.count;
    }
    return NULL;
}

/* Where parties that choose in order get in each other's way, the engine may yet seat them. */
static const char *place_granted_parties(plan *p)
{
    plan in_order = *p;
    (void)place_parties(&in_order, NULL);
    p->any_seats = p->d->details || in_order.refusals & BIT(HF_NO_RUN);
    return place_parties(p, p->a->lines);
}

static const char *reads_back_as_asked(const operation *c, const hf_line *got)
{
    for (const hf_line *line = c->lines; line < c->lines + c->line_count; line++)
        for (uint32_t n = lines_granted(line, 1); n; n--, got++) {
            const bool seat = line->kind == HF_LINE_SEAT || is_for_seats(line);
            DEMAND(got->kind == (seat ? HF_LINE_SEAT : HF_LINE_POOL) && !got->flags);
            DEMAND(got->units == (seat ? 1 : line->units) && got->tariff == line->tariff);
            DEMAND(line->kind > HF_LINE_POOL || got->id == line->id);
        }
    return NULL;
}

static void admit_all(plan *p)
{
    const model *m = p->m;
    for (uint32_t a = 0; a < m->hall->area_count; a++)
        if (m->hall->areas[a].pooled)
            admit(p, p->others.areas[a], p->before.areas[a], p->after.areas[a], m->pool_limits[a],
                  HF_SOLD_OUT);
    for (uint32_t q = 0; q < m->options->quota_count; q++)
        admit(p, p->others.quotas[q], p->before.quotas[q], p->after.quotas[q], m->quota_limits[q],
              HF_SOLD_OUT);
    admit(p, p->others.sale, p->before.sale, p->after.sale, m->capacity, HF_SOLD_OUT);
    if (p->c->flags & HF_IGNORE_BUYER_LIMIT)
        return;
    if (m->options->buyer_limit)
        admit(p, p->buyers.sale - p->before.sale, p->before.sale, p->after.sale,
              m->options->buyer_limit, HF_OVER_LIMIT);
    for (uint32_t t = 0; t < m->options->tariff_count; t++)
        if (m->options->tariffs[t].buyer_limit)
            admit(p, p->buyers.tariffs[t] - p->before.tariffs[t], p->before.tariffs[t],
                  p->after.tariffs[t], m->options->tariffs[t].buyer_limit, HF_OVER_LIMIT);
}

static const char *names_a_shortage(const plan *p, uint64_t others, uint64_t before, uint64_t after,
                                    uint32_t limit)
{
    DEMAND(is_short(others, before, after, limit));
    DEMAND(p->a->why.free == (limit > others + before ? limit - others - before : 0));
    return NULL;
}

static const char *names_a_buyers_limit(const plan *p, uint32_t t)
{
    const hf_sale_options *options = p->m->options;
    if (options->buyer_limit &&
        !names_a_shortage(p, p->buyers.sale - p->before.sale, p->before.sale, p->after.sale,
                          options->buyer_limit))
        return NULL;
    DEMAND(options->tariff_count && options->tariffs[t].buyer_limit);
    return names_a_shortage(p, p->buyers.tariffs[t] - p->before.tariffs[t], p->before.tariffs[t],
                            p->after.tariffs[t], options->tariffs[t].buyer_limit);
}

static const char *names_a_true_cause(const plan *p)
{
    const model *m = p->m;
    const hf_refusal *why = &p->a->why;
    const uint32_t id = why->scope_id;
    const hf_status status = p->a->status;
    if ((status > HF_OVER_LIMIT && status != HF_RESTRICTED) || p->d->details)
        return NULL;
    DEMAND(why->line < p->c->line_count);
    const hf_line *line = &p->c->lines[why->line];
    if (status == HF_TAKEN)
        DEMAND(line->kind == HF_LINE_SEAT && p->states[line->id] != HF_SEAT_FREE);
    else if (status == HF_NO_RUN)
        DEMAND(is_for_seats(line));
    else if (status == HF_RESTRICTED && why->scope == HF_SCOPE_CHANNEL)
        DEMAND(line->kind == HF_LINE_SEAT && id == model_channel(m, line->id) &&
               !model_may_take(m, line->tariff, line->id));
    else if (status == HF_RESTRICTED)
        DEMAND(p->may_be_closed && why->scope != HF_SCOPE_NONE);
    else if (status == HF_OVER_LIMIT)
        return names_a_buyers_limit(p, line->tariff);
    else if (why->scope == HF_SCOPE_SALE)
        return names_a_shortage(p, p->others.sale, p->before.sale, p->after.sale, m->capacity);
    else if (why->scope == HF_SCOPE_QUOTA && id < m->options->quota_count)
        return names_a_shortage(p, p->others.quotas[id], p->before.quotas[id], p->after.quotas[id],
                                m->quota_limits[id]);
    else if (why->scope == HF_SCOPE_AREA && id < m->hall->area_count)
        return names_a_shortage(p, p->others.areas[id], p->before.areas[id], p->after.areas[id],
                                m->pool_limits[id]);
    else
        DEMAND(why->scope == HF_SCOPE_CATEGORY && line->kind == HF_LINE_POOL_IN_CATEGORY &&
               id == line->id);
    return NULL;
}

static void survey(plan *p, const model_hold *own)
{
    const model *m = p->m;
    p->buyers = model_usage_of(m, own ? own->buyer : p->c->buyer);
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++)
        if (is_live(hold))
            model_add_usage(m, hold == own ? &p->before : &p->others, hold->lines,
                            hold->line_count);
    model_add_usage(m, &p->after, p->c->lines, p->c->line_count);
    model_seat_states(m, own, p->states);
    for (uint32_t seat = 0; seat < m->hall->seat_count; seat++)
        p->taken[seat] = p->states[seat] != HF_SEAT_FREE;
    memset(p->owned, false, m->hall->seat_count);
    for (uint32_t i = 0; own && i < own->line_count; i++)
        if (own->lines[i].kind == HF_LINE_SEAT)
            p->owned[own->lines[i].id] = true;
}

uint32_t model_obstacles(const model *m, const operation *c, const doubt *d)
{
    plan p;
    memset(&p, 0, offsetof(plan, taken));
    p.m = m, p.c = c, p.d = d;
    survey(&p, NULL);
    (void)place_parties(&p, NULL);
    admit_all(&p);
    return p.refusals;
}

static const char *respects_the_waiting(plan *p, const model_hold *own)
{
    const taking t = {p->c,
                      own,
                      p->a->status == HF_OK ? p->a->lines : NULL,
                      lines_granted(p->c->lines, p->c->line_count),
                      &p->others,
                      &p->before,
                      &p->after};
    if (!p->m->options->max_waiting_lists)
        return NULL;
    if (t.granted)
        return model_passes_a_party(p->m, &t, p->d) ? "a waiting party comes first" : NULL;
    p->may_be_closed = model_may_be_closed(p->m, &t, p->d);
    p->refusals |= p->may_be_closed ? BIT(HF_RESTRICTED) : 0;
    return NULL;
}

const char *model_judge(const model *m, const model_hold *own, const operation *c, const answer *a,
                        const doubt *d)
{
    plan p;
    memset(&p, 0, offsetof(plan, taken));
    p.m = m, p.c = c, p.a = a, p.d = d;
    survey(&p, own);
    take_named_seats(&p);
    const char *wrong = a->status == HF_OK ? reads_back_as_asked(c, a->lines) : NULL;
    if (!wrong)
        wrong = a->status == HF_OK ? place_granted_parties(&p) : place_parties(&p, NULL);
    wrong = wrong ? wrong : respects_the_waiting(&p, own);
    if (wrong)
        return wrong;
    admit_all(&p);
    p.refusals |= d->restricted ? BIT(HF_RESTRICTED) : 0;
    if (!own && model_live_holds(m) >= m->options->max_holds)
        refuse(&p, HF_FULL);
    if (!own && model_live_holds(m) + d->records >= m->options->max_holds)
        p.refusals |= BIT(HF_FULL);
    if (c->room < lines_granted(c->lines, c->line_count))
        refuse(&p, HF_NO_ROOM);
    if (a->status == HF_OK)
        return p.impossible ? "the request does not fit" : NULL;
    if (a->status == HF_BUSY && d->busy_for_refusal && p.refusals)
        return NULL;
    if (!(p.refusals & BIT(a->status)))
        return "nothing justifies this refusal";
    DEMAND(a->status != HF_NO_ROOM || a->hold.line_count == lines_granted(c->lines, c->line_count));
    return names_a_true_cause(&p);
}

const char *model_request(model *m, const operation *c, const answer *a, const doubt *d)
{
    if (is_invalid(m, c))
        return a->status == HF_INVALID ? NULL : "the request is invalid";
    if (a->status == HF_BUSY && d->busy)
        return NULL;
    model_hold *hold = model_find_key(m, c->buyer, c->key);
    if (hold && a->status == HF_NO_ROOM && c->room < lines_granted(c->lines, c->line_count))
        return NULL;
    if (hold && !operation_asks_the_same(c, hold->first_request))
        return a->status == HF_KEY_CONFLICT ? NULL : "the key is in use for another request";
    if (!hold) {
        const char *wrong = model_judge(m, NULL, c, a, d);
        if (wrong || a->status != HF_OK)
            return wrong;
        DEMAND(!a->hold.repeat && !model_find(m, a->hold.id));
        hold = &m->holds[m->hold_count++];
        *hold = (model_hold){
            .state = c->verb == BUY ? HF_HOLD_SOLD : HF_HOLD_HELD,
            .revision = 1,
            .line_count = lines_granted(c->lines, c->line_count),
            .buyer = c->buyer,
            .key = c->key,
            .start_ms = m->now_ms,
            .deadline_ms = model_deadline(m, m->now_ms, c->ttl_ms),
            .first_request = c,
            .lines = a->lines,
        };
    } else {
        DEMAND(a->status == HF_NO_ROOM || a->hold.repeat);
    }
    return model_compare(m, hold, c, a, d);
}

const char *model_change(model *m, model_hold *hold, const operation *c, const answer *a,
                         const doubt *d)
{
    if (is_invalid(m, c))
        return a->status == HF_INVALID ? NULL : "the change is invalid";
    if (a->status == HF_BUSY && d->busy)
        return NULL;
    if (a->status == HF_NO_ROOM && c->room < lines_granted(c->lines, c->line_count))
        return a->hold.line_count == lines_granted(c->lines, c->line_count) ? NULL : "line_count";
    if (!hold)
        return a->status == HF_GONE ? NULL : "it is gone";
    if (hold->state == HF_HOLD_WAITING)
        return a->status == HF_INVALID || (c->verb == EXCHANGE && a->status == HF_NOT_SOLD) ||
                       (is_stale(c, hold) && a->status == HF_CHANGED)
                   ? NULL
                   : "it is an entry";
    if ((c->verb == EXCHANGE) != (hold->state == HF_HOLD_SOLD))
        return a->status == (c->verb == EXCHANGE ? HF_NOT_SOLD : HF_ALREADY_SOLD) ? NULL : "state";
    if (is_stale(c, hold))
        return a->status == HF_CHANGED ? NULL : "the revision is stale";
    const char *wrong = model_judge(m, hold, c, a, d);
    if (wrong || a->status != HF_OK)
        return wrong;
    hold->revision++;
    hold->most_lines = 0;
    hold->lines = a->lines;
    hold->line_count = lines_granted(c->lines, c->line_count);
    if (c->verb == CONFIRM_PART)
        hold->state = HF_HOLD_SOLD;
    DEMAND(!a->hold.repeat);
    return model_compare(m, hold, c, a, d);
}
