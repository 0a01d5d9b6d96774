/* Two seeded sales get the same random calls, and one of them is saved and loaded every few steps.
 * They must answer alike, and save the same bytes. A third, with fresh ids, must have the same
 * holds and notices. HOLDFAST_DEPTH=n makes 10^n times as many sequences. */
#include "sale/generate.h"

#include "support/check.h"
#include "support/random.h"

#include <holdfast/image.h>

#include <string.h>

enum {
    MOST_STEPS = 600,
    STEPS_PER_RESTART = 12,
};

static const profile profiles[] = {
    {"a crowded hall", 200, 200, 3, 8, 10, 4, 6, false},
    {"room for leases", 60, 200, 6, 12, 40, 3, 6, .roomy = true},
    {"many holds", 20, 600, 12, 20, 300, 3, 8, false},
    {"holds of many lines", 20, 200, 8, 150, 12, 70, 20, false},
    {"best available", 30, 200, 10, 16, 400, 3, 12, true},
    {"rules in a crowded hall", 100, 200, 3, 8, 16, 4, 6, .rules = true},
    {"rules with room for leases", 30, 200, 6, 12, 40, 3, 6, .roomy = true, .rules = true},
    {"rules for best available", 15, 200, 10, 16, 400, 3, 12, true, .rules = true},
    {"waiting in a crowded hall", 150, 200, 3, 8, 30, 3, 6, .rules = true, .waiting = true},
};

static generated_sale generated;
static model m;
static operation calls[MOST_STEPS];
static answer answers[MOST_STEPS], replayed;
static uint64_t restarts, notices;

static bool holds_agree(const hf_hold *a, const hf_hold *b)
{
    return !memcmp(a, b, offsetof(hf_hold, repeat)) && a->repeat == b->repeat;
}

/* Statistics start again at a load, so only those that describe the present are compared. */
static const char *answers_agree(const answer *a, const answer *b)
{
    DEMAND(a->status == b->status && a->number == b->number);
    DEMAND(holds_agree(&a->hold, &b->hold));
    for (size_t i = 0; i < CALL_MOVES; i++)
        DEMAND(holds_agree(&a->received[i], &b->received[i]));
    DEMAND(!memcmp(a->lines, b->lines, sizeof a->lines));
    DEMAND(!memcmp(&a->why, &b->why, sizeof a->why) &&
           !memcmp(&a->count, &b->count, sizeof a->count));
    DEMAND(a->stats.records_in_use == b->stats.records_in_use &&
           a->stats.waiting == b->stats.waiting);
    DEMAND(a->stats.next_deadline_ms == b->stats.next_deadline_ms);
    return NULL;
}

static hf_sale *load_audited(hf_image image, hf_load_options options)
{
    hf_sale *sale;
    options.clock = generated.options.clock;
    CHECK(hf_sale_load(image.bytes, image.size, &options, &sale, NULL) == HF_OK);
    CHECK(hf_sale_audit(sale, NULL) == HF_OK);
    return sale;
}

static const char *contents_agree(hf_sale *a, hf_sale *b)
{
    static operation c;
    static answer of_a, of_b;
    const char *wrong = NULL;
    c = (operation){.verb = TAKE_EXPIRED, .room = CALL_LINES};
    for (of_a.status = HF_OK; !wrong && of_a.status == HF_OK;) {
        operation_perform(a, &c, &of_a);
        operation_perform(b, &c, &of_b);
        wrong = answers_agree(&of_a, &of_b);
    }
    c.verb = INSPECT;
    for (uint64_t cursor = 0; !wrong && hf_sale_next_hold(a, &cursor, &c.id) == HF_OK;) {
        operation_perform(a, &c, &of_a);
        operation_perform(b, &c, &of_b);
        wrong = answers_agree(&of_a, &of_b);
    }
    return wrong;
}

