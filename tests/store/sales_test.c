/* What comes back after a restart, and the list of sales. */
#include "store/support.h"

#include <holdfast/image.h>

#include <holdfast/catalog.h>

#include <criterion/criterion.h>
#include <string.h>

TestSuite(sales, .init = enter_scratch, .fini = leave_scratch);

static const hf_store_options by_hand = {.flush_ms = NEVER_FLUSH};

static void make_every_kind_of_change(hf_sale *sale)
{
    hf_hold hold;
    const hf_line two[] = {{HF_LINE_SEAT, 10, 1, 1}, {HF_LINE_POOL, POOL, 3, 1}};
    OK(hf_sale_renew(sale, take_seat(sale, 0, 100), 5000, NULL));
    OK(hf_sale_confirm(sale, take_seat(sale, 1, 100), 1, NULL));
    OK(hf_sale_release(sale, take_seat(sale, 2, 100), 1));
    OK(hf_sale_cancel(sale, take_seat(sale, 3, 0), 1));
    OK(hf_sale_amend(sale, &(hf_change){take_seat(sale, 4, 100), 1, two, 2}, &hold, NULL));
    OK(hf_sale_amend(sale, &(hf_change){take_seat(sale, 5, 100), 1}, &hold, NULL));
    OK(hf_sale_exchange(sale, &(hf_change){take_seat(sale, 6, 0), 1, two + 1, 1}, &hold, NULL));
    OK(try_take(sale, (hf_line){HF_LINE_BEST, 0, 15}, 0, &hold));
    OK(hf_sale_block(sale, 198));
    OK(hf_sale_block(sale, 199));
    OK(hf_sale_unblock(sale, 198));
    OK(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, 300));
    OK(hf_sale_set_limit(sale, HF_SCOPE_AREA, POOL, 2));
    OK(hf_sale_set_limit(sale, HF_SCOPE_QUOTA, 0, 0));
}

Test(sales, every_kind_of_change_comes_back_from_batches_and_from_a_checkpoint)
{
    hf_store *store = open_on_tick(by_hand);
    make_every_kind_of_change(add_sale(store, "gig", (hf_sale_options){0}));
    const uint64_t before = digest_of(store);
    OK(hf_store_sync(store, NULL));
    crash(store);

    store = open_on_tick((hf_store_options){.checkpoint_bytes = 1});
    cr_assert_eq(digest_of(store), before);
    OK(hf_store_close(store, NULL));
    cr_assert_eq(query(STORE_FILE, "SELECT count(*) FROM holdfast_batches"), 0);

    store = open_on_tick(by_hand);
    cr_assert_eq(digest_of(store), before);
    OK(hf_store_close(store, NULL));
}

Test(sales, a_key_still_gets_its_hold_and_the_buyer_limit_still_counts)
{
    hf_store *store = open_on_tick(by_hand);
    const hf_line line = {HF_LINE_POOL, POOL, 2};
    hf_request request = {.buyer = UINT64_MAX, .key = UINT64_MAX, 900, &line, 1};
    hf_hold first, again;
    OK(hf_sale_hold(add_sale(store, "gig", (hf_sale_options){.buyer_limit = 3}), &request, &first,
                    NULL));
    OK(hf_store_close(store, NULL));

    store = open_on_tick(by_hand);
    OK(hf_sale_hold(find_sale(store, "gig"), &request, &again, NULL));
    cr_assert(again.repeat && again.id == first.id);
    request.key = 1;
    cr_assert_eq(hf_sale_hold(find_sale(store, "gig"), &request, &again, NULL), HF_OVER_LIMIT);
    OK(hf_store_close(store, NULL));
}

