/* The room's own code under the interleavings of a few calls, and with a thread frozen at each
 * step. The answers, and the room that is left, must be the model's for some order of the calls.
 *
 * A script is pairs of characters: jN, pN and lN join, poll and leave as visitor N; +N moves the
 * clock N seconds; cN sets the cap; sN pauses (1) or resumes (0). */
#include "model.h"
#include "schedule/schedule.h"
#include "support/check.h"

#include <stdio.h>
#include <string.h>

enum {
    THREADS = 3,
    MAX_CALLS = 4,
    VISITORS = 6
};

typedef struct answer {
    bool started, ended;
    hf_status status;
    hf_visit visit;
} answer;

typedef struct race {
    const char *name, *before, *scripts[THREADS];
    hf_room_options options;
    hf_room *room;
    answer answers[THREADS][MAX_CALLS];
    answer afterwards[VISITORS + 1];
    bool deep;
    hf_room_stats stats;
} race;

static hf_status act(hf_room *room, const char *call, hf_visit *visit)
{
    const uint32_t n = (uint32_t)(call[1] - '0');
    switch (call[0]) {
    case 'j':
        return hf_room_join(room, n, visit);
    case 'p':
        return hf_room_poll(room, n, visit);
    case 'l':
        return hf_room_leave(room, n);
    case 'c':
        return hf_room_set_max_active(room, n);
    case 's':
        return hf_room_set_paused(room, n);
    default:
        schedule_advance(n * 1000ULL);
        return HF_OK;
    }
}

static hf_status act_on_model(model *m, uint64_t *now_ms, const char *call, hf_visit *visit)
{
    const uint32_t n = (uint32_t)(call[1] - '0');
    if (call[0] == '+') {
        *now_ms += n * 1000ULL;
        return HF_OK;
    }
    model_catch_up(m, *now_ms);
    if (call[0] == 'j' || call[0] == 'p')
        return (call[0] == 'j' ? model_join : model_poll)(m, n, visit);
    if (call[0] == 'l')
        return model_leave(m, n);
    if (call[0] == 'c')
        m->stats.max_active = n;
    else
        m->stats.paused = n;
    return HF_OK;
}

static void setup(void *context)
{
    race *r = context;
    memset(r->answers, 0, sizeof r->answers);
    r->options.clock = schedule_clock();
    r->options.allocator = schedule_allocator();
    schedule_assert(hf_room_create(&r->options, &r->room, NULL) == HF_OK);
    for (const char *call = r->before; *call; call += 2)
        (void)act(r->room, call, &(hf_visit){0});
}

static void run(void *context, unsigned thread)
{
    race *r = context;
    answer *a = r->answers[thread];
    for (const char *call = r->scripts[thread]; *call; call += 2, a++) {
        a->started = true;
        a->status = act(r->room, call, &a->visit);
        a->ended = true;
    }
}

/* A join that overlaps other calls may give its position from before them or after. */
static bool agrees(const answer *a, hf_status status, const hf_visit *visit, bool exact)
{
    return a->status == status && a->visit.repeat == visit->repeat &&
           (!exact || (a->visit.state == visit->state && a->visit.position == visit->position));
}

static bool ends_alike(const race *r, model *m)
{
    model_catch_up(m, schedule_now_ms());
    for (uint32_t visitor = 1; visitor <= VISITORS; visitor++) {
        hf_visit visit = {0};
        if (!agrees(&r->afterwards[visitor], model_poll(m, visitor, &visit), &visit, true))
            return false;
    }
    return m->stats.joined == r->stats.joined && m->stats.left == r->stats.left &&
           m->stats.admitted == r->stats.admitted;
}

/* Tries each thread's next call as the next in order. A frozen call may count or not. */
static bool some_order_fits(const race *r, const model *m, uint64_t now_ms, size_t *done)
{
    bool all_placed = true;
    for (unsigned t = 0; t < THREADS; t++) {
        const answer *a = &r->answers[t][done[t]];
        if (!a->started)
            continue;
        all_placed &= !a->ended;
        const char *call = r->scripts[t] + 2 * done[t];
        model next = *m;
        uint64_t next_ms = now_ms;
        hf_visit visit = {0};
        const hf_status status = act_on_model(&next, &next_ms, call, &visit);
        done[t]++;
        const bool fits = (!a->ended || agrees(a, status, &visit, call[0] == 'p')) &&
                          some_order_fits(r, &next, next_ms, done);
        done[t]--;
        if (fits)
            return true;
    }
    model last = *m;
    return all_placed && ends_alike(r, &last);
}

/* However a thread stopped, every place and turn can still be had. */
static void check_nothing_is_kept_back(race *r)
{
    schedule_advance(60000);
    schedule_assert(hf_room_set_paused(r->room, false) == HF_OK);
    schedule_assert(hf_room_set_max_active(r->room, HF_ROOM_NO_CAP) == HF_OK);
    hf_visit visit;
    for (uint32_t i = 1; i <= r->options.max_visitors; i++) {
        schedule_assert(hf_room_join(r->room, 100 + i, &visit) == HF_OK);
        schedule_assert(visit.state == HF_VISIT_ADMITTED);
        schedule_advance(1000);
    }
}

