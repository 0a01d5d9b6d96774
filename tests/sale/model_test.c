/* Seeded random calls on random sales agree with the model, answer by answer. After each, the audit
 * passes and every seat is as the model has it. Neither expires a hold, so lapsed ones pile up for
 * later calls to meet. HOLDFAST_DEPTH=n makes 10^n times as many sequences. */
#include "sale/generate.h"

#include "support/random.h"

#include <string.h>

enum {
    MOST_STEPS = 600,
    STATUSES = HF_IO + 1
};

static const profile profiles[] = {
    {"a crowded hall", 1500, 200, 3, 8, 10, 4, 6, false},
    {"room for leases", 500, 200, 6, 12, 40, 3, 6, .roomy = true},
    {"many holds", 100, 600, 12, 20, 300, 3, 8, false},
    {"holds of many lines", 150, 200, 8, 150, 12, 70, 20, false},
    {"best available", 400, 200, 10, 16, 400, 3, 12, true},
    {"best available in long rows", 100, 300, 8, 300, 400, 3, 140, true},
    {"best available in many rows", 40, 600, 300, 12, 700, 3, 30, true},
    {"rules in a crowded hall", 600, 200, 3, 8, 16, 4, 6, .rules = true},
    {"rules with room for leases", 150, 200, 6, 12, 40, 3, 6, .roomy = true, .rules = true},
    {"rules for holds of many lines", 40, 200, 8, 150, 12, 70, 20, .rules = true},
    {"rules for best available", 150, 300, 10, 16, 400, 3, 12, true, .rules = true},
    {"rules in long rows", 20, 400, 8, 300, 400, 3, 140, true, .rules = true},
    {"waiting in a crowded hall", 700, 200, 3, 8, 30, 3, 6, .rules = true, .waiting = true},
    {"waiting with room for leases", 150, 200, 6, 12, 40, 3, 6, .roomy = true, .rules = true,
     .waiting = true},
};

static generated_sale generated;
static model m;
static operation calls[MOST_STEPS];
static answer answers[MOST_STEPS];
static uint64_t met[VERBS][STATUSES];

static const char *seats_agree(const hf_sale *sale)
{
    uint8_t expected[HALL_SEATS], states[HALL_SEATS];
    model_seat_states(&m, NULL, expected);
    DEMAND(hf_sale_seat_states(sale, 0, m.hall->seat_count, states) == HF_OK);
    DEMAND(!memcmp(states, expected, m.hall->seat_count));
    DEMAND(hf_sale_seat_channels(sale, 0, m.hall->seat_count, states) == HF_OK);
    for (uint32_t seat = 0; seat < m.hall->seat_count; seat++)
        DEMAND(states[seat] == model_channel(&m, seat));
    return NULL;
}

static const char *merges_agree(const hf_sale *sale)
{
    for (uint32_t from = 0, into, in_ms; from < HF_SALE_CHANNELS; from++) {
        const model_merge *merge = &m.merges[from];
        DEMAND(hf_sale_get_merge(sale, from, &into, &in_ms) ==
               (merge->asked ? HF_OK : HF_NOT_FOUND));
        DEMAND(!merge->asked || into == merge->into);
        DEMAND(!merge->asked || in_ms == (merge->at_ms > m.now_ms ? merge->at_ms - m.now_ms : 0));
    }
    return NULL;
}

static const char *id_is_new(uint32_t step)
{
    const hf_hold *hold = &answers[step].hold;
    for (uint32_t i = 0; is_request(calls[step].verb) && hold->id && !hold->repeat && i < step; i++)
        DEMAND(answers[i].hold.id != hold->id);
    return NULL;
}

