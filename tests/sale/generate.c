#include "sale/generate.h"

#include "support/random.h"

#include <string.h>

enum {
    USUAL_TARIFFS = 6
};

static bool one_in(uint64_t *random, uint32_t odds)
{
    return !random_below(random, odds);
}

/* What a profile's limits are multiplied by. */
static uint32_t roominess(const profile *kind)
{
    return kind->roomy ? 30 : 1;
}

static uint32_t pool_units(const profile *kind, uint32_t units, uint64_t *random)
{
    return kind->roomy && one_in(random, 4) ? 1 + random_below(random, units * roominess(kind))
                                            : units;
}

static uint32_t any_channel(uint64_t *random)
{
    return generated_channel(random_below(random, GENERATED_CHANNELS));
}

static void add_rules(generated_sale *sale, const profile *kind, uint32_t scale, uint64_t *random)
{
    hf_sale_options *options = &sale->options;
    const bool limited = one_in(random, 2);
    for (hf_tariff *it = sale->tariffs; it < sale->tariffs + options->tariff_count; it++) {
        it->buyer_limit = limited && one_in(random, 2) ? 1 + random_below(random, scale / 2) : 0;
        for (uint32_t n = random_below(random, 4); n; n--)
            it->channels |= BIT(any_channel(random)) | !one_in(random, 3);
    }
    options->index_buyers = one_in(random, 2);
    options->max_waiting_lists = kind->waiting ? 1 + random_below(random, 8) : 0;
    options->strict_waiting = kind->waiting && one_in(random, 3);
}

/* Each tariff takes another set of channels. At times they are more than the sale has indexes for.
 */
static void add_audiences(generated_sale *sale, uint64_t *random)
{
    sale->options.tariff_count =
        one_in(random, 2) ? MODEL_TARIFFS : 1 + random_below(random, USUAL_TARIFFS);
    for (uint32_t t = 0; t < sale->options.tariff_count; t++) {
        sale->tariffs[t] = (hf_tariff){0};
        for (uint32_t n = 0; n < GENERATED_CHANNELS; n++)
            sale->tariffs[t].channels |= ((t + 1) >> n & 1) << generated_channel(n);
    }
}

void generate_sale(generated_sale *sale, const profile *kind, uint64_t *random)
{
    const uint32_t scale = 4 * kind->most_lines * roominess(kind);
    hall_open_random(&sale->hall, random, kind->most_rows, kind->longest_row, 12 * roominess(kind));
    hf_sale_options *options = &sale->options;
    *options = (hf_sale_options){.venue = sale->hall.venue,
                                 .max_holds = kind->most_holds,
                                 .max_lines = CALL_LINES,
                                 .quota_limits = sale->quota_limits,
                                 .tariffs = sale->tariffs};
    if (kind->seating_only && kind->rules)
        add_audiences(sale, random);
    if (kind->seating_only)
        return;
    options->max_holds = 1 + random_below(random, kind->most_holds);
    options->max_lines =
        one_in(random, 3) ? 1 + random_below(random, 2 * kind->most_lines) : CALL_LINES;
    options->capacity = one_in(random, 3) ? 1 + random_below(random, 2 * scale) : 0;
    options->buyer_limit = one_in(random, 2) ? 1 + random_below(random, scale) : 0;
    options->max_lifetime_ms = one_in(random, 3) ? 1 + random_below(random, 150) : 0;
    options->max_expired = one_in(random, 2) ? random_below(random, 4) : kind->steps;
    options->quota_count = random_below(random, one_in(random, 5) ? MODEL_QUOTAS + 1 : 4);
    options->tariff_count = random_below(random, USUAL_TARIFFS + 1);
    for (uint32_t q = 0; q < options->quota_count; q++)
        sale->quota_limits[q] =
            one_in(random, 6) ? HF_NO_LIMIT : random_below(random, scale * options->quota_count);
    for (uint32_t t = 0; t < options->tariff_count; t++) {
        sale->tariffs[t] = (hf_tariff){.quotas = sale->tariff_quotas[t]};
        for (uint32_t q = options->quota_count; q--;)
            if (one_in(random, 2))
                sale->tariff_quotas[t][sale->tariffs[t].quota_count++] = q;
    }
    if (kind->rules)
        add_rules(sale, kind, scale, random);
}

