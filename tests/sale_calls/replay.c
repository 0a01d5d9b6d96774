/* A sale with a seed answers the same in every run and on every machine.
 *
 * No expression here draws two random numbers, since compilers differ in which they draw first. */
#include "sale_calls/fixture.h"
#include "support/random.h"

#include <criterion/criterion.h>

enum {
    STAGES = 6,
    CALLS_A_STAGE = 1000,
    MOST_LINES = 12,
    KNOWN_HOLDS = 8,
};

/* A digest of all the answers, after each stage. */
static const uint64_t recorded[STAGES] = {0x170c753d91aa1c05, 0x4ed289069ad44780,
                                          0xc48c821f9772f3b5, 0x131b2cae618da2db,
                                          0x9782dd426f59a69e, 0xac6ff03c171ec297};

typedef struct player {
    hf_sale *sale;
    uint64_t random;
    hf_hold known[KNOWN_HOLDS]; /* some of them gone */
    uint64_t digest;
    uint64_t answers_seen; /* a bit for each hf_status */
} player;

typedef struct transcript {
    uint64_t digests[STAGES];
    uint64_t answers_seen;
    hf_sale_stats stats;
} transcript;

static uint32_t draw(player *p, uint32_t bound)
{
    return random_below(&p->random, bound);
}

static void note_all(player *p, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        p->digest = random_mix(p->digest + values[i] + 1);
}

