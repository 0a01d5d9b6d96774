#include "support/random.h"

#include <holdfast/room.h>

#include <criterion/criterion.h>
#include <string.h>

static hf_tick tick;
static hf_room *room;

static void close_room(void)
{
    hf_error error;
    if (room && hf_room_audit(room, &error) != HF_OK)
        abort();
    hf_room_destroy(room);
    room = NULL;
}

TestSuite(room, .fini = close_room);

static void open_room(hf_room_options options)
{
    close_room();
    hf_tick_set(&tick, 0);
    options.clock = hf_clock_tick(&tick);
    cr_assert_eq(hf_room_create(&options, &room, NULL), HF_OK);
}

#define OPEN(...) open_room((hf_room_options){__VA_ARGS__})

static hf_visit join(uint64_t visitor)
{
    hf_visit visit;
    if (hf_room_join(room, visitor, &visit) != HF_OK)
        cr_assert_fail("visitor %" PRIu64 " could not join", visitor);
    return visit;
}

static void join_all(uint64_t first, uint64_t last)
{
    for (uint64_t visitor = first; visitor <= last; visitor++)
        join(visitor);
}

/* The state is 0 for one who has gone. */
static hf_visit ask(uint64_t visitor)
{
    hf_visit visit = {0};
    (void)hf_room_poll(room, visitor, &visit);
    return visit;
}

static hf_room_stats stats_at(uint64_t now_ms)
{
    hf_room_stats stats;
    hf_tick_set(&tick, now_ms);
    cr_assert_eq(hf_room_get_stats(room, &stats), HF_OK);
    return stats;
}

Test(room, those_who_leave_the_middle_of_the_queue_hold_nobody_up)
{
    OPEN(.admit_per_second = 10, .batch = 10, .max_active = 10);
    join_all(1, 30);
    cr_assert_eq(ask(21).position, 11);
    for (uint64_t visitor = 11; visitor <= 20; visitor++)
        cr_assert_eq(hf_room_leave(room, visitor), HF_OK);
    cr_assert_eq(ask(21).position, 1);
    cr_assert_eq(stats_at(1000).active, 10);
    for (uint64_t visitor = 1; visitor <= 10; visitor++) {
        cr_assert_eq(ask(visitor + 20).state, HF_VISIT_WAITING);
        cr_assert_eq(hf_room_leave(room, visitor), HF_OK);
        cr_assert_eq(ask(visitor + 20).state, HF_VISIT_ADMITTED);
    }
    cr_assert_eq(stats_at(1000).waiting, 0);
    cr_assert_eq(stats_at(1000).active, 10);
}

Test(room, joining_twice_keeps_one_place_and_leaving_gives_it_up)
{
    OPEN(.admit_per_second = 1);
    join_all(1, 4);
    cr_assert(join(3).repeat);
    cr_assert_eq(join(3).position, 2);
    cr_assert_eq(hf_room_leave(room, 3), HF_OK);
    cr_assert_eq(hf_room_leave(room, 3), HF_GONE);
    cr_assert_eq(join(3).position, 3);
    cr_assert_eq(ask(3 + (1ULL << 38)).state, 0);
}

Test(room, turns_come_at_the_rate_in_batches_and_when_estimated)
{
    OPEN(.admit_per_second = 2, .batch = 5);
    join_all(1, 20);
    cr_assert_eq(ask(10).wait_ms, 2500);
    cr_assert_eq(ask(11).wait_ms, 5000);
    cr_assert_eq(stats_at(2499).admitted, 5);
    cr_assert_eq(stats_at(2500).admitted, 10);
    cr_assert_eq(stats_at(4999).admitted, 10);
    cr_assert_eq(ask(11).wait_ms, 1);
    cr_assert_eq(stats_at(7499).admitted, 15);
}

Test(room, a_jump_gives_the_turns_that_had_owners_and_saves_no_others)
{
    OPEN(.admit_per_second = 10, .burst = 3);
    hf_tick_set(&tick, 3600000);
    join_all(1, 200);
    cr_assert_eq(stats_at(3600000).admitted, 3);
    cr_assert_eq(stats_at(3605000).admitted, 53);
    cr_assert_eq(hf_room_set_paused(room, true), HF_OK);
    cr_assert_eq(ask(100).wait_ms, HF_ROOM_WAIT_UNKNOWN);
    cr_assert_eq(stats_at(3615000).admitted, 53);
    cr_assert_eq(hf_room_set_paused(room, false), HF_OK);
    cr_assert_eq(stats_at(3615000).admitted, 56);
}