static uint32_t any_area(const hall *h, bool pooled, uint64_t *random)
{
    for (;;) {
        const uint32_t area = random_below(random, h->area_count);
        if (h->areas[area].pooled == pooled)
            return area;
    }
}

static hf_line any_chosen_line(const model *m, const profile *kind, uint64_t *random)
{
    const bool pooled = !kind->seating_only && one_in(random, 3);
    const uint32_t area = any_area(m->hall, pooled, random);
    const uint32_t category = m->hall->areas[area].category;
    const uint32_t units = 1 + random_below(random, one_in(random, 4) ? kind->largest_party : 4);
    if (pooled)
        return (hf_line){HF_LINE_POOL_IN_CATEGORY, category,
                         pool_units(kind, 1 + units % 4, random), 0, 0};
    if (one_in(random, 3))
        return (hf_line){HF_LINE_BEST_IN_CATEGORY, category, units, 0, 0};
    return (hf_line){HF_LINE_BEST, one_in(random, 2) ? HF_ANY_AREA : area, units, 0, 0};
}

/* Mostly a seat that is free and not yet asked for, or long requests would never succeed. */
static hf_line any_named_line(const model *m, uint8_t *states, uint32_t care, uint64_t *random)
{
    if (one_in(random, 3 + care / 2))
        return (hf_line){HF_LINE_POOL, any_area(m->hall, true, random), 1 + random_below(random, 3),
                         0, 0};
    uint32_t seat = random_below(random, m->hall->seat_count);
    for (uint32_t tries = 0; tries < care && states[seat] != HF_SEAT_FREE; tries++)
        seat = random_below(random, m->hall->seat_count);
    states[seat] = HF_SEAT_HELD;
    return (hf_line){HF_LINE_SEAT, seat, 1, 0, 0};
}

/* Which seats a split or HF_PACK takes is the engine's choice, so no party follows such a one:
 * after a refusal the model could not tell what was left for it. */
static void add_lines(const model *m, const profile *kind, operation *c, uint32_t count,
                      uint64_t *random)
{
    uint8_t states[HALL_SEATS];
    bool has_split = false;
    model_seat_states(m, NULL, states);
    for (uint32_t i = 0; i < count && c->line_count < CALL_LINES; i++) {
        hf_line *line = &c->lines[c->line_count++];
        if (i && line[-1].kind > HF_LINE_POOL && one_in(random, 2))
            *line = (hf_line){line[-1].kind, line[-1].id, 1 + random_below(random, 2), 0,
                              HF_BESIDE_PREVIOUS};
        else if (!has_split &&
                 (kind->seating_only ? !one_in(random, 3) : one_in(random, 3 + count)))
            *line = any_chosen_line(m, kind, random);
        else
            *line = any_named_line(m, states, 2 * count, random);
        if ((line->kind == HF_LINE_BEST || line->kind == HF_LINE_BEST_IN_CATEGORY) &&
            one_in(random, 3)) {
            line->flags |= HF_MAY_SPLIT;
            has_split = true;
        }
        if (kind->rules && line->kind > HF_LINE_POOL && one_in(random, 3)) {
            line->flags |= HF_PACK;
            has_split = true;
        }
        if (line->kind == HF_LINE_POOL)
            line->units = pool_units(kind, line->units, random);
        line->tariff = random_below(random, m->options->tariff_count);
    }
}

/* 0 only where the sale allows it. */
static uint64_t any_buyer(const model *m, uint64_t *random)
{
    bool limited = m->options->buyer_limit;
    for (uint32_t t = 0; t < m->options->tariff_count; t++)
        limited |= m->options->tariffs[t].buyer_limit != 0;
    return random_below(random, 4) + limited;
}

static void make_request(const model *m, const profile *kind, operation *c,
                         const operation *earlier, uint64_t *random)
{
    if (is_request(earlier->verb) && earlier->key && one_in(random, 2)) {
        *c = *earlier;
        c->ttl_ms++;
        return;
    }
    c->buyer = any_buyer(m, random);
    c->key = c->buyer && !kind->seating_only && one_in(random, 2) ? 1 + random_below(random, 3) : 0;
    c->flags = one_in(random, 10) ? HF_IGNORE_BUYER_LIMIT : 0;
    add_lines(m, kind, c, 1 + random_below(random, one_in(random, 2) ? 2 : kind->most_lines),
              random);
}