static const char *take_step(hf_sale *sale, hf_tick *tick, uint32_t step)
{
    static hf_error error;
    const operation *c = &calls[step];
    answer *a = &answers[step];
    if (c->verb == WAIT)
        hf_tick_set(tick, (uint64_t)(m.now_ms += c->number));
    operation_perform(sale, c, a);
    met[c->verb][a->status]++;
    const char *wrong = model_step_alone(&m, sale, c, a);
    model_expire_due(&m);
    if (!wrong && hf_sale_audit(sale, &error) != HF_OK)
        return error.message;
    wrong = wrong ? wrong : id_is_new(step);
    return wrong ? wrong : seats_agree(sale);
}

static const char *counts_agree(hf_sale *sale, hf_scope scope, uint32_t ids)
{
    static operation c = {.verb = COUNT};
    static answer a;
    hf_count estimate;
    for (uint32_t n = 0; n < ids; n++) {
        c.scope = scope;
        c.target = scope == HF_SCOPE_CHANNEL ? generated_channel(n) : n;
        operation_perform(sale, &c, &a);
        const char *wrong = model_step(&m, &c, &a, &(doubt){0});
        if (wrong)
            return wrong;
        DEMAND(hf_sale_estimate(sale, scope, c.target, &estimate) == HF_OK);
        DEMAND(!memcmp(&estimate, &a.count, sizeof estimate));
    }
    return NULL;
}

static const char *all_counts_agree(hf_sale *sale)
{
    const char *wrong = counts_agree(sale, HF_SCOPE_SALE, 1);
    wrong = wrong ? wrong : counts_agree(sale, HF_SCOPE_AREA, m.hall->area_count);
    wrong = wrong ? wrong : counts_agree(sale, HF_SCOPE_QUOTA, m.options->quota_count);
    return wrong ? wrong : counts_agree(sale, HF_SCOPE_CATEGORY, m.hall->category_count);
}

static const char *walk_agrees(hf_sale *sale)
{
    uint64_t cursor = 0, sum = 0;
    hf_hold_id id;
    while (hf_sale_next_hold(sale, &cursor, &id) == HF_OK) {
        DEMAND(model_find(&m, id));
        sum += id;
    }
    for (uint32_t i = 0; i < m.hold_count; i++)
        sum -= is_live(&m.holds[i]) ? m.holds[i].id : 0;
    DEMAND(sum == 0);
    return NULL;
}

static const char *places_agree(hf_sale *sale)
{
    static operation c = {.verb = PLACE};
    static answer a;
    const char *wrong = NULL;
    for (uint32_t i = 0; i < m.hold_count && !wrong; i++) {
        c.id = m.holds[i].id;
        operation_perform(sale, &c, &a);
        wrong = model_step(&m, &c, &a, &(doubt){0});
    }
    return wrong;
}

static const char *copy_agrees(hf_sale *sale, hf_sale *copy)
{
    static hf_line lines[CALL_LINES];
    hf_hold hold;
    for (uint32_t i = 0; i < m.hold_count; i++)
        if (is_live(&m.holds[i])) {
            DEMAND(hf_sale_inspect(sale, m.holds[i].id, &hold, lines, CALL_LINES) == HF_OK);
            DEMAND(hf_sale_restore(copy, &hold, lines, NULL) == HF_OK);
        }
    for (uint32_t seat = 0; seat < m.hall->seat_count; seat++) {
        DEMAND(!is_blocked(&m, seat) || hf_sale_block(copy, seat) == HF_OK);
        DEMAND(!m.channels[seat] || hf_sale_assign(copy, seat, m.channels[seat]) == HF_OK);
    }
    for (uint32_t from = 0, into, in_ms; from < HF_SALE_CHANNELS; from++)
        if (hf_sale_get_merge(sale, from, &into, &in_ms) == HF_OK)
            DEMAND(hf_sale_restore_merge(copy, from, into, in_ms) == HF_OK);
    DEMAND(hf_sale_audit(copy, NULL) == HF_OK);
    const char *wrong = walk_agrees(copy);
    wrong = wrong ? wrong : places_agree(copy);
    return wrong ? wrong : seats_agree(copy);
}