#define NOTE(p, ...)                                                                               \
    note_all(p, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static bool note_answer(player *p, hf_status answer)
{
    NOTE(p, answer);
    p->answers_seen |= UINT64_C(1) << answer;
    return answer == HF_OK;
}

static void note_hold(player *p, const hf_hold *h, const hf_line *lines)
{
    NOTE(p, h->id, h->state, h->revision, h->buyer, h->key, h->request_digest, h->venue_fingerprint,
         h->age_ms, h->ms_left, h->line_count, h->repeat);
    for (uint32_t i = 0; i < h->line_count; i++)
        NOTE(p, lines[i].kind, lines[i].id, lines[i].units, lines[i].tariff);
}

static hf_line draw_line(player *p)
{
    const uint32_t units = 1 + draw(p, 4), seat = draw(p, SEATS), tariff = draw(p, 2);
    const hf_line lines[] = {
        {HF_LINE_SEAT, seat, 1, tariff},
        {HF_LINE_POOL, PIT + seat % 2, units, tariff},
        {HF_LINE_BEST, HF_ANY_AREA, units, tariff, seat % 2 ? HF_MAY_SPLIT : 0},
        {HF_LINE_BEST_IN_CATEGORY, 0, 2 * units, tariff},
        {HF_LINE_POOL_IN_CATEGORY, 1, units, tariff},
    };
    return lines[draw(p, sizeof lines / sizeof *lines)];
}

/* Hold, buy, amend, exchange or confirm_part. A key often comes with the lines that it had before.
 */
static void ask_for_lines(player *p, hf_hold *known, uint32_t verb)
{
    const uint32_t buyer = 1 + draw(p, 8), key = draw(p, 4);
    player by_key = {.random = 4 * buyer + key};
    player *chooser = key && draw(p, 4) ? &by_key : p;
    hf_line lines[2], granted[MOST_LINES];
    const uint32_t count = 1 + draw(chooser, 2);
    for (uint32_t i = 0; i < count; i++)
        lines[i] = draw_line(chooser);
    const hf_request request = {buyer, key, 1 + draw(p, 400), lines, count, 0, granted, MOST_LINES};
    const hf_change change = {known->id, known->revision | !known->id, lines, count, 0, granted,
                              MOST_LINES};
    hf_hold hold;
    hf_refusal why = {0};
    const hf_status answer = verb == 0   ? hf_sale_buy(p->sale, &request, &hold, &why)
                             : verb == 1 ? hf_sale_amend(p->sale, &change, &hold, &why)
                             : verb == 2 ? hf_sale_exchange(p->sale, &change, &hold, &why)
                             : verb == 3 ? hf_sale_confirm_part(p->sale, &change, &hold, &why)
                                         : hf_sale_hold(p->sale, &request, &hold, &why);
    NOTE(p, why.line, why.scope, why.scope_id, why.free);
    if (note_answer(p, answer)) {
        note_hold(p, &hold, granted);
        *known = hold;
    }
}

static void decide(player *p, const hf_hold *known)
{
    const uint32_t verb = draw(p, 4), revision = draw(p, 4) ? HF_ANY_REVISION : 1;
    uint32_t ms_left = 0;
    note_answer(p, verb == 0   ? hf_sale_renew(p->sale, known->id, 300, &ms_left)
                   : verb == 1 ? hf_sale_confirm(p->sale, known->id, revision, NULL)
                   : verb == 2 ? hf_sale_release(p->sale, known->id, revision)
                               : hf_sale_cancel(p->sale, known->id, revision));
    NOTE(p, ms_left);
}

/* Reads every hold. Cancels some, so that the sale does not fill up, and restores others. */
static void walk(player *p)
{
    hf_hold_id id;
    for (uint64_t cursor = 0; note_answer(p, hf_sale_next_hold(p->sale, &cursor, &id));) {
        hf_hold hold;
        hf_line lines[MOST_LINES];
        cr_assert_eq(hf_sale_inspect(p->sale, id, &hold, lines, MOST_LINES), HF_OK);
        note_hold(p, &hold, lines);
        note_answer(p, draw(p, 4) ? hf_sale_cancel(p->sale, id, HF_ANY_REVISION)
                                  : hf_sale_restore(p->sale, &hold, lines, NULL));
    }
}

static void look(player *p)
{
    const hf_sale_stats s = stats_of(p->sale);
    NOTE(p, s.grants, s.repeats, s.retries, s.refused_taken, s.refused_sold_out, s.refused_no_run,
         s.refused_over_limit, s.refused_key_conflict, s.refused_busy, s.refused_full, s.expiries,
         s.dropped_notices, s.records_in_use, s.next_deadline_ms);
    hf_count count;
    const uint32_t area = draw(p, 3);
    note_answer(p, draw(p, 4) ? hf_sale_estimate(p->sale, HF_SCOPE_AREA, area, &count)
                              : hf_sale_count(p->sale, HF_SCOPE_AREA, area, &count));
    NOTE(p, count.limit, count.free, count.held, count.sold);
    for (uint32_t seat = 0; seat < SEATS; seat++)
        NOTE(p, state_of(p->sale, seat));
    hf_hold notice;
    hf_line lines[MOST_LINES];
    if (note_answer(p, hf_sale_take_expired(p->sale, &notice, lines, MOST_LINES)))
        note_hold(p, &notice, lines);
}

static void operate(player *p)
{
    const uint32_t verb = draw(p, 8), number = draw(p, SEATS);
    uint32_t ended = 0;
    if (verb > 4)
        walk(p);
    else if (verb == 4)
        ended = (uint32_t)hf_sale_sweep(p->sale, 2);
    else
        note_answer(p, verb == 0   ? hf_sale_block(p->sale, number % 4)
                       : verb == 1 ? hf_sale_unblock(p->sale, number % 4)
                       : verb == 2 ? hf_sale_set_limit(p->sale, HF_SCOPE_AREA, PIT, number / 2)
                                   : hf_sale_clear_pool(p->sale, PIT, &ended));
    NOTE(p, ended);
}

static void call_something(player *p)
{
    hf_hold *known = &p->known[draw(p, KNOWN_HOLDS)];
    const uint32_t kind = draw(p, 16);
    if (kind < 10)
        ask_for_lines(p, known, kind);
    else if (kind < 13)
        decide(p, known);
    else if (kind < 15)
        look(p);
    else
        operate(p);
    pass_ms(draw(p, 8));
}

static transcript play(uint64_t seed)
{
    const hf_tariff tariffs[] = {{0}, {(uint32_t[]){0}, 1}};
    player p = {.sale = open_sale((hf_sale_options){.quota_limits = (uint32_t[]){30},
                                                    .quota_count = 1,
                                                    .tariffs = tariffs,
                                                    .tariff_count = 2,
                                                    .buyer_limit = 14,
                                                    .max_holds = 16,
                                                    .max_lines = MOST_LINES,
                                                    .max_expired = 4,
                                                    .seed = seed})};
    transcript made;
    for (int stage = 0; stage < STAGES; stage++) {
        for (int i = 0; i < CALLS_A_STAGE; i++)
            call_something(&p);
        made.digests[stage] = p.digest;
    }
    made.answers_seen = p.answers_seen;
    made.stats = stats_of(p.sale);
    close_sale(p.sale);
    return made;
}

/* The recording leaves out the two statistics that any tuning of the engine may move. Each sale has
 * its own random secret for the buyer index, and starts at another time. */
Test(replay, a_seeded_sale_gives_the_recorded_answers)
{
    const transcript first = play(42);
    for (int run = 0; run < 8; run++) {
        const transcript again = play(42);
        for (int stage = 0; stage < STAGES; stage++)
            cr_expect_eq(again.digests[stage], recorded[stage], "stage %d is 0x%016" PRIx64, stage,
                         again.digests[stage]);
        cr_assert_eq(again.stats.general_path_calls, first.stats.general_path_calls);
        cr_assert_eq(again.stats.bytes_reserved, first.stats.bytes_reserved);
    }
}

Test(replay, the_recorded_calls_meet_every_kind_of_answer)
{
    const transcript made = play(42);
    const hf_status answers[] = {HF_OK,       HF_TAKEN,        HF_SOLD_OUT,     HF_NO_RUN,
                                 HF_FULL,     HF_OVER_LIMIT,   HF_KEY_CONFLICT, HF_GONE,
                                 HF_NOT_SOLD, HF_ALREADY_SOLD, HF_CHANGED,      HF_NOT_FOUND};
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        cr_expect(made.answers_seen >> answers[i] & 1, "no %s", hf_status_name(answers[i]));
    cr_expect(made.stats.repeats && made.stats.expiries && made.stats.dropped_notices);
}

static hf_hold_id first_id(uint64_t seed)
{
    hf_sale *sale = open_sale((hf_sale_options){.seed = seed});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    close_sale(sale);
    return id;
}

Test(replay, another_seed_or_none_gives_other_ids)
{
    cr_expect_eq(first_id(42), first_id(42));
    cr_expect_neq(first_id(42), first_id(43));
    cr_expect_neq(first_id(42), first_id(42 + (UINT64_C(1) << 63)));
    cr_expect_neq(first_id(0), first_id(0));
}
