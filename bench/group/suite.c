/* Season tickets: one bundle over the 19 games of a group, and what it costs those who want one. */
#include "driver/picks.h"
#include "sale/client.h"

#include <stdlib.h>

enum {
    GAMES = 19,
    GROUND_SEATS = 20000,
    PAIR = 2,
    WARM_UP_STEPS = 500,
    SEASON_BATCH = 16,
    KEPT_SEASONS = 8,
};

typedef struct league {
    hf_group *group;
    hf_sale *games[GAMES];
} league;

/* The same lines in every game. */
typedef struct season {
    hf_line lines[PAIR];
    hf_part parts[GAMES];
    hf_bundle bundle;
    hf_hold holds[GAMES];
} season;

static void destroy_league(void *store)
{
    league *l = store;
    for (uint32_t game = 0; game < GAMES; game++)
        hf_sale_destroy(l->games[game]);
    hf_group_destroy(l->group);
    free(l);
}

static void *create_league(const void *venue)
{
    league *l = bench_allocate(1, sizeof *l);
    hf_error error;
    hf_status status =
        hf_group_create(&(hf_group_options){.clock = clock_for_engine()}, &l->group, &error);
    for (uint32_t game = 0; game < GAMES && status == HF_OK; game++)
        status = hf_sale_create(&(hf_sale_options){.venue = venue, .group = l->group},
                                &l->games[game], &error);
    if (status == HF_OK)
        return l;
    bench_fail("%s", error.message);
    destroy_league(l);
    return NULL;
}

static const variant holdfast = {
    .name = HOLDFAST_VARIANT,
    .ours = true,
    .summary = "19 sales of 20,000 seats in one group",
    .family = FAMILY_GROUP,
    .create = create_league,
    .destroy = destroy_league,
};
REGISTER_VARIANT(holdfast)

static void pick_pair(worker *w, hf_line *lines)
{
    lines[0].id = next_pick(w) * PAIR;
    lines[1].id = lines[0].id + 1;
}

static void season_init(season *s, const worker *w, uint32_t line_count)
{
    const league *l = w->handle;
    s->lines[0] = seat_line(0);
    s->lines[1] = seat_line(1);
    for (uint32_t game = 0; game < GAMES; game++)
        s->parts[game] =
            (hf_part){.sale = l->games[game], .lines = s->lines, .line_count = line_count};
    s->bundle = (hf_bundle){
        .buyer = holder_of(w), .ttl_ms = LONG_TTL_MS, .parts = s->parts, .part_count = GAMES};
}

static bool hold_season(worker *w, season *s)
{
    const league *l = w->handle;
    hf_status status;
    while ((status = hf_group_hold(l->group, &s->bundle, s->holds, NULL)) != HF_OK)
        if (!must_ask_again(w, status))
            return false;
    w->counts.grants++;
    return true;
}

ALWAYS_INLINE bool hold_game(worker *w, hf_sale *game, const hf_request *request, hf_hold *out)
{
    hf_status status;
    while ((status = hf_sale_hold(game, request, out, NULL)) != HF_OK)
        if (!must_ask_again(w, status))
            return false;
    return true;
}

ALWAYS_INLINE void release(worker *w, hf_sale *game, hf_hold_id id)
{
    expect_accepted(w, hf_sale_release(game, id, HF_ANY_REVISION), "release");
    w->counts.others++;
}

static bool named_seasons(worker *w, uint32_t count)
{
    season s;
    season_init(&s, w, PAIR);
    for (; count; count--) {
        pick_pair(w, s.lines);
        if (hold_season(w, &s))
            release(w, s.parts[0].sale, s.holds[0].id);
    }
    return true;
}

static bool best_seasons(worker *w, uint32_t count)
{
    season s;
    season_init(&s, w, 1);
    s.lines[0] = (hf_line){.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = PAIR};
    s.bundle.flags = HF_SAME_SEATS;
    for (; count; count--)
        if (hold_season(w, &s))
            release(w, s.parts[0].sale, s.holds[0].id);
    return true;
}