Test(room, a_capped_wait_follows_how_long_visitors_stay)
{
    OPEN(.admit_per_second = 1000, .burst = 2, .max_active = 2);
    join_all(1, 14);
    hf_tick_set(&tick, 8000);
    cr_assert_eq(hf_room_leave(room, 1), HF_OK);
    cr_assert_eq(hf_room_leave(room, 2), HF_OK);
    cr_assert_eq(ask(14).position, 10);
    cr_assert_eq(ask(14).wait_ms, 40000);
}

Test(room, admission_slides_and_a_no_show_gives_way)
{
    OPEN(.admit_per_second = 1000, .max_active = 1, .arrival_ttl_ms = 100, .active_ttl_ms = 1000);
    join_all(1, 3);
    hf_tick_set(&tick, 999);
    cr_assert_eq(ask(1).ms_left, 1000);
    cr_assert_eq(stats_at(1998).admitted, 1);
    cr_assert_eq(stats_at(1999).admitted, 2);
    cr_assert_eq(ask(1).state, 0);
    cr_assert_eq(stats_at(2098).admitted, 2);
    hf_tick_set(&tick, 2099);
    cr_assert_eq(ask(3).state, HF_VISIT_ADMITTED);
    hf_tick_set(&tick, 0);
    cr_assert_eq(ask(2).state, 0, "a clock that steps back revives nobody");
}

#define WALL_MS UINT64_C(1700000000000)
#define MINUTE_MS UINT64_C(60000)

/* Like OPEN, on a clock that reads WALL_MS. */
static void open_on_wall_clock(hf_room_options options)
{
    close_room();
    hf_tick_set(&tick, WALL_MS);
    options.clock = hf_clock_tick(&tick);
    cr_assert_eq(hf_room_create(&options, &room, NULL), HF_OK);
}

Test(room, turns_keep_coming_after_the_clock_steps_back)
{
    /* To a time after the room's creation, before it, and before any deadline could express. */
    const uint64_t steps_ms[] = {1001, 10 * MINUTE_MS, 120 * MINUTE_MS, WALL_MS};
    for (size_t i = 0; i < sizeof steps_ms / sizeof *steps_ms; i++) {
        open_on_wall_clock((hf_room_options){.admit_per_second = 10});
        uint64_t now_ms = WALL_MS + 60 * MINUTE_MS;
        hf_tick_set(&tick, now_ms);
        join_all(1, 200);
        cr_assert_eq(stats_at(now_ms += 1000).admitted, 11);
        cr_assert_eq(stats_at(now_ms -= steps_ms[i]).admitted, 11);
        cr_assert_eq(stats_at(now_ms += 1000).admitted, 21);
        cr_assert_eq(stats_at(now_ms -= 2000).admitted, 21);
        cr_assert_eq(stats_at(now_ms + 100).admitted, 22);
    }
}

Test(room, a_step_back_does_not_let_a_no_show_keep_the_room_at_its_cap)
{
    open_on_wall_clock((hf_room_options){.admit_per_second = 10,
                                         .max_active = 1,
                                         .waiting_ttl_ms = 60 * MINUTE_MS,
                                         .arrival_ttl_ms = 20 * MINUTE_MS,
                                         .active_ttl_ms = 20 * MINUTE_MS});
    join_all(1, 2);
    /* A poll that changes nothing but a lease is the last call before the step. */
    hf_tick_set(&tick, WALL_MS + 19 * MINUTE_MS);
    cr_assert_eq(ask(2).position, 1);
    cr_assert_eq(stats_at(WALL_MS + 9 * MINUTE_MS).admitted, 1);
    cr_assert_eq(stats_at(WALL_MS + 10 * MINUTE_MS - 1).admitted, 1);
    cr_assert_eq(stats_at(WALL_MS + 10 * MINUTE_MS).admitted, 2);
}

Test(room, a_step_back_does_not_put_off_the_opening)
{
    open_on_wall_clock((hf_room_options){.admit_per_second = 10, .opens_in_ms = 5000});
    join(1);
    cr_assert_eq(stats_at(WALL_MS + 2000).opens_in_ms, 3000);
    cr_assert_eq(stats_at(WALL_MS - 10 * MINUTE_MS).opens_in_ms, 3000);
    cr_assert_eq(stats_at(WALL_MS - 10 * MINUTE_MS + 3000).admitted, 1);
}

Test(room, the_room_goes_on_after_a_reading_that_is_out_of_range)
{
    OPEN(.admit_per_second = 10);
    join_all(1, 200);
    cr_assert_eq(stats_at(UINT64_MAX).waiting, 199);
    cr_assert_eq(stats_at(1000).admitted, 11);
}