static void make_join(const model *m, const profile *kind, operation *c, const operation *earlier,
                      uint64_t *random)
{
    if (earlier->verb == JOIN && one_in(random, 3)) {
        *c = *earlier;
        return;
    }
    c->buyer = 1 + random_below(random, 4);
    c->key = one_in(random, 3) ? 1 + random_below(random, 3) : 0;
    c->flags = one_in(random, 10) ? HF_IGNORE_BUYER_LIMIT : 0;
    c->ttl_ms *= 1 + random_below(random, 4);
    c->line_count = 1;
    if (earlier->verb == JOIN) {
        c->lines[0] = earlier->lines[0];
        return;
    }
    c->lines[0] = one_in(random, 3)
                      ? (hf_line){HF_LINE_POOL, any_area(m->hall, true, random),
                                  pool_units(kind, 1 + random_below(random, 6), random)}
                      : any_chosen_line(m, kind, random);
    c->lines->tariff = random_below(random, m->options->tariff_count);
    c->lines->flags = (is_for_seats(c->lines) && one_in(random, 4) ? HF_MAY_SPLIT : 0) |
                      (c->lines->kind != HF_LINE_POOL && one_in(random, 6) ? HF_PACK : 0);
}

static void make_change(const model *m, const profile *kind, operation *c, const model_hold *hold,
                        uint64_t *random)
{
    const uint32_t drop_odds = 1 + random_below(random, 8);
    for (uint32_t i = 0; hold && i < hold->line_count; i++) {
        if (one_in(random, drop_odds))
            continue;
        c->lines[c->line_count] = hold->lines[i];
        if (one_in(random, 6))
            c->lines[c->line_count].tariff = random_below(random, m->options->tariff_count);
        c->line_count++;
    }
    c->flags = one_in(random, 10) ? HF_IGNORE_BUYER_LIMIT : 0;
    add_lines(m, kind, c, random_below(random, one_in(random, 2) ? 2 : kind->most_lines), random);
}

static void choose_scope(const model *m, const profile *kind, operation *c, uint64_t *random)
{
    if (kind->rules && one_in(random, 6)) {
        c->scope = HF_SCOPE_CHANNEL;
        c->target = any_channel(random);
        return;
    }
    const uint32_t ids[] = {0, 1, m->hall->area_count, m->options->quota_count,
                            m->hall->category_count};
    do
        c->scope = (hf_scope)(1 + random_below(random, 4));
    while (!ids[c->scope]);
    c->target = random_below(random, ids[c->scope]);
}

/* The latest of some earlier answers that carried a whole hold, as a host might have stored it. */
static void make_restore(operation *calls, const answer *answers, uint32_t step, uint64_t *random)
{
    operation *c = &calls[step];
    c->verb = SWEEP;
    for (uint32_t i = step - random_below(random, step < 30 ? step : 30); i-- && !c->saved.id;) {
        if (answers[i].status != HF_OK || answers[i].hold.state == HF_HOLD_WAITING ||
            (calls[i].verb > CONFIRM_PART && calls[i].verb != INSPECT))
            continue;
        c->verb = RESTORE;
        c->saved = answers[i].hold;
        c->saved.ms_left = one_in(random, 8) ? 0 : c->saved.ms_left;
        c->line_count = c->saved.line_count;
        memcpy(c->lines, answers[i].lines, c->line_count * sizeof *c->lines);
    }
    for (uint32_t i = 0; i < step && !c->first_request; i++)
        for (uint32_t n = 0; n < CALL_MOVES; n++)
            if (answers[i].hold.id == c->saved.id || answers[i].received[n].id == c->saved.id)
                c->first_request = &calls[i];
}

