/* The model of hf_sale_move. The order of the lines that it leaves is the engine's choice. */
#include "sale/model.h"

#include <string.h>

enum {
    MOST_ENDS = 2 * CALL_MOVES,
    BAG_LINES = (CALL_MOVES + 1) * CALL_LINES,
    MADE_LINES = 1 << 18
};

/* The lines of holds that moves have changed. A copy of a model goes on where the model stopped, so
 * it overwrites only what earlier copies made. */
static hf_line made[MADE_LINES];

/* Seats and units, with one line for each pool and tariff. */
typedef struct bag {
    uint32_t count;
    hf_line lines[BAG_LINES];
} bag;

/* A hold that gives or receives. */
typedef struct end {
    model_hold *before; /* NULL: it is new */
    model_hold after;
    bag kept, gained;
} end;

typedef struct trade {
    end *receivers[CALL_MOVES];
    uint32_t refusals, count;    /* a bit for each status that is justified */
    uint32_t blamed[CALL_MOVES]; /* those that each move is to blame for */
    bool impossible;
    end ends[MOST_ENDS];
} trade;

static hf_line *find_line(bag *b, const hf_line *line)
{
    for (hf_line *it = b->lines; it < b->lines + b->count; it++)
        if (it->kind == line->kind && it->id == line->id &&
            (it->kind == HF_LINE_SEAT || it->tariff == line->tariff))
            return it;
    return NULL;
}

static void put(bag *b, const hf_line *lines, uint32_t count)
{
    for (const hf_line *line = lines; line < lines + count; line++) {
        hf_line *found = find_line(b, line);
        if (found)
            found->units += line->units;
        else
            b->lines[b->count++] = *line;
    }
}

/* Takes the line out, and gives it the tariff that it had. */
static bool take(bag *b, hf_line *line)
{
    hf_line *found = find_line(b, line);
    if (!found || found->units < line->units)
        return false;
    line->tariff = found->tariff;
    found->units -= line->units;
    if (!found->units)
        *found = b->lines[--b->count];
    return true;
}

bool model_same_goods(const hf_line *a, uint32_t a_count, const hf_line *b, uint32_t b_count)
{
    static bag rest;
    rest.count = 0;
    put(&rest, b, b_count);
    for (uint32_t i = 0; i < a_count; i++) {
        hf_line line = a[i];
        if (!line.units || line.flags || !take(&rest, &line) || line.tariff != a[i].tariff)
            return false;
    }
    return !rest.count;
}

static void refuse(trade *t, uint32_t move, hf_status status)
{
    t->refusals |= BIT(status);
    t->blamed[move] |= BIT(status);
    t->impossible = true;
}

static uint32_t most_lines_of(const model_hold *hold)
{
    return hold->most_lines ? hold->most_lines : hold->line_count;
}

static end *add_end(trade *t, model_hold *before, model_hold after)
{
    end *e = &t->ends[t->count++];
    e->before = before;
    e->after = after;
    e->after.revision++;
    e->after.most_lines = most_lines_of(&after);
    e->kept.count = e->gained.count = 0;
    put(&e->kept, after.lines, after.line_count);
    return e;
}

static end *end_for(trade *t, model_hold *hold)
{
    for (end *e = t->ends; e < t->ends + t->count; e++)
        if (e->before == hold)
            return e;
    return add_end(t, hold, *hold);
}

static void pass_lines(trade *t, const operation *c, uint32_t i, end *from, end *to)
{
    const call_move *move = &c->moves[i];
    to->after.most_lines += move->line_count ? move->line_count : most_lines_of(from->before);
    for (uint32_t n = 0; n < move->line_count; n++) {
        hf_line line = c->lines[move->first_line + n];
        if (take(&from->kept, &line))
            put(&to->gained, &line, 1);
        else
            refuse(t, i, HF_INVALID);
    }
    if (move->line_count)
        return;
    if (!from->kept.count)
        refuse(t, i, HF_INVALID);
    put(&to->gained, from->kept.lines, from->kept.count);
    from->kept.count = 0;
}

static void plan_move(model *m, trade *t, const operation *c, uint32_t i)
{
    const call_move *move = &c->moves[i];
    model_hold *from = model_find(m, move->from), *into = model_find(m, move->into);
    if (!from || (move->into && !into))
        refuse(t, i, HF_GONE);
    if (from && move->revision != HF_ANY_REVISION && move->revision != from->revision)
        refuse(t, i, HF_CHANGED);
    if (move->into == move->from || (from && from->state == HF_HOLD_WAITING) ||
        (into && (into->state == HF_HOLD_WAITING || (from && into->state != from->state))))
        refuse(t, i, HF_INVALID);
    if (!from)
        return;
    end *to = into ? end_for(t, into)
                   : add_end(t, NULL,
                             (model_hold){.state = from->state,
                                          .buyer = move->buyer,
                                          .key = move->key,
                                          .start_ms = from->start_ms,
                                          .deadline_ms = from->deadline_ms,
                                          .first_request = c});
    if (from->start_ms < to->after.start_ms)
        to->after.start_ms = from->start_ms;
    if (from->deadline_ms < to->after.deadline_ms)
        to->after.deadline_ms = from->deadline_ms;
    t->receivers[i] = to;
    pass_lines(t, c, i, end_for(t, from), to);
}

static bool passes(uint64_t had, uint64_t lost, uint64_t gained, uint32_t limit)
{
    return limit && gained > lost && had + gained - lost > limit;
}

