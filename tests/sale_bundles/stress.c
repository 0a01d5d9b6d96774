/* Real threads take, sell and give back bundles over four games, while a cup game is made and
 * destroyed. Whoever has a seat sold marks it with a plain store, so selling it twice is a data
 * race. */
#include "sale_concurrency/workers.h"
#include "support/random.h"

#include <holdfast/group.h>

#include <stdatomic.h>

enum {
    GAMES = 4,
    THREADS = 4,
    ROUNDS = 24000 / FEWER,
    SLOTS = 4
};

static hf_venue *venue;
static hf_group *group;
static hf_sale *games[GAMES];
static uint64_t seed;
static uint32_t seat_owner[GAMES][SEATS];
static _Atomic hf_hold_id slots[GAMES][SLOTS]; /* parts that every thread meddles with */
static atomic_ulong seasons_sold, cups_sold;

typedef struct season {
    uint32_t count, games[GAMES];
    hf_hold holds[GAMES];
    hf_line granted[GAMES][4];
} season;

static hf_sale *open_game(void)
{
    const hf_sale_options options = {
        .venue = venue, .group = group, .buyer_limit = 12, .max_holds = 40, .max_expired = 4};
    hf_sale *sale;
    CHECK(hf_sale_create(&options, &sale, NULL) == HF_OK);
    return sale;
}

/* Some games, in any order. `cup`, if it is given, stands in for the last. */
static bool hold_season(season *s, hf_sale *cup, uint64_t *random)
{
    const bool same = random_below(random, 2);
    const hf_line lines[] = {same ? (hf_line)BEST(2, 0) : (hf_line)SEAT(random_below(random, 12)),
                             POOL(PIT, 1)};
    const uint32_t first = random_below(random, GAMES),
                   step = random_below(random, 2) ? 1 : GAMES - 1;
    hf_part parts[GAMES];
    s->count = 2 + random_below(random, GAMES - 1);
    for (uint32_t i = 0; i < s->count; i++) {
        s->games[i] = (first + i * step) % GAMES;
        parts[i] = (hf_part){cup && i == s->count - 1 ? cup : games[s->games[i]], lines, 2,
                             s->granted[i], 4};
    }
    const hf_bundle bundle = {.buyer = 1 + random_below(random, 6),
                              .ttl_ms = 1 + random_below(random, 6),
                              .parts = parts,
                              .part_count = s->count,
                              .flags = same ? HF_SAME_SEATS : 0};
    if (hf_group_hold(group, &bundle, s->holds, NULL) != HF_OK)
        return false;
    for (uint32_t i = 0; i < s->count; i++)
        CHECK(s->granted[i]->id == s->granted[0]->id);
    return true;
}

/* Every part must have had the same fate. Sold ones are given back. */
static void settle(const season *s, bool sold, uint32_t number)
{
    for (uint32_t i = 0; i < s->count; i++) {
        uint32_t *owner = &seat_owner[s->games[i]][s->granted[i]->id];
        if (sold) {
            CHECK(*owner == 0);
            *owner = number + 1;
        }
    }
    for (uint32_t i = 0; i < s->count; i++) {
        uint32_t *owner = &seat_owner[s->games[i]][s->granted[i]->id];
        if (sold) {
            CHECK(*owner == number + 1);
            *owner = 0;
        }
        CHECK(hf_sale_cancel(games[s->games[i]], s->holds[i].id, HF_ANY_REVISION) ==
              (sold ? HF_OK : HF_GONE));
    }
}

static void sell_a_season(uint64_t *random, uint32_t number)
{
    season s;
    if (!hold_season(&s, NULL, random))
        return;
    uint32_t part = random_below(random, s.count);
    atomic_store_explicit(&slots[s.games[part]][random_below(random, SLOTS)], s.holds[part].id,
                          memory_order_relaxed);
    if (!random_below(random, 4))
        pass_ms(1);
    if (!random_below(random, 8))
        return; /* it is left to lapse */
    part = random_below(random, s.count);
    const hf_status status = hf_sale_confirm(games[s.games[part]], s.holds[part].id, 1, NULL);
    CHECK(status == HF_OK || status == HF_GONE);
    settle(&s, status == HF_OK, number);
    atomic_fetch_add_explicit(&seasons_sold, status == HF_OK, memory_order_relaxed);
}

static void meddle(uint64_t *random)
{
    const uint32_t game = random_below(random, GAMES);
    const hf_hold_id id =
        atomic_load_explicit(&slots[game][random_below(random, SLOTS)], memory_order_relaxed);
    hf_part_id parts[GAMES];
    uint32_t count;
    hf_hold out;
    (void)hf_sale_renew(games[game], id, 3, NULL);
    if (hf_sale_get_bundle(games[game], id, parts, GAMES, &count) == HF_OK &&
        !random_below(random, 2))
        (void)hf_sale_release(parts[count - 1].sale, parts[count - 1].id, HF_ANY_REVISION);
    (void)hf_sale_take_expired(games[game], &out, NULL, 0);
    (void)hf_sale_hold(games[game], &(hf_request){.buyer = 9, .ttl_ms = 1, LINES(BEST(1, 0))}, &out,
                       NULL);
}

/* Others meet the bundles' other parts as rivals, and expire them, while the cup is destroyed. */
static void call_off_a_cup(uint64_t *random)
{
    hf_sale *cup = open_game();
    season s;
    hf_hold out;
    const bool held = hold_season(&s, cup, random);
    pass_ms(random_below(random, 4));
    hf_sale_destroy(cup);
    for (uint32_t i = 0; held && i + 1 < s.count; i++)
        CHECK(hf_sale_inspect(games[s.games[i]], s.holds[i].id, &out, NULL, 0) == HF_GONE);
    atomic_fetch_add_explicit(&cups_sold, held, memory_order_relaxed);
}

static void work(uint32_t number)
{
    uint64_t random = seed + number * UINT64_C(1000003);
    for (uint32_t i = 0; i < ROUNDS; i++) {
        sell_a_season(&random, number);
        meddle(&random);
        if (number == 0 && i % 16 == 0)
            call_off_a_cup(&random);
        if (i % 8 == 0)
            pass_ms(1);
    }
}

int main(void)
{
    seed = test_seed("bundle_stress");
    venue = small_venue();
    CHECK(hf_group_create(
              &(hf_group_options){.clock = hf_clock_tick(&manual_time), .max_bundles = 32}, &group,
              NULL) == HF_OK);
    for (uint32_t i = 0; i < GAMES; i++)
        games[i] = open_game();
    run_threads(THREADS, work);
    CHECK(seasons_sold > 0 && cups_sold > 0);
    pass_ms(10);
    for (uint32_t i = 0; i < GAMES; i++) {
        audit(games[i]);
        CHECK(count_of(games[i], HF_SCOPE_SALE, 0).free == SEATS + PIT_UNITS + LAWN_UNITS);
    }
    for (uint32_t i = 0; i < GAMES; i++)
        close_sale(games[i]);
    hf_group_destroy(group);
    hf_venue_destroy(venue);
    return 0;
}
