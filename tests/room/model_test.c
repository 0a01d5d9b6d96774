/* Seeded call sequences must get the model's answers, one by one. */
#include "model.h"
#include "support/random.h"

#include <criterion/criterion.h>

typedef struct trial {
    uint64_t random, now_ms;
    uint32_t stride_ms;
    hf_tick tick;
    hf_room *room;
    model model;
} trial;

/* A passing cr_assert is too slow for millions of calls. */
#define AGREE(actual, expected)                                                                    \
    do {                                                                                           \
        if ((actual) != (expected))                                                                \
            cr_assert_fail("%s is %llu, not %llu", #actual, (unsigned long long)(actual),          \
                           (unsigned long long)(expected));                                        \
    } while (0)

static uint32_t one_to(trial *t, uint32_t most)
{
    return 1 + random_below(&t->random, most);
}

static void compare_stats(trial *t)
{
    hf_room_stats got;
    const hf_status status = hf_room_get_stats(t->room, &got);
    AGREE(status, HF_OK);
    model_catch_up(&t->model, t->now_ms);
    const hf_room_stats *want = &t->model.stats;
    AGREE(got.waiting, want->waiting);
    AGREE(got.active, want->active);
    AGREE(got.joined, want->joined);
    AGREE(got.admitted, want->admitted);
    AGREE(got.left, want->left);
    AGREE(got.lapsed_waiting, want->lapsed_waiting);
    AGREE(got.lapsed_admitted, want->lapsed_admitted);
    AGREE(got.refused_full, want->refused_full);
}

/* Until statistics expire them, silent waiters may still count towards a position. */
static void compare_visit(trial *t, uint64_t id, bool joins, bool exact)
{
    hf_visit got = {0}, want = {0};
    const hf_status status = (joins ? hf_room_join : hf_room_poll)(t->room, id, &got);
    const hf_status expected = (joins ? model_join : model_poll)(&t->model, id, &want);
    AGREE(status, expected);
    AGREE(got.state, want.state);
    AGREE(got.repeat, want.repeat);
    AGREE(got.ms_left, want.ms_left);
    if (exact || got.position < want.position)
        AGREE(got.position, want.position);
}

static void change_a_setting(trial *t)
{
    hf_room_stats *settings = &t->model.stats;
    const uint32_t which = one_to(t, 3);
    hf_status status;
    if (which == 1) {
        model_set_rate(&t->model, one_to(t, 300), one_to(t, 5));
        status = hf_room_set_rate(t->room, settings->admit_per_second, settings->batch);
    } else if (which == 2) {
        settings->max_active = one_to(t, 4) == 1 ? HF_ROOM_NO_CAP : one_to(t, 30) - 1;
        status = hf_room_set_max_active(t->room, settings->max_active);
    } else {
        settings->paused = one_to(t, 3) == 1;
        status = hf_room_set_paused(t->room, settings->paused);
    }
    AGREE(status, HF_OK);
}

static void step(trial *t, bool exact)
{
    if (one_to(t, 8) == 1)
        t->now_ms += one_to(t, one_to(t, 200) == 1 ? 3000 : t->stride_ms);
    hf_tick_set(&t->tick, t->now_ms);
    model_catch_up(&t->model, t->now_ms);
    if (exact)
        compare_stats(t);
    /* Ids differ in their high bits, their low bits or both. */
    const uint64_t number = one_to(t, t->model.options.max_visitors * 2);
    const uint64_t id = (number & 7) << 61 | number >> 3;
    const uint32_t action = one_to(t, 200);
    if (action <= 150) {
        compare_visit(t, id, action <= 80, exact);
    } else if (action < 200) {
        const hf_status status = hf_room_leave(t->room, id);
        const hf_status expected = model_leave(&t->model, id);
        AGREE(status, expected);
    } else {
        change_a_setting(t);
    }
}

Test(room_model, random_calls_get_the_models_answers)
{
    static trial t;
    t.random = test_seed("room_model");
    for (int run = 0; run < 120; run++) {
        hf_tick_set(&t.tick, t.now_ms = 0);
        t.stride_ms = one_to(&t, 40);
        const uint32_t arrival_ttl_ms = one_to(&t, 500);
        const hf_room_options options = {
            .max_visitors = one_to(&t, run % 3 ? 20 : MODEL_MAX_VISITORS),
            .admit_per_second = one_to(&t, 300),
            .batch = one_to(&t, 4) - 1,
            .burst = one_to(&t, 2) == 1 ? 0 : one_to(&t, 9),
            .max_active = one_to(&t, 20) - 1,
            .waiting_ttl_ms = one_to(&t, 5000),
            .arrival_ttl_ms = arrival_ttl_ms,
            .active_ttl_ms = arrival_ttl_ms + one_to(&t, 1000),
            .clock = hf_clock_tick(&t.tick),
        };
        cr_assert_eq(hf_room_create(&options, &t.room, NULL), HF_OK);
        model_start(&t.model, &options);
        for (int i = 1; i <= 6000; i++) {
            step(&t, run % 2);
            hf_error error;
            if (i % 100 == 0 && hf_room_audit(t.room, &error) != HF_OK)
                cr_assert_fail("%s", error.message);
        }
        compare_stats(&t);
        hf_room_destroy(t.room);
    }
}
