/* The model of the calls that take lines: hold, buy, amend, exchange and confirm_part. */
#include "sale/model.h"

#include <string.h>

#define BIT(status) (1U << (status))

/* One request or change, worked out against the other holds. */
typedef struct plan {
    const model *m;
    const operation *c;
    const answer *a;
    const doubt *d;
    usage others, before, after;
    uint64_t buyers_other_units;
    uint32_t refusals; /* a bit for each status that is justified */
    bool impossible;   /* a grant would break a promise */
    bool any_seats;    /* any valid placement will do, not only the best */
    bool taken[HALL_SEATS];
    uint8_t states[HALL_SEATS];
} plan;

static void refuse(plan *p, hf_status status)
{
    p->refusals |= BIT(status);
    p->impossible = true;
}

static bool is_for_seats(const hf_line *line)
{
    return line->kind == HF_LINE_BEST || line->kind == HF_LINE_BEST_IN_CATEGORY;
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
        if (p->d->named_seats)
            p->refusals |= BIT(HF_TAKEN);
        p->taken[line->id] = true;
    }
}

/* `got` is the party's part of the lines granted, or NULL after a refusal. */
static const char *seat_party(plan *p, const hf_line *first, uint32_t units, bool may_split,
                              const hf_line *got)
{
    const hall *h = p->m->hall;
    uint32_t best = 0;
    const bool together = hall_best_run(h, p->taken, first, units, &best);
    const seating split =
        together || !may_split ? (seating){0} : hall_best_split(h, p->taken, first, units);
    if (!got && !together && !split.runs)
        refuse(p, HF_NO_RUN);
    if (p->d->runs)
        p->refusals |= BIT(HF_NO_RUN);
    if (!got) {
        memset(p->taken + best, true, together ? units : 0);
        return NULL;
    }
    for (uint32_t i = 0; i < units; i++) {
        const uint32_t seat = got[i].id;
        DEMAND(seat < h->seat_count && !p->taken[seat]);
        DEMAND(hall_offers(h, first, h->seats[seat].area));
        DEMAND(p->any_seats || !together || seat == best + i);
        p->taken[seat] = true;
    }
    const seating found = hall_seating_of(h, got, units);
    DEMAND(may_split || found.runs == 1);
    if (!together && !p->any_seats)
        DEMAND(found.runs == split.runs && found.someone_alone == split.someone_alone);
    return NULL;
}

static const char *pool_party(plan *p, const hf_line *first, uint32_t count, uint32_t units,
                              const hf_line *got)
{
    const hall *h = p->m->hall;
    uint32_t pool = 0;
    while (pool < h->area_count &&
           (!hall_offers(h, first, pool) ||
            is_short(p->others.areas[pool], p->before.areas[pool], p->after.areas[pool] + units,
                     p->m->pool_limits[pool])))
        pool++;
    if (p->d->units)
        p->refusals |= BIT(HF_SOLD_OUT);
    if (got && p->d->details) {
        pool = got->id;
        DEMAND(pool < h->area_count && hall_offers(h, first, pool));
    }
    for (uint32_t i = 0; got && i < count; i++)
        DEMAND(got[i].id == pool);
    if (pool == h->area_count)
        refuse(p, HF_SOLD_OUT);
    else
        p->after.areas[pool] += units;
    return NULL;
}