static void observe(race *r)
{
    hf_error error;
    if (hf_room_audit(r->room, &error) != HF_OK)
        schedule_fail("%s", error.message);
    schedule_assert(hf_room_get_stats(r->room, &r->stats) == HF_OK);
    for (uint32_t visitor = 1; visitor <= VISITORS; visitor++) {
        answer *a = &r->afterwards[visitor];
        *a = (answer){0};
        a->status = hf_room_poll(r->room, visitor, &a->visit);
    }
}

static void check(void *context)
{
    race *r = context;
    observe(r);
    static model m;
    uint64_t now_ms = 0;
    model_start(&m, &r->options);
    for (const char *call = r->before; *call; call += 2)
        (void)act_on_model(&m, &now_ms, call, &(hf_visit){0});
    schedule_assert(some_order_fits(r, &m, now_ms, (size_t[THREADS]){0}));
    check_nothing_is_kept_back(r);
}

/* The model has no shuffle. Here a position given after the opening must stand. */
static void check_opening(void *context)
{
    race *r = context;
    observe(r);
    for (size_t i = 1; i <= 2; i++)
        if (r->answers[1][i].ended)
            schedule_assert(r->answers[1][i].visit.position == r->afterwards[i].visit.position);
    check_nothing_is_kept_back(r);
}

static race races[] = {
    {"two join for one turn", "", {"j1", "j2"}},
    {"one visitor joins twice", "j1", {"j2", "j2"}, .deep = true},
    {"two join for the last place", "j1j2", {"j3", "j4"}},
    {"two polls meet one turn", "j1j2j3+1", {"p2", "p3"}},
    {"two polls meet one vacancy", "c1j1j2j3+3l1", {"p3", "p2"}},
    {"one visitor leaves twice", "j1j2", {"l2", "l2"}},
    {"a poll meets the reuse of its place", "s1j1j2", {"p1", "l1j3"}, .deep = true},
    {"a poll meets a departure ahead", "s1j1j2j3", {"p3", "l1"}},
    {"a waiter's poll meets its expiry", "s1j1j2j3+4", {"p1", "+1j4"}, .deep = true},
    {"an admitted poll meets its expiry", "c1j1+4j2", {"p1", "+1p2"}},
    {"a leave meets its expiry", "c1j1+4j2", {"l1", "+1p2"}},
    {"a pause meets a resumed queue", "s1j1j2", {"s0p1", "s1"}},
    {"a cap closes on a join", "", {"c0", "j1"}},
    {"joins meet the closing of gaps", "s1j1j2l2j2l2j2l2j2l2j2l2j2l1", {"j3", "j4p2"}},
    {"three calls help each other", "j1j2+1", {"j3", "l1", "p2"}},
    {"a stale join meets the opening", "s1j1j2", {"j3", "+1p1p2"}, .options.opens_in_ms = 1000},
};

/* Two calls see the clock step back at once. Correcting for it twice would earn turns. */
static hf_tick wall_clock;

static void setup_step_back(void *context)
{
    race *r = context;
    hf_tick_set(&wall_clock, 600000);
    const hf_room_options options = {.max_visitors = 3,
                                     .admit_per_second = 1,
                                     .clock = hf_clock_tick(&wall_clock),
                                     .allocator = schedule_allocator()};
    schedule_assert(hf_room_create(&options, &r->room, NULL) == HF_OK);
    for (const char *call = "j1j2j3"; *call; call += 2)
        (void)act(r->room, call, &(hf_visit){0});
}

static void run_step_back(void *context, unsigned thread)
{
    const race *r = context;
    if (thread == 0)
        hf_tick_set(&wall_clock, 0);
    schedule_assert(act(r->room, "p3", &(hf_visit){0}) == HF_OK);
}

static void check_step_back(void *context)
{
    race *r = context;
    for (uint64_t second = 0; second < 2; second++) {
        hf_tick_set(&wall_clock, second * 1000);
        schedule_assert(hf_room_get_stats(r->room, &r->stats) == HF_OK);
        schedule_assert(r->stats.admitted == 1 + second);
    }
}

static bool explore_step_back(void)
{
    static race r;
    schedule_case test = {.name = "two polls meet a step back",
                          .context = &r,
                          .setup = setup_step_back,
                          .run = run_step_back,
                          .check = check_step_back,
                          .threads = 2,
                          .preemptions = 2};
    if (!schedule_explore(&test))
        return false;
    test.preemptions = 1;
    test.freeze = true;
    return schedule_explore(&test);
}

static bool explore(race *r, uint64_t seed)
{
    hf_room_options *options = &r->options;
    options->max_visitors = 3;
    options->admit_per_second = 1;
    options->waiting_ttl_ms = options->arrival_ttl_ms = options->active_ttl_ms = 5000;
    options->seed = seed;
    schedule_case test = {
        .name = r->name,
        .context = r,
        .setup = setup,
        .run = run,
        .check = options->opens_in_ms ? check_opening : check,
        .threads = r->scripts[2] ? 3 : 2,
        .preemptions = r->deep && FEWER == 1 ? 2 : 1,
        .random_runs = 1000 / FEWER,
    };
    if (!schedule_explore(&test))
        return false;
    test.preemptions = 0;
    test.freeze = true;
    return schedule_explore(&test);
}

int main(void)
{
    bool passed = explore_step_back();
    for (race *r = races; r < races + sizeof races / sizeof *races; r++)
        for (uint64_t seed = 1; seed <= (r->options.opens_in_ms ? 3 : 1); seed++)
            passed &= explore(r, seed);
    schedule_print_totals();
    return !passed;
}