static verb any_verb(const profile *kind, uint64_t *random)
{
    static const uint8_t general[VERBS] = {
        [HOLD] = 23,        [CLEAR_POOL] = 1, [BUY] = 5,       [AMEND] = 10,  [EXCHANGE] = 5,
        [CONFIRM_PART] = 2, [RENEW] = 5,      [CONFIRM] = 4,   [RELEASE] = 5, [CANCEL] = 9,
        [INSPECT] = 3,      [COUNT] = 4,      [SET_LIMIT] = 3, [BLOCK] = 2,   [UNBLOCK] = 2,
        [SWEEP] = 1,        [STATS] = 1,      [RESTORE] = 2,   [WAIT] = 9,    [TAKE_EXPIRED] = 4};
    static const uint8_t for_seating[VERBS] = {
        [HOLD] = 40,  [BUY] = 20,  [AMEND] = 8,   [EXCHANGE] = 6, [RELEASE] = 4, [RENEW] = 2,
        [CANCEL] = 6, [BLOCK] = 8, [UNBLOCK] = 2, [WAIT] = 3,     [RESTORE] = 1};
    static const uint8_t for_rules[VERBS] = {
        [MOVE] = 45,    [CONSUME] = 6, [ADD_UNITS] = 10, [HOLDER] = 5,
        [HOLDS_OF] = 8, [ASSIGN] = 22, [MERGE] = 4};
    static const uint8_t for_channels[VERBS] = {[ASSIGN] = 92, [MERGE] = 3, [MOVE] = 5};
    static const uint8_t for_waiting[VERBS] = {[JOIN] = 42, [OFFER] = 43, [PLACE] = 15};
    const uint8_t *percent = kind->seating_only ? for_seating : general;
    verb v = HOLD;
    if (kind->rules && one_in(random, kind->waiting ? 6 : 3))
        percent = kind->seating_only ? for_channels : for_rules;
    else if (kind->waiting && one_in(random, 3))
        percent = for_waiting;
    for (uint32_t n = random_below(random, 100); n >= percent[v]; v++)
        n -= percent[v];
    return v;
}

/* Mostly one in that state. NULL at times. */
static const model_hold *any_hold(const model *m, hf_hold_state wanted, uint64_t *random)
{
    const model_hold *hold = NULL;
    for (uint32_t tries = m->hold_count ? random_below(random, 20) : 0; tries; tries--) {
        hold = &m->holds[random_below(random, m->hold_count)];
        if (hold->state == wanted)
            break;
    }
    return hold;
}

static const model_hold *choose_hold(const model *m, operation *c, const answer *earlier,
                                     uint64_t *random)
{
    const bool sold = c->verb == CANCEL || c->verb == EXCHANGE || c->verb == CONSUME;
    const bool waiting = c->verb == PLACE || (m->options->max_waiting_lists && one_in(random, 6));
    const model_hold *hold = any_hold(m,
                                      waiting ? HF_HOLD_WAITING
                                      : sold  ? HF_HOLD_SOLD
                                              : HF_HOLD_HELD,
                                      random);
    c->id = hold ? hold->id : earlier->hold.id ? earlier->hold.id : random_next(random) >> 1 | 1;
    c->revision = !hold || one_in(random, 2) ? HF_ANY_REVISION : hold->revision;
    if (one_in(random, 8))
        c->revision = 1 + random_below(random, 3);
    return hold;
}

/* Some of the hold's lines, at times with a wrong tariff or a unit too many. */
static void add_lines_of(const model *m, operation *c, const model_hold *from, uint64_t *random)
{
    for (uint32_t i = 0; i < from->line_count && c->line_count < CALL_LINES; i++) {
        if (one_in(random, 2))
            continue;
        hf_line *line = &c->lines[c->line_count++];
        *line = from->lines[i];
        if (line->kind == HF_LINE_POOL && one_in(random, 2))
            line->units = 1 + random_below(random, line->units + one_in(random, 4));
        if (one_in(random, 12))
            line->tariff = random_below(random, m->options->tariff_count);
    }
}