/* All 19 count as one grant, so that the rate compares with that of bundles. */
static bool seasons_of_single_holds(worker *w, uint32_t count)
{
    const league *l = w->handle;
    hf_line lines[PAIR] = {seat_line(0), seat_line(1)};
    const hf_request request = request_for(w, lines, PAIR);
    hf_hold holds[GAMES];
    for (; count; count--) {
        pick_pair(w, lines);
        uint32_t held = 0;
        while (held < GAMES && hold_game(w, l->games[held], &request, &holds[held]))
            held++;
        w->counts.grants += held == GAMES;
        for (uint32_t game = 0; game < held; game++)
            release(w, l->games[game], holds[game].id);
    }
    return true;
}

static bool single_games(worker *w, uint32_t count)
{
    const league *l = w->handle;
    hf_line lines[PAIR] = {seat_line(0), seat_line(1)};
    const hf_request request = request_for(w, lines, PAIR);
    hf_hold hold;
    for (; count; count--) {
        hf_sale *game = l->games[w->position++ % GAMES];
        pick_pair(w, lines);
        if (!hold_game(w, game, &request, &hold))
            continue;
        w->counts.grants++;
        release(w, game, hold.id);
    }
    return true;
}

static bool single_games_beside_seasons(worker *w, uint32_t count)
{
    return w->index == 0 ? named_seasons(w, count) : single_games(w, count);
}

static void prepare(trial *t)
{
    picks_draw(t, GROUND_SEATS / PAIR, 0);
    if (!trial_create_store(t, venue_generated(GROUND_SEATS)->venue, GROUND_SEATS))
        return;
    /* So that nothing is timed while it faults its memory in, or builds an index. */
    seasons_of_single_holds(t->main_worker, WARM_UP_STEPS);
    t->workload->steps(t->main_worker, WARM_UP_STEPS);
}

/* Every thread tries for the same seats, and buys what it gets through the last game's part. */
static void buy_some_seasons(worker *w)
{
    season s;
    season_init(&s, w, PAIR);
    for (uint32_t first = 0; first < KEPT_SEASONS * PAIR; first += PAIR) {
        s.lines[0].id = first;
        s.lines[1].id = first + 1;
        if (!hold_season(w, &s))
            continue;
        const hf_status status =
            hf_sale_confirm(s.parts[GAMES - 1].sale, s.holds[GAMES - 1].id, HF_ANY_REVISION, NULL);
        expect_accepted(w, status, "confirm");
        expect_seat(w, first, HF_SEAT_SOLD);
        expect_seat(w, first + 1, HF_SEAT_SOLD);
    }
}

static void check_every_game(trial *t)
{
    const league *l = t->store;
    uint8_t *states = bench_allocate(t->seats, sizeof *states);
    for (uint32_t game = 0; game < GAMES; game++) {
        if (bench_expect_ok(hf_sale_seat_states(l->games[game], 0, t->seats, states),
                            "hf_sale_seat_states"))
            check_expected_seats(t, states, NULL);
        sale_audit(l->games[game]);
    }
    free(states);
}

static const workload_hooks hooks = {prepare, buy_some_seasons, check_every_game};

static const workload workloads[] = {
    {"season-singles", "hold a pair in each of 19 games, one call a game, and release them", &hooks,
     seasons_of_single_holds, .batch = SEASON_BATCH, .extra = true},
    {"season", "hold and release a pair in 19 games, as one bundle", &hooks, named_seasons,
     .batch = SEASON_BATCH, .extra = true, .compare_with = "season-singles"},
    {"season-best", "season, for the best pair that is free in every game", &hooks, best_seasons,
     .batch = SEASON_BATCH, .extra = true, .compare_with = "season"},
    {"game-beside-games",
     "hold and release a pair in one game, while one more thread does the same", &hooks,
     single_games, .has_neighbour = true, .min_threads = 2, .extra = true},
    {"game-beside-seasons", "hold and release a pair in one game, while one thread sells seasons",
     &hooks, single_games_beside_seasons, .has_neighbour = true, .min_threads = 2, .extra = true,
     .compare_with = "game-beside-games"},
};

const suite seasons_suite = {"seasons", FAMILY_GROUP, workloads, COUNT_OF(workloads)};