/* Parties choose in the order of their lines. */
static const char *place_parties(plan *p, const hf_line *got)
{
    const hf_line *end = p->c->lines + p->c->line_count;
    for (const hf_line *first = p->c->lines; first < end;) {
        uint32_t count = 0, units = 0, flags = 0;
        const char *wrong = NULL;
        do {
            units += first[count].units;
            flags |= first[count++].flags;
        } while (first + count < end && first[count].flags & HF_BESIDE_PREVIOUS);
        if (is_for_seats(first))
            wrong = seat_party(p, first, units, flags & HF_MAY_SPLIT, got);
        else if (first->kind == HF_LINE_POOL_IN_CATEGORY)
            wrong = pool_party(p, first, count, units, got);
        if (wrong)
            return wrong;
        got = got ? got + lines_granted(first, count) : NULL;
        first += count;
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
    if (m->options->buyer_limit && !(p->c->flags & HF_IGNORE_BUYER_LIMIT))
        admit(p, p->buyers_other_units, p->before.sale, p->after.sale, m->options->buyer_limit,
              HF_OVER_LIMIT);
}

static const char *names_a_shortage(const plan *p, uint64_t others, uint64_t before, uint64_t after,
                                    uint32_t limit)
{
    DEMAND(is_short(others, before, after, limit));
    DEMAND(p->a->why.free == (limit > others + before ? limit - others - before : 0));
    return NULL;
}

static const char *names_a_true_cause(const plan *p)
{
    const model *m = p->m;
    const hf_refusal *why = &p->a->why;
    const uint32_t id = why->scope_id;
    const hf_status status = p->a->status;
    if (status > HF_OVER_LIMIT || p->d->details)
        return NULL;
    DEMAND(why->line < p->c->line_count);
    const hf_line *line = &p->c->lines[why->line];
    if (status == HF_TAKEN)
        DEMAND(line->kind == HF_LINE_SEAT && p->states[line->id] != HF_SEAT_FREE);
    else if (status == HF_NO_RUN)
        DEMAND(is_for_seats(line));
    else if (status == HF_OVER_LIMIT)
        return names_a_shortage(p, p->buyers_other_units, p->before.sale, p->after.sale,
                                m->options->buyer_limit);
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
    const uint64_t buyer = own ? own->first_request->buyer : p->c->buyer;
    for (const model_hold *hold = m->holds; hold < m->holds + m->hold_count; hold++) {
        const uint64_t so_far = p->others.sale;
        if (is_live(hold))
            model_add_usage(m, hold == own ? &p->before : &p->others, hold->lines,
                            hold->line_count);
        if (hold->first_request->buyer == buyer)
            p->buyers_other_units += p->others.sale - so_far;
    }
    model_add_usage(m, &p->after, p->c->lines, p->c->line_count);
    model_seat_states(m, own, p->states);
    for (uint32_t seat = 0; seat < m->hall->seat_count; seat++)
        p->taken[seat] = p->states[seat] != HF_SEAT_FREE;
}

/* Whether these lines may be granted or refused as they were. `own` is the hold being changed. */
static const char *judge(const model *m, const model_hold *own, const operation *c, const answer *a,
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
    if (wrong)
        return wrong;
    admit_all(&p);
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
        const char *wrong = judge(m, NULL, c, a, d);
        if (wrong || a->status != HF_OK)
            return wrong;
        DEMAND(!a->hold.repeat && !model_find(m, a->hold.id));
        hold = &m->holds[m->hold_count++];
        *hold = (model_hold){
            .state = c->verb == BUY ? HF_HOLD_SOLD : HF_HOLD_HELD,
            .revision = 1,
            .line_count = lines_granted(c->lines, c->line_count),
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
    if ((c->verb == EXCHANGE) != (hold->state == HF_HOLD_SOLD))
        return a->status == (c->verb == EXCHANGE ? HF_NOT_SOLD : HF_ALREADY_SOLD) ? NULL : "state";
    if (is_stale(c, hold))
        return a->status == HF_CHANGED ? NULL : "the revision is stale";
    const char *wrong = judge(m, hold, c, a, d);
    if (wrong || a->status != HF_OK)
        return wrong;
    hold->revision++;
    hold->lines = a->lines;
    hold->line_count = lines_granted(c->lines, c->line_count);
    if (c->verb == CONFIRM_PART)
        hold->state = HF_HOLD_SOLD;
    DEMAND(!a->hold.repeat);
    return model_compare(m, hold, c, a, d);
}