static const char *survives_a_restart(hf_sale *sale)
{
    hf_sale *copy;
    DEMAND(hf_sale_create(m.options, &copy, NULL) == HF_OK);
    const char *wrong = copy_agrees(sale, copy);
    hf_sale_destroy(copy);
    return wrong;
}

static const char *totals_agree(hf_sale *sale, uint32_t steps)
{
    uint64_t answered[STATUSES] = {0}, repeats = 0, notices = 0;
    hf_sale_stats stats;
    hf_hold notice;
    for (uint32_t i = 0; i < steps; i++) {
        const verb v = calls[i].verb;
        const uint32_t moves = answers[i].status == HF_OK ? calls[i].move_count : v == MOVE;
        answered[answers[i].status] += is_request(v) || is_change(v) || v == JOIN || v == OFFER;
        answered[answers[i].status] += moves;
        repeats += (is_request(v) || v == JOIN) && answers[i].hold.repeat;
        repeats += answers[i].received->repeat ? moves : 0;
        notices += calls[i].verb == TAKE_EXPIRED && answers[i].status == HF_OK;
    }
    while (hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK)
        DEMAND(++notices <= m.expiries);
    DEMAND(hf_sale_get_stats(sale, &stats) == HF_OK);
    DEMAND(!m.options->max_expired || notices + stats.dropped_notices == m.expiries);
    DEMAND(stats.grants == answered[HF_OK] - repeats && stats.repeats == repeats);
    DEMAND(stats.refused_taken == answered[HF_TAKEN] && stats.refused_full == answered[HF_FULL]);
    DEMAND(stats.refused_sold_out == answered[HF_SOLD_OUT]);
    DEMAND(stats.refused_no_run == answered[HF_NO_RUN]);
    DEMAND(stats.refused_over_limit == answered[HF_OVER_LIMIT]);
    DEMAND(stats.refused_key_conflict == answered[HF_KEY_CONFLICT]);
    DEMAND(stats.refused_restricted == answered[HF_RESTRICTED]);
    DEMAND(stats.refused_busy == 0);
    return NULL;
}

static void report(const profile *kind, uint64_t seed, uint32_t steps, const char *wrong)
{
    const hf_sale_options *o = m.options;
    for (uint32_t i = 0; i < steps; i++) {
        (void)fprintf(stderr, "%3u ", i);
        operation_print(&calls[i], &answers[i]);
    }
    for (const hall_seat *seat = m.hall->seats; seat < m.hall->seats + m.hall->seat_count; seat++)
        if (seat->starts_run)
            (void)fprintf(stderr, "a run from seat %d: area %u, row %u, rank %u\n",
                          (int)(seat - m.hall->seats), seat->area, seat->row, seat->rank);
    for (uint32_t a = 0; a < m.hall->area_count; a++)
        (void)fprintf(stderr, "area %u: category %u, limit %u%s\n", a, m.hall->areas[a].category,
                      m.pool_limits[a], m.hall->areas[a].on_request ? ", on request" : "");
    for (uint32_t t = 0; t < o->tariff_count; t++)
        (void)fprintf(stderr, "tariff %u: %u quotas, buyer_limit %u, channels %#x\n", t,
                      o->tariffs[t].quota_count, o->tariffs[t].buyer_limit, o->tariffs[t].channels);
    (void)fprintf(stderr,
                  "%u seats, max_holds %u, max_lines %u, max_expired %u, capacity %u, "
                  "buyer_limit %u, max_lifetime_ms %u, max_waiting_lists %u%s\nFAILED %s: %s\n"
                  "  replay: HOLDFAST_CASE='%s' HOLDFAST_SEED=%" PRIu64 "\n",
                  m.hall->seat_count, o->max_holds, o->max_lines, o->max_expired, o->capacity,
                  o->buyer_limit, o->max_lifetime_ms, o->max_waiting_lists,
                  o->strict_waiting ? ", strict" : "", kind->name, wrong, kind->name, seed);
}