Test(sales, an_id_that_a_crash_lost_is_not_issued_again_even_with_a_seed)
{
    hf_hold_id lost[4];
    hf_store *store = open_on_tick(by_hand);
    add_sale(store, "gig", (hf_sale_options){.seed = 5});
    for (int run = 0; run < 4; run++) {
        lost[run] = take_seat(find_sale(store, "gig"), 0, 0);
        for (int earlier = 0; earlier < run; earlier++)
            cr_assert_neq(lost[run], lost[earlier]);
        crash(store);
        store = open_on_tick(by_hand);
    }
    OK(hf_store_close(store, NULL));
}

Test(sales, changes_reach_the_disk_without_a_sync)
{
    hf_store *store = open_on_tick((hf_store_options){0});
    const hf_hold_id id = take_seat(add_sale(store, "gig", (hf_sale_options){0}), 0, 0);
    AWAIT(stats_of(store).last_batch == 1);
    crash(store);
    store = open_on_tick(by_hand);
    cr_assert_eq(look_at(find_sale(store, "gig"), id).state, HF_HOLD_SOLD);
    OK(hf_store_close(store, NULL));
}

Test(sales, are_listed_by_name_and_a_removed_one_leaves_nothing_to_its_namesake)
{
    const char *names[] = {"b'; DROP TABLE holdfast_sales; --", "\xff", "a"};
    hf_store *store = open_on_tick(by_hand);
    for (int i = 0; i < 3; i++)
        take_seat(add_sale(store, names[i], (hf_sale_options){0}), 0, 0);
    OK(hf_store_remove_sale(store, "a", NULL));
    cr_assert_eq(hf_store_remove_sale(store, "a", NULL), HF_NOT_FOUND);
    add_sale(store, "a", (hf_sale_options){0});
    crash(store);

    store = open_on_tick(by_hand);
    hf_store_listing at = {0};
    for (int i = 0; i < 3; i++) {
        OK(hf_store_next_sale(store, &at));
        cr_assert_str_eq(at.name, names[(i + 2) % 3]);
        cr_assert_eq(count_of(at.sale).sold, i != 0);
    }
    cr_assert_eq(hf_store_next_sale(store, &at), HF_NOT_FOUND);
    OK(hf_store_close(store, NULL));
}

Test(sales, bad_arguments_are_refused)
{
    hf_store *store = open_on_tick(by_hand), *none;
    hf_venue *venue;
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){0}), *other;
    const hf_sale_options good = hall_options((hf_sale_options){0}, &venue);
    hf_sale_options clocked = good, grouped = good;
    clocked.clock = hf_clock_precise();
    grouped.group = hf_store_group(store);
    char name[HF_STORE_MAX_NAME + 2] = {0};
    memset(name, 'x', HF_STORE_MAX_NAME + 1);
    cr_assert_eq(hf_store_create_sale(store, "gig", &good, &other, NULL), HF_TAKEN);
    cr_assert_eq(hf_store_create_sale(store, "", &good, &other, NULL), HF_INVALID);
    cr_assert_eq(hf_store_create_sale(store, name, &good, &other, NULL), HF_INVALID);
    cr_assert_eq(hf_store_create_sale(store, "x", &clocked, &other, NULL), HF_INVALID);
    cr_assert_eq(hf_store_create_sale(store, "x", &grouped, &other, NULL), HF_INVALID);
    cr_assert_eq(hf_store_adopt_sale(store, "x", sale, NULL), HF_INVALID);
    cr_assert_eq(hf_store_find_sale(store, "x", &other), HF_NOT_FOUND);
    OK(hf_store_create_sale(store, name + 1, &good, &other, NULL));
    cr_assert_eq(hf_store_poll(store, 99, NULL), HF_INVALID);
    cr_assert_eq(hf_store_sync(NULL, NULL), HF_INVALID);
    cr_assert_eq(hf_store_open(&(hf_store_options){0}, &none, NULL), HF_INVALID);
    OK(hf_store_close(none, NULL));
    hf_venue_destroy(venue);
    OK(hf_store_close(store, NULL));
}

