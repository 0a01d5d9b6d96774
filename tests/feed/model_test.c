/* Random calls on random sales, on one thread, with reads at random moments. The answers agree with
 * the sale's model, each change is one entry, and the replica has what the model has. */
#include "feed/replica.h"
#include "sale/generate.h"
#include "support/check.h"
#include "support/random.h"

enum {
    STEPS = 200
};

static const profile profiles[] = {
    {"a crowded hall", 400, STEPS, 3, 8, 10, 4, 6, false},
    {"many holds", 60, STEPS, 12, 20, 300, 3, 8, false},
    {"holds of many lines", 40, STEPS, 8, 150, 12, 70, 20, false},
    {"rules in a crowded hall", 150, STEPS, 3, 8, 16, 4, 6, .rules = true},
    {"rules for holds of many lines", 15, STEPS, 8, 150, 12, 70, 20, .rules = true},
    {"waiting in a crowded hall", 200, STEPS, 3, 8, 30, 3, 6, .rules = true, .waiting = true},
};

static generated_sale generated;
static model m;
static replica host;
static operation calls[STEPS];
static answer answers[STEPS];
static uint64_t made[VERBS]; /* successes, apart from repeats; for clear_pool, the holds ended */
static uint64_t met[HF_FEED_MERGE + 1]; /* entries of all sequences */

/* The holds that the moves made, and those that they changed or emptied. */
static struct {
    uint64_t made, changed;
} moved;

static void count_moved_holds(const operation *c)
{
    hf_hold_id ends[2 * CALL_MOVES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 * c->move_count; i++) {
        const hf_hold_id id = i % 2 ? c->moves[i / 2].into : c->moves[i / 2].from;
        uint32_t at = 0;
        while (at < count && ends[at] != id)
            at++;
        if (id && at == count)
            ends[count++] = id;
        moved.made += !id;
    }
    moved.changed += count;
}

static const char *holds_agree(void)
{
    size_t live = 0;
    for (size_t i = 0; i < host.present_count; i++)
        live += !host.present[i]->ending;
    DEMAND(live == model_live_holds(&m));
    for (const model_hold *expected = m.holds; expected < m.holds + m.hold_count; expected++) {
        const replica_hold *h = replica_find(&host, expected->id);
        DEMAND(h && h->hold.state == expected->state && h->hold.revision == expected->revision);
        DEMAND(!can_lapse(expected) || (int64_t)h->due_ms == expected->deadline_ms);
        DEMAND(expected->most_lines
                   ? model_same_goods(h->lines, h->hold.line_count, expected->lines,
                                      expected->line_count)
                   : h->hold.line_count == expected->line_count &&
                         lines_are_equal(h->lines, expected->lines, expected->line_count));
    }
    return NULL;
}

static const char *entries_agree(void)
{
    const uint64_t *entries = host.entries;
    DEMAND(entries[HF_FEED_HOLD] == made[HOLD] + made[BUY] + made[JOIN] + made[OFFER] + moved.made);
    DEMAND(entries[HF_FEED_CHANGE] + entries[HF_FEED_PASSED_ON] ==
           made[AMEND] + made[EXCHANGE] + made[CONFIRM_PART] + made[OFFER] + moved.changed);
    DEMAND(entries[HF_FEED_CONFIRM] == made[CONFIRM] && entries[HF_FEED_RENEW] <= made[RENEW]);
    DEMAND(entries[HF_FEED_CONSUME] == made[CONSUME]);
    DEMAND(entries[HF_FEED_ASSIGN] <= made[ASSIGN] && entries[HF_FEED_MERGE] <= made[MERGE]);
    /* An offer also releases the parties that are past a limit. */
    const uint64_t ended = entries[HF_FEED_RELEASE] + entries[HF_FEED_CANCEL];
    const uint64_t asked = made[RELEASE] + made[CANCEL] + made[CLEAR_POOL];
    DEMAND(ended >= asked && ended <= asked + made[JOIN]);
    return NULL;
}

static const char *read_and_compare(hf_group *group, hf_sale *sale, bool is_swept)
{
    const char *wrong = replica_read(&host, 1, group);
    wrong = wrong ? wrong : entries_agree();
    wrong = wrong ? wrong : replica_matches_walk(&host, group);
    if (wrong || !is_swept)
        return wrong;
    DEMAND(host.entries[HF_FEED_EXPIRE] == m.expiries);
    wrong = holds_agree();
    wrong = wrong ? wrong : replica_matches_sale(&host, sale);
    return wrong ? wrong : replica_replays(&host);
}

static const char *take_step(hf_group *group, hf_sale *sale, hf_tick *tick, uint32_t step,
                             uint64_t *random)
{
    operation *c = &calls[step];
    answer *a = &answers[step];
    /* A sale with a feed takes no restore. Asking for the stats sweeps. */
    if (c->verb == RESTORE || step == STEPS - 1)
        c->verb = STATS;
    if (c->verb == WAIT)
        hf_tick_set(tick, (uint64_t)(m.now_ms += c->number));
    operation_perform(sale, c, a);
    const bool is_new = a->status == HF_OK && !a->hold.repeat && !a->received[0].repeat;
    made[c->verb] += c->verb == CLEAR_POOL ? a->number : is_new;
    if (is_new && c->verb == MOVE)
        count_moved_holds(c);
    const char *wrong = model_step_alone(&m, sale, c, a);
    model_expire_due(&m);
    if (wrong || (c->verb != STATS && random_below(random, 16)))
        return wrong;
    return read_and_compare(group, sale, c->verb == STATS);
}

static void run_sequence(const profile *kind, uint64_t *random)
{
    hf_tick tick = {0};
    hf_group *group;
    hf_sale *sale;
    const hf_group_options with_feed = {.clock = hf_clock_tick(&tick), .feed_bytes = 1 << 20};
    CHECK(hf_group_create(&with_feed, &group, NULL) == HF_OK);
    generate_sale(&generated, kind, random);
    generated.options.group = group;
    CHECK(hf_sale_create(&generated.options, &sale, NULL) == HF_OK);
    model_start(&m, &generated.hall, &generated.options);
    replica_open(&host, sale, &generated.hall, &generated.options, STEPS);
    for (verb v = HOLD; v < VERBS; v++)
        made[v] = 0;
    moved.made = moved.changed = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        generate_call(&m, kind, calls, answers, step, random);
        const char *wrong = take_step(group, sale, &tick, step, random);
        for (uint32_t i = 0; wrong && i <= step; i++)
            operation_print(&calls[i], &answers[i]);
        if (wrong)
            (void)fprintf(stderr, "FAILED %s: %s\n", kind->name, wrong);
        CHECK(!wrong);
    }
    for (hf_feed_kind kind = HF_FEED_HOLD; kind <= HF_FEED_MERGE; kind++)
        met[kind] += host.entries[kind];
    replica_close(&host);
    hf_sale_destroy(sale);
    hf_group_destroy(group);
    hall_close(&generated.hall);
}

int main(void)
{
    uint64_t random = test_seed("feed_model");
    for (size_t i = 0; i < sizeof profiles / sizeof *profiles; i++)
        for (uint32_t n = 0; n < profiles[i].sequences; n++)
            run_sequence(&profiles[i], &random);
    for (hf_feed_kind kind = HF_FEED_HOLD; kind <= HF_FEED_MERGE; kind++)
        CHECK(met[kind] || kind == HF_FEED_BUNDLE);
    return 0;
}