Test(room, a_clock_that_wavers_earns_no_turns)
{
    OPEN(.admit_per_second = 10);
    join_all(1, 200);
    for (int i = 0; i < 10; i++) {
        cr_assert_eq(stats_at(2000).admitted, 21);
        cr_assert_eq(stats_at(1000).admitted, 21);
    }
}

Test(room, silent_waiters_use_no_turns_and_a_full_room_takes_their_places)
{
    OPEN(.max_visitors = 1000, .admit_per_second = 1, .waiting_ttl_ms = 500);
    join_all(1, 1000);
    hf_visit visit;
    cr_assert_eq(hf_room_join(room, 1001, &visit), HF_FULL);
    cr_assert(join(1000).repeat);
    hf_tick_set(&tick, 600);
    join(1001);
    hf_tick_set(&tick, 1000);
    cr_assert_eq(ask(1001).state, HF_VISIT_ADMITTED);
    cr_assert_eq(stats_at(1000).lapsed_waiting, 999);
    cr_assert_eq(stats_at(1000).refused_full, 1);
}

Test(room, churn_behind_a_stuck_front_never_fills_the_room_or_reorders_it)
{
    OPEN(.max_visitors = 300, .admit_per_second = 1);
    cr_assert_eq(hf_room_set_max_active(room, 0), HF_OK);
    uint32_t stayers = 0;
    for (uint64_t visitor = 1; visitor <= 29900; visitor++) {
        if (join(visitor).position != stayers + 1)
            cr_assert_fail("visitor %" PRIu64 " is not last", visitor);
        if (visitor % 100 == 0)
            stayers++;
        else
            (void)hf_room_leave(room, visitor);
    }
    for (uint32_t i = 1; i <= stayers; i++)
        cr_assert_eq(ask(i * 100ULL).position, i);
}

/* Of 4,000 rooms, each of 5 early visitors should have each position in 800, give or take 25. */
Test(room, arriving_early_or_again_gains_nothing_and_latecomers_go_behind)
{
    uint64_t random = test_seed("room_shuffle");
    int times[5][5] = {{0}};
    for (int run = 0; run < 4000; run++) {
        OPEN(.max_visitors = 8, .admit_per_second = 1, .opens_in_ms = 1000,
             .seed = random_next(&random));
        (void)hf_room_set_paused(room, true);
        join_all(1, 4);
        for (int again = 0; again < run % 12; again++) {
            (void)hf_room_leave(room, 2);
            join(2);
        }
        hf_tick_set(&tick, 999);
        const hf_visit early = join(5);
        hf_tick_set(&tick, 1000);
        if (early.state != HF_VISIT_EARLY || early.position || early.wait_ms != 1 ||
            join(6).position != 6)
            cr_assert_fail("run %d", run);
        for (int visitor = 1; visitor <= 5; visitor++)
            times[visitor - 1][ask(visitor).position - 1]++;
    }
    for (int i = 0; i < 25; i++)
        cr_assert_lt(abs(times[i / 5][i % 5] - 800), 170);
}

static uint64_t order_for(uint64_t seed)
{
    OPEN(.admit_per_second = 1, .opens_in_ms = 10, .seed = seed);
    join_all(1, 40);
    cr_assert_eq(stats_at(9).opens_in_ms, 1);
    cr_assert_eq(stats_at(9).admitted, 0);
    cr_assert_eq(stats_at(2010).admitted, 3);
    uint64_t order = 0;
    for (uint64_t visitor = 1; visitor <= 40; visitor++)
        order = order * 41 + ask(visitor).position;
    return order;
}

Test(room, only_a_seed_repeats_a_shuffle)
{
    /* Recorded with release 0.1 on x86-64. Every release and machine must repeat it. */
    cr_assert_eq(order_for(7), UINT64_C(14181201767237435183));
    cr_assert_neq(order_for(7), order_for(8));
    cr_assert_neq(order_for(0), order_for(0));
}

Test(room, large_rooms_keep_exact_positions)
{
    OPEN(.max_visitors = HF_ROOM_MAX_VISITORS, .admit_per_second = 1000);
    for (uint64_t i = 1; i <= 140000; i++)
        join(i << 40);
    cr_assert_eq(ask(140000ULL << 40).position, 139999);
    cr_assert_eq(stats_at(20000).admitted, 20001);
    cr_assert_eq(ask(140000ULL << 40).position, 119999);
    cr_assert_eq(stats_at(400000).waiting, 0);
}

/* A shuffled join and an admission write the most cells, and more where the trees are tallest. */
Test(room, the_largest_changes_fit_in_a_transaction)
{
    OPEN(.max_visitors = HF_ROOM_MAX_VISITORS, .admit_per_second = 1000, .opens_in_ms = 100);
    join_all(UINT64_MAX - 100, UINT64_MAX - 1);
    cr_assert_eq(stats_at(200).admitted, 100);
}