Test(sales, an_adopted_sale_replaces_its_namesake_with_all_that_it_has)
{
    hf_store *store = open_on_tick(by_hand);
    take_seat(add_sale(store, "other", (hf_sale_options){0}), 0, 0);
    hf_sale *old = add_sale(store, "gig", (hf_sale_options){.max_expired = 4}), *copy;
    const hf_hold_id lapsed = take_seat(old, 150, 1), sold = take_seat(old, 151, 0);
    hf_tick_set(&tick, 1);
    cr_assert_eq(hf_sale_sweep(old, 9), 1);
    make_every_kind_of_change(old);
    hf_image image;
    OK(hf_sale_save(old, &image, NULL));
    OK(hf_sale_load(image.bytes, image.size, &(hf_load_options){.clock = hf_clock_tick(&tick)},
                    &copy, NULL));
    hf_image_free(&image);
    OK(hf_sale_cancel(old, sold, 1));
    const uint64_t replaced = digest_of(store);
    OK(hf_store_adopt_sale(store, "gig", copy, NULL));
    const uint64_t adopted = digest_of(store);
    cr_assert_neq(adopted, replaced);
    crash(store);

    store = open_on_tick(by_hand);
    cr_assert_eq(digest_of(store), adopted);
    hf_hold notice;
    OK(hf_sale_take_expired(find_sale(store, "gig"), &notice, NULL, 0));
    cr_assert_eq(notice.id, lapsed);
    OK(hf_store_close(store, NULL));
}

Test(sales, the_file_follows_the_live_state_and_not_the_history)
{
    enum {
        HOLDS = 30000,
        SMALL = 400 * 1000
    };
    static hf_hold_id ids[HOLDS];
    const hf_store_options options = {.checkpoint_bytes = 20000};
    hf_store *store = open_on_tick(options);
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){.max_holds = HOLDS});
    for (int i = 0; i < HOLDS; i++) {
        OK(hf_sale_cancel(sale, take_unit(sale, 0), 1));
        if (i % 100 == 0)
            OK(hf_store_sync(store, NULL));
    }
    cr_assert_gt(stats_of(store).checkpoints, 0);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < HOLDS; i++)
            ids[i] = take_unit(find_sale(store, "gig"), 0);
        OK(hf_store_close(store, NULL));
        cr_assert_gt(file_size(STORE_FILE), (size_t)2 * SMALL);

        store = open_on_tick(options);
        cr_assert_eq(count_of(find_sale(store, "gig")).sold, HOLDS);
        for (int i = 0; round == 0 && i < HOLDS; i++)
            OK(hf_sale_cancel(find_sale(store, "gig"), ids[i], 1));
        if (round == 1)
            OK(hf_store_remove_sale(store, "gig", NULL));
        OK(hf_store_close(store, NULL));
        cr_assert_lt(file_size(STORE_FILE), SMALL);
        store = open_on_tick(options);
    }
    OK(hf_store_close(store, NULL));
}

Test(sales, a_catalog_borrows_one_and_leaves_it_to_the_store)
{
    hf_store *store = open_on_tick((hf_store_options){0});
    hf_sale *sale = add_sale(store, "gig", (hf_sale_options){0});
    hf_catalog *catalog;
    OK(hf_catalog_create(0, &catalog));
    const hf_listing borrowed = {.name = "gig", .sale = sale, .borrowed = true};
    OK(hf_catalog_publish(catalog, &borrowed, NULL));
    OK(hf_catalog_retire(catalog, "gig"));
    OK(hf_catalog_publish(catalog, &borrowed, NULL));
    hf_catalog_destroy(catalog);
    const hf_hold_id id = take_seat(sale, 0, 0);
    OK(hf_store_close(store, NULL));
    store = open_on_tick((hf_store_options){0});
    cr_assert_eq(look_at(find_sale(store, "gig"), id).state, HF_HOLD_SOLD);
    OK(hf_store_close(store, NULL));
}
