/* Downtime, and the notices of holds that lapse. */
#include "store/support.h"
#include "store/system_clock.h"

#include <criterion/criterion.h>

TestSuite(time, .init = enter_scratch, .fini = leave_scratch);

enum {
    HOUR_S = 3600
};

static const hf_store_options by_hand = {.flush_ms = NEVER_FLUSH};

/* Rounded, because the system's clock also moves by itself. */
static uint64_t hours(uint64_t ms)
{
    return (ms + HOUR_MS / 2) / HOUR_MS;
}

static hf_store *store_with_a_cart_of_ten_hours(hf_hold_id *id)
{
    hf_store *store = open_on_system_clock(by_hand);
    *id = take_seat(add_sale(store, "gig", (hf_sale_options){0}), 0, 10 * HOUR_MS);
    OK(hf_store_sync(store, NULL));
    return store;
}

Test(time, idle_time_and_downtime_each_count_once)
{
    hf_hold_id id;
    hf_store *store = store_with_a_cart_of_ten_hours(&id);
    for (uint64_t passed = 3; passed <= 9; passed += 3) {
        system_clock_pass(HOUR_S);
        if (passed == 6)
            OK(hf_store_close(store, NULL));
        else
            crash(store);
        system_clock_step_wall(2L * HOUR_S);
        store = open_on_system_clock(by_hand);
        const hf_hold hold = look_at(find_sale(store, "gig"), id);
        cr_assert_eq(hours(hold.ms_left), 10 - passed);
        cr_assert_eq(hours(hold.age_ms), passed);
    }
    OK(hf_store_close(store, NULL));
}

Test(time, a_wall_clock_that_went_back_gives_no_time_and_revives_nothing)
{
    hf_hold_id id;
    hf_store *store = store_with_a_cart_of_ten_hours(&id);
    system_clock_pass(HOUR_S);
    OK(hf_store_sync(store, NULL));
    crash(store);
    system_clock_step_wall(-5L * HOUR_S);
    store = open_on_system_clock(by_hand);
    cr_assert_eq(stats_of(store).downtime_ms, 0);
    cr_assert_eq(hours(look_at(find_sale(store, "gig"), id).ms_left), 9);
    crash(store);

    system_clock_step_wall(20L * HOUR_S);
    crash(open_on_system_clock(by_hand));
    system_clock_step_wall(-20L * HOUR_S);
    store = open_on_system_clock(by_hand);
    cr_assert_eq(look_at(find_sale(store, "gig"), id).id, 0);
    OK(hf_store_close(store, NULL));
}

Test(time, on_a_hosts_clock_only_the_time_while_open_counts)
{
    hf_tick_set(&tick, 5000);
    hf_store *store = open_on_tick(by_hand);
    const hf_hold_id id = take_seat(add_sale(store, "gig", (hf_sale_options){0}), 0, 1000);
    OK(hf_store_sync(store, NULL));
    hf_tick_set(&tick, 5300);
    OK(hf_store_sync(store, NULL));
    crash(store);

    system_clock_step_wall(HOUR_S);
    hf_tick_set(&tick, 7);
    store = open_on_tick(by_hand);
    cr_assert_eq(look_at(find_sale(store, "gig"), id).ms_left, 700);
    hf_tick_set(&tick, 107);
    OK(hf_store_close(store, NULL));

    hf_tick_set(&tick, UINT64_C(1) << 60);
    store = open_on_tick(by_hand);
    const hf_hold hold = look_at(find_sale(store, "gig"), id);
    cr_assert(hold.ms_left == 600 && hold.age_ms == 400);
    OK(hf_store_close(store, NULL));
}

Test(time, a_store_with_no_carts_writes_nothing_while_idle)
{
    hf_store *store = open_on_tick(by_hand);
    take_seat(add_sale(store, "gig", (hf_sale_options){0}), 0, 0);
    OK(hf_store_sync(store, NULL));
    const uint64_t commits = stats_of(store).commits;
    hf_tick_set(&tick, HOUR_MS);
    OK(hf_store_sync(store, NULL));
    cr_assert_eq(stats_of(store).commits, commits);
    OK(hf_store_close(store, NULL));
}

static uint32_t take_notices(hf_sale *sale, uint32_t most)
{
    uint32_t count = 0;
    for (hf_hold notice; count < most && hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK;)
        count++;
    return count;
}

Test(time, each_hold_that_lapses_in_downtime_gives_one_notice_however_many_do)
{
    enum {
        HOLDS = 5000
    };
    hf_store *store = open_on_system_clock(by_hand);
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){.max_holds = HOLDS, .max_expired = 8});
    for (int i = 0; i < HOLDS; i++)
        take_unit(sale, HOUR_MS);
    OK(hf_sale_set_limit(sale, HF_SCOPE_AREA, POOL, 77));
    OK(hf_store_close(store, NULL));
    system_clock_step_wall(2L * HOUR_S);

    /* Counting expires them all at once, before any notice is taken. */
    store = open_on_system_clock(by_hand);
    cr_assert_eq(count_of(find_sale(store, "gig")).held, 0);
    cr_assert_eq(take_notices(find_sale(store, "gig"), 1000), 1000);
    OK(hf_store_sync(store, NULL));
    crash(store);

    store = open_on_system_clock((hf_store_options){.checkpoint_bytes = 1});
    cr_assert_eq(take_notices(find_sale(store, "gig"), 1000), 1000);
    OK(hf_store_close(store, NULL));

    store = open_on_system_clock(by_hand);
    cr_assert_eq(take_notices(find_sale(store, "gig"), HOLDS), HOLDS - 2000);
    cr_assert_eq(count_of(find_sale(store, "gig")).limit, SEATS + 77);
    OK(hf_store_close(store, NULL));
}

Test(time, pending_notices_keep_their_lines)
{
    for (uint64_t checkpoint_bytes = 0; checkpoint_bytes < 2; checkpoint_bytes++) {
        hf_store *store = open_on_tick((hf_store_options){.checkpoint_bytes = checkpoint_bytes});
        hf_sale *sale = add_sale(store, "gig", (hf_sale_options){.max_expired = 64});
        hf_tick_set(&tick, 1000 * checkpoint_bytes);
        for (uint32_t seat = 0; seat < 20; seat++)
            take_seat(sale, seat, 20 - seat);
        for (uint64_t ms = 1; ms <= 20; ms++) {
            hf_tick_set(&tick, 1000 * checkpoint_bytes + ms);
            cr_assert_eq(hf_sale_sweep(sale, 9), 1);
        }
        OK(hf_store_close(store, NULL));

        store = open_on_tick(by_hand);
        uint32_t seats = 0;
        for (int i = 0; i < 20; i++) {
            hf_hold notice;
            hf_line line;
            OK(hf_sale_take_expired(find_sale(store, "gig"), &notice, &line, 1));
            seats |= 1u << line.id;
        }
        cr_assert_eq(seats, (1u << 20) - 1);
        OK(hf_store_remove_sale(store, "gig", NULL));
        OK(hf_store_close(store, NULL));
    }
}