static void *no_memory(void *context, size_t size)
{
    (void)context, (void)size;
    return NULL;
}

static void never_released(void *context, void *memory, size_t size)
{
    (void)context, (void)memory, (void)size;
    abort();
}

Test(room, bad_options_are_refused_by_name)
{
    const struct {
        hf_room_options options;
        hf_status status;
        const char *cause;
    } cases[] = {
        {{0}, HF_INVALID, "admit_per_second"},
        {{.admit_per_second = HF_ROOM_MAX_RATE + 1}, HF_INVALID, "admit_per_second"},
        {{.admit_per_second = 1, .batch = UINT32_MAX}, HF_INVALID, "batch"},
        {{.admit_per_second = 1, .burst = UINT32_MAX}, HF_INVALID, "burst"},
        {{.admit_per_second = 1, .max_visitors = UINT32_MAX}, HF_INVALID, "max_visitors"},
        {{.admit_per_second = 1, .opens_in_ms = 1700000000000}, HF_INVALID, "opens_in_ms"},
        {{.admit_per_second = 1, .allocator = {no_memory}}, HF_INVALID, "allocator"},
        {{.admit_per_second = 1, .allocator = {no_memory, never_released}}, HF_NO_MEMORY, "memory"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        hf_error error;
        cr_assert_eq(hf_room_create(&cases[i].options, &room, &error), cases[i].status);
        cr_assert(strstr(error.message, cases[i].cause), "%s", error.message);
        cr_assert_null(room);
    }
}

Test(room, bad_arguments_and_a_clock_out_of_range_change_nothing)
{
    OPEN(.admit_per_second = HF_ROOM_MAX_RATE, .active_ttl_ms = UINT32_MAX);
    hf_visit visit = {.position = 77};
    cr_assert_eq(hf_room_join(room, 0, &visit), HF_INVALID);
    cr_assert_eq(hf_room_join(room, 1, NULL), HF_INVALID);
    cr_assert_eq(hf_room_poll(NULL, 1, &visit), HF_INVALID);
    cr_assert_eq(hf_room_poll(room, 1, &visit), HF_GONE);
    cr_assert_eq(hf_room_leave(room, 0), HF_INVALID);
    cr_assert_eq(hf_room_set_rate(room, 0, 1), HF_INVALID);
    cr_assert_eq(hf_room_set_paused(NULL, true), HF_INVALID);
    cr_assert_eq(hf_room_get_stats(room, NULL), HF_INVALID);
    hf_tick_set(&tick, 8ULL * 366 * 24 * 3600 * 1000);
    cr_assert_eq(join(1).ms_left, UINT32_MAX);
    hf_tick_set(&tick, UINT64_MAX);
    cr_assert_eq(hf_room_join(room, 2, &visit), HF_CLOCK_RANGE);
    cr_assert_eq(visit.position, 77);
    cr_assert_eq(stats_at(UINT64_MAX).joined, 1);
}

Test(room, a_list_put_into_a_new_room_keeps_each_place_and_admission)
{
    uint64_t listed[100];
    uint32_t count, admitted;
    hf_visit before[101];
    OPEN(.admit_per_second = 10, .max_active = 5, .opens_in_ms = 1000);
    join_all(1, 100);
    (void)stats_at(2000);
    for (uint64_t visitor = 3; visitor <= 100; visitor += 3)
        cr_assert_eq(hf_room_leave(room, visitor), HF_OK);
    (void)stats_at(3000);
    for (uint64_t visitor = 1; visitor <= 100; visitor++)
        before[visitor] = ask(visitor);
    cr_assert_eq(hf_room_list(room, listed, 66, &count, &admitted), HF_NO_ROOM);
    cr_assert_eq(hf_room_list(room, listed, 67, &count, &admitted), HF_OK);
    cr_assert(count == 67 && admitted == 5);
    cr_assert_eq(hf_room_restore(room, listed, count, admitted), HF_INVALID);

    OPEN(.admit_per_second = 1, .max_visitors = 66);
    cr_assert_eq(hf_room_restore(room, listed, count, admitted), HF_FULL);
    cr_assert_eq(hf_room_restore(room, (uint64_t[]){4, 4}, 2, 0), HF_INVALID);
    OPEN(.admit_per_second = 1, .max_active = 2);
    cr_assert_eq(hf_room_restore(room, listed, count, admitted), HF_OK);
    cr_assert_eq(stats_at(59000).active, 5);
    for (uint64_t visitor = 1; visitor <= 100; visitor++) {
        const hf_visit now = ask(visitor);
        cr_assert(now.state == before[visitor].state && now.position == before[visitor].position);
    }
}