static const char *fresh_ids_change_no_hold(hf_sale *sale)
{
    hf_image image;
    CHECK(hf_sale_save(sale, &image, NULL) == HF_OK);
    hf_sale *fresh = load_audited(image, (hf_load_options){.fresh_ids = true});
    const char *wrong = contents_agree(sale, fresh);
    hf_sale_destroy(fresh);
    hf_image_free(&image);
    return wrong;
}

static const char *restart_copy(hf_sale *sale, hf_sale **copy, const hf_venue *venue)
{
    hf_image image, image_of_copy;
    CHECK(hf_sale_save(sale, &image, NULL) == HF_OK &&
          hf_sale_save(*copy, &image_of_copy, NULL) == HF_OK);
    const bool same_bytes =
        image.size == image_of_copy.size && !memcmp(image.bytes, image_of_copy.bytes, image.size);
    hf_sale_destroy(*copy);
    *copy = load_audited(image_of_copy, (hf_load_options){.venue = venue});
    hf_image_free(&image);
    hf_image_free(&image_of_copy);
    restarts++;
    DEMAND(same_bytes);
    return NULL;
}

/* The model only follows the answers, so that the generator can aim its calls. */
static const char *take_step(hf_sale *sale, hf_sale *copy, hf_tick *tick, uint32_t step)
{
    const operation *c = &calls[step];
    if (c->verb == WAIT)
        hf_tick_set(tick, (uint64_t)(m.now_ms += c->number));
    answers[step] = replayed = (answer){0};
    operation_perform(sale, c, &answers[step]);
    operation_perform(copy, c, &replayed);
    notices += c->verb == TAKE_EXPIRED && replayed.status == HF_OK;
    const char *wrong = model_step_alone(&m, sale, c, &answers[step]);
    model_expire_due(&m);
    return wrong ? wrong : answers_agree(&answers[step], &replayed);
}

static bool sequence_replays(const profile *kind, uint64_t seed)
{
    uint64_t random = seed;
    hf_tick tick = {0};
    hf_sale *sale, *copy;
    generate_sale(&generated, kind, &random);
    generated.options.clock = hf_clock_tick(&tick);
    generated.options.seed = random_next(&random) | 1;
    model_start(&m, &generated.hall, &generated.options);
    CHECK(hf_sale_create(&generated.options, &sale, NULL) == HF_OK);
    CHECK(hf_sale_create(&generated.options, &copy, NULL) == HF_OK);
    const char *wrong = NULL;
    uint32_t step = 0;
    for (; step < kind->steps && !wrong; step++) {
        generate_call(&m, kind, calls, answers, step, &random);
        wrong = take_step(sale, copy, &tick, step);
        if (!wrong && !random_below(&random, STEPS_PER_RESTART))
            wrong = restart_copy(sale, &copy, step % 2 ? generated.hall.venue : NULL);
    }
    wrong = wrong ? wrong : fresh_ids_change_no_hold(sale);
    if (wrong) {
        for (uint32_t i = 0; i < step; i++)
            operation_print(&calls[i], &answers[i]);
        operation_print(&calls[step - 1], &replayed);
        (void)fprintf(stderr, "FAILED %s: %s\n  replay: HOLDFAST_SEED=%" PRIu64 "\n", kind->name,
                      wrong, seed);
    }
    hf_sale_destroy(sale);
    hf_sale_destroy(copy);
    hall_close(&generated.hall);
    generated.options.clock = (hf_clock){0};
    return !wrong;
}

int main(void)
{
    const char *depth = getenv("HOLDFAST_DEPTH");
    const uint64_t seed = test_seed("image_replay");
    uint64_t scale = 1;
    for (unsigned long n = depth ? strtoul(depth, NULL, 10) : 0; n; n--)
        scale *= 10;
    for (const profile *kind = profiles; kind < profiles + sizeof profiles / sizeof *kind; kind++)
        for (uint64_t i = 0; i < kind->sequences * scale; i++)
            if (!sequence_replays(kind, seed + i))
                return 1;
    (void)printf("%" PRIu64 " restarts, %" PRIu64 " notices\n", restarts, notices);
    return !(restarts && notices);
}