/* One sequence in four also compares every count after every step, and so expires eagerly. */
static bool sequence_agrees(const profile *kind, uint64_t seed)
{
    uint64_t random = seed;
    hf_tick tick = {0};
    hf_sale *sale = NULL;
    hf_error error;
    generate_sale(&generated, kind, &random);
    generated.options.clock = hf_clock_tick(&tick);
    model_start(&m, &generated.hall, &generated.options);
    const bool made = hf_sale_create(&generated.options, &sale, &error) == HF_OK;
    const char *wrong = made ? NULL : error.message;
    uint32_t step = 0;
    for (; step < kind->steps && !wrong; step++) {
        generate_call(&m, kind, calls, answers, step, &random);
        wrong = take_step(sale, &tick, step);
        if (!wrong && !kind->seating_only && seed % 4 == 0)
            wrong = all_counts_agree(sale);
    }
    wrong = wrong ? wrong : walk_agrees(sale);
    wrong = wrong ? wrong : all_counts_agree(sale);
    wrong = wrong ? wrong : counts_agree(sale, HF_SCOPE_CHANNEL, GENERATED_CHANNELS);
    wrong = wrong ? wrong : merges_agree(sale);
    wrong = wrong ? wrong : totals_agree(sale, step);
    wrong = wrong ? wrong : survives_a_restart(sale);
    if (wrong)
        report(kind, seed, step, wrong);
    hf_sale_destroy(sale);
    hall_close(&generated.hall);
    generated.options.clock = (hf_clock){0};
    return !wrong;
}

/* Guards against a generator that has stopped reaching some answer. */
static bool met_every_answer(void)
{
    static const hf_status refusals[] = {HF_TAKEN,   HF_SOLD_OUT, HF_NO_RUN,    HF_OVER_LIMIT,
                                         HF_NO_ROOM, HF_INVALID,  HF_RESTRICTED};
    bool all = met[HOLD][HF_FULL] && met[HOLD][HF_KEY_CONFLICT] && met[RESTORE][HF_TAKEN] &&
               met[RESTORE][HF_CHANGED] && met[CONFIRM][HF_INVALID] && met[CLEAR_POOL][HF_INVALID];
    for (verb v = MOVE; v <= JOIN; v++)
        all &= met[v][HF_FULL] && met[v][HF_OVER_LIMIT] && met[v][HF_KEY_CONFLICT] &&
               met[v][HF_INVALID];
    all &= met[MOVE][HF_GONE] && met[MOVE][HF_CHANGED] && met[OFFER][HF_NO_ROOM] &&
           met[ASSIGN][HF_INVALID] && met[MERGE][HF_INVALID] && met[ADD_UNITS][HF_INVALID];
    for (verb v = HOLD; v < VERBS; v++) {
        all &= met[v][HF_OK] && (!names_a_hold(v) || met[v][HF_GONE]);
        for (size_t i = 0; v <= CONFIRM_PART && i < sizeof refusals / sizeof *refusals; i++)
            all &= met[v][refusals[i]] != 0;
    }
    if (!all)
        (void)fputs("FAILED: the sequences never met some answer\n", stderr);
    return all;
}

int main(void)
{
    const char *only = getenv("HOLDFAST_CASE");
    const char *depth = getenv("HOLDFAST_DEPTH");
    const uint64_t seed = test_seed("sale_model");
    uint64_t scale = 1, steps = 0;
    bool passed = true;
    for (unsigned long n = depth ? strtoul(depth, NULL, 10) : 0; n; n--)
        scale *= 10;
    for (const profile *kind = profiles; kind < profiles + sizeof profiles / sizeof *kind; kind++) {
        if (only && !strstr(kind->name, only))
            continue;
        for (uint64_t i = 0; passed && i < kind->sequences * scale; i++, steps += kind->steps)
            passed = sequence_agrees(kind, seed + i);
    }
    (void)printf("%" PRIu64 " calls\n", steps);
    return !(passed && (only || met_every_answer()));
}
