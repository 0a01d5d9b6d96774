#include "sale/generate.h"

#include "support/random.h"

#include <string.h>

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
    options->tariff_count = random_below(random, GENERATED_TARIFFS + 1);
    for (uint32_t q = 0; q < options->quota_count; q++)
        sale->quota_limits[q] =
            one_in(random, 6) ? HF_NO_LIMIT : random_below(random, scale * options->quota_count);
    for (uint32_t t = 0; t < options->tariff_count; t++) {
        sale->tariffs[t] = (hf_tariff){.quotas = sale->tariff_quotas[t]};
        for (uint32_t q = options->quota_count; q--;)
            if (one_in(random, 2))
                sale->tariff_quotas[t][sale->tariffs[t].quota_count++] = q;
    }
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

/* Which seats a split takes is the engine's choice, so no party follows one that may split: after
 * a refusal the model could not tell what was left for it. */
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
        if (line->kind == HF_LINE_POOL)
            line->units = pool_units(kind, line->units, random);
        line->tariff = random_below(random, m->options->tariff_count);
    }
}

static void make_request(const model *m, const profile *kind, operation *c,
                         const operation *earlier, uint64_t *random)
{
    if (is_request(earlier->verb) && earlier->key && one_in(random, 2)) {
        *c = *earlier;
        c->ttl_ms++;
        return;
    }
    c->buyer = random_below(random, 4) + (m->options->buyer_limit != 0);
    c->key = c->buyer && !kind->seating_only && one_in(random, 2) ? 1 + random_below(random, 3) : 0;
    c->flags = one_in(random, 10) ? HF_IGNORE_BUYER_LIMIT : 0;
    add_lines(m, kind, c, 1 + random_below(random, one_in(random, 2) ? 2 : kind->most_lines),
              random);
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

static void choose_scope(const model *m, operation *c, uint64_t *random)
{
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
        if (answers[i].status != HF_OK ||
            (calls[i].verb > CONFIRM_PART && calls[i].verb != INSPECT))
            continue;
        c->verb = RESTORE;
        c->saved = answers[i].hold;
        c->saved.ms_left = one_in(random, 8) ? 0 : c->saved.ms_left;
        c->line_count = c->saved.line_count;
        memcpy(c->lines, answers[i].lines, c->line_count * sizeof *c->lines);
    }
    for (uint32_t i = 0; i < step && !c->first_request; i++)
        if (answers[i].hold.id == c->saved.id)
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
    const uint8_t *percent = kind->seating_only ? for_seating : general;
    verb v = HOLD;
    for (uint32_t n = random_below(random, 100); n >= percent[v]; v++)
        n -= percent[v];
    return v;
}

static const model_hold *choose_hold(const model *m, operation *c, const answer *earlier,
                                     uint64_t *random)
{
    const hf_hold_state wanted =
        c->verb == CANCEL || c->verb == EXCHANGE ? HF_HOLD_SOLD : HF_HOLD_HELD;
    const model_hold *hold = NULL;
    for (uint32_t tries = m->hold_count ? random_below(random, 20) : 0; tries; tries--) {
        hold = &m->holds[random_below(random, m->hold_count)];
        if (hold->state == wanted)
            break;
    }
    c->id = hold ? hold->id : earlier->hold.id ? earlier->hold.id : random_next(random) >> 1 | 1;
    c->revision = !hold || one_in(random, 2) ? HF_ANY_REVISION : hold->revision;
    if (one_in(random, 8))
        c->revision = 1 + random_below(random, 3);
    return hold;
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
    } else if (c->verb == COUNT || c->verb == SET_LIMIT) {
        choose_scope(m, c, random);
        c->number = one_in(random, 5)
                        ? HF_NO_LIMIT
                        : random_below(random, 8 * kind->most_lines * roominess(kind));
    } else if (c->verb == BLOCK || c->verb == UNBLOCK) {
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