/* A later move often starts where the one before it ended, which makes trades and chains. */
static void make_moves(const model *m, operation *c, const operation *earlier, uint64_t *random)
{
    if (earlier->verb == MOVE && earlier->moves->key && one_in(random, 2)) {
        *c = *earlier;
        return;
    }
    const hf_hold_state state = one_in(random, 2) ? HF_HOLD_SOLD : HF_HOLD_HELD;
    const bool keyed = one_in(random, 3);
    const model_hold *from = NULL, *into = NULL;
    c->flags = one_in(random, 10) ? HF_IGNORE_BUYER_LIMIT : 0;
    c->move_count = one_in(random, 2) ? 1 : 1 + random_below(random, CALL_MOVES);
    for (uint32_t i = 0; i < c->move_count; i++) {
        const model_hold *last = from;
        call_move *move = &c->moves[i];
        from = into && !one_in(random, 3) ? into : any_hold(m, state, random);
        into = keyed || one_in(random, 3)  ? NULL
               : last && one_in(random, 2) ? last
                                           : any_hold(m, state, random);
        into = into == from && !one_in(random, 8) ? NULL : into;
        move->from = from ? from->id : random_next(random) >> 1 | 1;
        move->revision =
            !from || one_in(random, 2) ? HF_ANY_REVISION : from->revision + one_in(random, 12);
        move->into = into ? into->id : 0;
        move->buyer = into ? 0 : any_buyer(m, random);
        move->key = keyed && move->buyer ? 1 + i + CALL_MOVES * random_below(random, 2) : 0;
        move->first_line = c->line_count;
        if (from && !one_in(random, 4))
            add_lines_of(m, c, from, random);
        move->line_count = c->line_count - move->first_line;
    }
}

/* Often the seat after the last one's, in the same channel, so that channels get runs of seats. */
static void make_assign(const model *m, operation *calls, uint32_t step, uint64_t *random)
{
    const operation *last = &calls[step - 1];
    while (last > calls && last->verb != ASSIGN)
        last--;
    const bool next = last->verb == ASSIGN && !one_in(random, 4);
    calls[step].target =
        next ? (last->target + 1) % m->hall->seat_count : random_below(random, m->hall->seat_count);
    calls[step].number = next ? last->number : any_channel(random);
}

void generate_call(const model *m, const profile *kind, operation *calls, const answer *answers,
                   uint32_t step, uint64_t *random)
{
    operation *c = &calls[step];
    const uint32_t earlier = step ? step - 1 - random_below(random, step < 12 ? step : 12) : 0;
    memset(c, 0, offsetof(operation, lines));
    c->verb = step ? any_verb(kind, random) : WAIT;
    c->room = one_in(random, 25) ? random_below(random, 4) : CALL_LINES;
    c->ttl_ms = 10 * (1 + random_below(random, one_in(random, 8) ? 500 : 12));
    if (is_request(c->verb)) {
        make_request(m, kind, c, &calls[earlier], random);
    } else if (names_a_hold(c->verb)) {
        const model_hold *hold = choose_hold(m, c, &answers[earlier], random);
        if (is_change(c->verb))
            make_change(m, kind, c, hold, random);
        if (c->verb == HOLDS_OF)
            c->buyer = hold && hold->buyer ? hold->buyer : 1;
    } else if (c->verb == MOVE) {
        make_moves(m, c, &calls[earlier], random);
    } else if (c->verb == JOIN) {
        make_join(m, kind, c, &calls[earlier], random);
    } else if (c->verb == ASSIGN) {
        make_assign(m, calls, step, random);
    } else if (c->verb == MERGE) {
        c->target = any_channel(random);
        c->number = any_channel(random);
        c->ttl_ms = one_in(random, 6) ? 0 : c->ttl_ms;
    } else if (c->verb == ADD_UNITS) {
        choose_scope(m, kind, c, random);
        c->number =
            one_in(random, 20) ? INT32_MAX : (random_below(random, 12) - 4) * roominess(kind);
    } else if (c->verb == COUNT || c->verb == SET_LIMIT) {
        choose_scope(m, kind, c, random);
        c->number = one_in(random, 5)
                        ? HF_NO_LIMIT
                        : random_below(random, 8 * kind->most_lines * roominess(kind));
    } else if (c->verb == BLOCK || c->verb == UNBLOCK || c->verb == HOLDER) {
        c->target = calls[earlier].target < m->hall->seat_count && one_in(random, 2)
                        ? calls[earlier].target
                        : random_below(random, m->hall->seat_count);
    } else if (c->verb == CLEAR_POOL) {
        c->target = any_area(m->hall, !one_in(random, 8), random);
    } else if (c->verb == RESTORE) {
        make_restore(calls, answers, step, random);
    } else if (c->verb == WAIT) {
        /* Round times land exactly on deadlines; the rest land just short of them. */
        c->number = 10 * random_below(random, one_in(random, 20) ? 200 : 6) + 9 * one_in(random, 4);
        c->number += one_in(random, 2) ? (uint32_t)(10 - (m->now_ms + c->number) % 10) : 0;
    } else {
        c->number = random_below(random, 4);
    }
}