/* `kept_back` units may count as the buyer's too. */
static bool is_over_limit(const model *m, const trade *t, uint64_t buyer, uint32_t kept_back)
{
    const usage had = model_usage_of(m, buyer);
    usage before = {0}, after = {0};
    for (const end *e = t->ends; e < t->ends + t->count; e++) {
        if (e->after.buyer != buyer)
            continue;
        model_add_usage(m, &after, e->kept.lines, e->kept.count);
        if (e->before)
            model_add_usage(m, &before, e->before->lines, e->before->line_count);
    }
    for (uint32_t n = 0; n < m->options->tariff_count; n++)
        if (passes(had.tariffs[n] + kept_back, before.tariffs[n], after.tariffs[n],
                   m->options->tariffs[n].buyer_limit))
            return true;
    return passes(had.sale + kept_back, before.sale, after.sale, m->options->buyer_limit);
}

static void admit(const model *m, trade *t, const operation *c, const doubt *d)
{
    uint32_t records = model_live_holds(m), emptied = 0;
    for (end *e = t->ends; e < t->ends + t->count; e++) {
        put(&e->kept, e->gained.lines, e->gained.count);
        if (e->kept.count > m->options->max_lines)
            refuse(t, 0, HF_INVALID);
        t->refusals |= e->after.most_lines > m->options->max_lines ? BIT(HF_INVALID) : 0;
        records += !e->before;
        emptied += !e->kept.count;
    }
    if (records - emptied > m->options->max_holds)
        refuse(t, 0, HF_FULL);
    t->refusals |= records + d->records > m->options->max_holds ? BIT(HF_FULL) : 0;
    for (uint32_t i = 0; i < c->move_count && !(c->flags & HF_IGNORE_BUYER_LIMIT); i++) {
        if (t->receivers[i] && is_over_limit(m, t, t->receivers[i]->after.buyer, 0))
            refuse(t, i, HF_OVER_LIMIT);
        if (t->receivers[i] && is_over_limit(m, t, t->receivers[i]->after.buyer, d->units))
            t->refusals |= BIT(HF_OVER_LIMIT);
    }
}

static const char *carry_out(model *m, trade *t, const operation *c, const answer *a,
                             const doubt *d)
{
    for (uint32_t i = 0; i < c->move_count && !d->unanswered; i++) {
        const hf_hold *out = &a->received[i];
        end *to = t->receivers[i];
        DEMAND(!out->repeat && (to->before || !model_find(m, out->id)));
        DEMAND(out->line_count >= to->kept.count && out->line_count <= to->after.most_lines);
        const char *wrong = model_compare_hold(m, &to->after, out, d);
        if (wrong)
            return wrong;
    }
    for (end *e = t->ends; e < t->ends + t->count; e++) {
        DEMAND(m->lines_made + e->kept.count <= MADE_LINES);
        e->after.lines = memcpy(made + m->lines_made, e->kept.lines, e->kept.count * sizeof *made);
        e->after.line_count = e->kept.count;
        m->lines_made += e->kept.count;
        *(e->before ? e->before : &m->holds[m->hold_count++]) = e->after;
    }
    for (end *e = t->ends; e < t->ends + t->count; e++)
        if (!e->kept.count)
            model_forget(m, model_find(m, e->after.id));
    return NULL;
}

static bool has_a_move_from(const operation *c, hf_hold_id id)
{
    for (uint32_t i = 0; i < c->move_count; i++)
        if (c->moves[i].from == id)
            return true;
    return false;
}

/* Some key is in use. A call that is like the first, but not the same, may get either answer. */
static const char *repeat(model *m, const operation *c, const answer *a, const doubt *d)
{
    bool same = true, conflicts = false;
    for (uint32_t i = 0; i < c->move_count; i++) {
        const call_move *move = &c->moves[i];
        model_hold *hold = model_find_key(m, move->buyer, move->key);
        same &= hold && operation_asks_the_same(c, hold->first_request);
        conflicts |= move->key && (!hold || !has_a_move_from(hold->first_request, move->from));
        if (hold && a->status == HF_OK && !d->unanswered) {
            DEMAND(a->received[i].repeat);
            DEMAND(!model_compare_hold(m, hold, &a->received[i], d));
        }
    }
    DEMAND(a->status == HF_OK ? !conflicts : a->status == HF_KEY_CONFLICT && !same);
    return NULL;
}

const char *model_move(model *m, const operation *c, const answer *a, const doubt *d)
{
    static trade t;
    if (a->status == HF_BUSY && d->busy)
        return NULL;
    for (uint32_t i = 0; i < c->move_count; i++)
        if (c->moves[i].from == c->moves[i].into && a->status == HF_INVALID)
            return NULL;
    for (uint32_t i = 0; i < c->move_count; i++)
        if (model_find_key(m, c->moves[i].buyer, c->moves[i].key))
            return repeat(m, c, a, d);
    memset(&t, 0, offsetof(trade, ends));
    for (uint32_t i = 0; i < c->move_count; i++)
        plan_move(m, &t, c, i);
    admit(m, &t, c, d);
    if (a->status == HF_OK)
        return t.impossible ? "the moves cannot be made" : carry_out(m, &t, c, a, d);
    if (a->status == HF_BUSY && d->busy_for_refusal && t.refusals)
        return NULL;
    if (!(t.refusals & BIT(a->status)))
        return "nothing justifies this refusal";
    if (!d->details && a->status != HF_INVALID && a->status != HF_FULL)
        DEMAND(a->why.line < c->move_count && t.blamed[a->why.line] & BIT(a->status));
    return NULL;
}
