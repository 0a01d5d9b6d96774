/* Saving and loading on the same seat map. replay.c does that for random sales. */
#include "image/support.h"

#include <criterion/criterion.h>
#include <pthread.h>

static hf_hold inspect(hf_sale *sale, hf_hold_id id)
{
    hf_hold hold;
    cr_assert_eq(hf_sale_inspect(sale, id, &hold, NULL, 0), HF_OK);
    return hold;
}

static hf_hold next_notice(hf_sale *sale)
{
    hf_hold hold = {0};
    (void)hf_sale_take_expired(sale, &hold, NULL, 0);
    return hold;
}

Test(image, saving_expires_nothing)
{
    hf_sale *sale = busy_sale(0, &(busy_holds){0});
    hf_image image = save(sale);
    cr_assert_eq(hf_sale_sweep(sale, SIZE_MAX), 1);
    hf_image_free(&image);
    cr_assert(!image.bytes && !image.size);
    close_sale(sale);
}

Test(image, the_new_clock_may_read_anything)
{
    busy_holds holds;
    hf_sale *sale = busy_sale(0, &holds);
    const hf_hold before = inspect(sale, holds.cart);
    hf_image image = save(sale);
    close_sale(sale);
    pass_ms(UINT64_C(1) << 50);
    sale = load(image, (hf_load_options){0});
    cr_assert(same_hold(inspect(sale, holds.cart), before));
    hf_image_free(&image);
    close_sale(sale);
}

Test(image, downtime_shortens_holds_and_ages_them)
{
    busy_holds holds;
    hf_sale *sale = restart(busy_sale(0, &holds), (hf_load_options){.downtime_ms = 9000});
    cr_assert(inspect(sale, holds.cart).ms_left == 20000 &&
              inspect(sale, holds.cart).age_ms == 40000);
    cr_assert_eq(next_notice(sale).age_ms, 130000);
    uint32_t ms_left;
    cr_assert_eq(hf_sale_renew(sale, holds.cart, 20 * TTL, &ms_left), HF_OK);
    cr_assert_eq(ms_left, 10 * TTL - 40000);
    for (int twice = 0; twice < 2; twice++)
        sale = restart(sale, (hf_load_options){.downtime_ms = UINT64_MAX});
    cr_assert_eq(hf_sale_confirm(sale, holds.cart, 1, NULL), HF_GONE);
    cr_assert_gt(inspect(sale, holds.sold).age_ms, UINT64_C(1) << 60);
    close_sale(sale);
}

Test(image, more_holds_than_max_expired_may_lapse_in_the_downtime)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_expired = 2});
    hf_hold_id ids[100];
    for (uint32_t i = 0; i < 100; i++) {
        ids[i] = held(sale, ASK(1, i + 1, POOL(LAWN, 1))).id;
        if (i == 1) {
            pass_ms(TTL);
            cr_assert_eq(hf_sale_sweep(sale, 2), 2);
        }
    }
    sale = restart(sale, (hf_load_options){.downtime_ms = TTL});
    for (uint32_t i = 0; i < 100; i++) {
        const hf_hold notice = next_notice(sale);
        cr_assert(notice.key && ids[notice.key - 1] == notice.id);
        ids[notice.key - 1] = 0;
    }
    cr_assert_eq(next_notice(sale).id, 0);
    close_sale(sale);
}

/* How many of the ids that a sale issued after its save are issued again after the load. */
static uint32_t ids_issued_again(uint64_t seed, bool fresh_ids)
{
    enum {
        IDS = 30
    };
    hf_sale *sales[2] = {busy_sale(seed, &(busy_holds){0})};
    hf_image image = save(sales[0]);
    sales[1] = load(image, (hf_load_options){.fresh_ids = fresh_ids});
    hf_hold_id ids[2][IDS];
    for (size_t s = 0; s < 2; s++) {
        for (uint32_t i = 0; i < IDS; i++) {
            ids[s][i] = held(sales[s], ASK(100 + i, 0, POOL(LAWN, 1))).id;
            cr_assert(i % 2 || hf_sale_release(sales[s], ids[s][i], 1) == HF_OK);
        }
        close_sale(sales[s]);
    }
    uint32_t again = 0;
    for (uint32_t i = 0; i < IDS * IDS; i++)
        again += ids[0][i / IDS] == ids[1][i % IDS];
    hf_image_free(&image);
    return again;
}

Test(image, only_a_seed_that_is_kept_issues_lost_ids_again)
{
    cr_assert_eq(ids_issued_again(7, false), 30);
    cr_assert_eq(ids_issued_again(7, true), 0);
    cr_assert_eq(ids_issued_again(0, false), 0);
}

Test(image, a_closed_sale_stays_closed_and_one_with_no_capacity_gets_none)
{
    hf_sale *sale = restart(open_sale((hf_sale_options){0}), (hf_load_options){0});
    cr_assert_eq(limit_of(sale, HF_SCOPE_SALE, 0), HF_NO_LIMIT);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, 0), HF_OK);
    sale = restart(sale, (hf_load_options){0});
    cr_assert_eq(hf_sale_hold(sale, ASK(1, 0, SEAT(0)), &(hf_hold){0}, NULL), HF_SOLD_OUT);
    close_sale(sale);
}

Test(image, a_capacity_may_be_far_below_what_is_sold)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    for (uint32_t pool = PIT; pool <= LAWN; pool++) {
        cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, pool, UINT32_MAX), HF_OK);
        bought(sale, ASK(1, 0, POOL(pool, UINT32_MAX)));
    }
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, 5), HF_OK);
    sale = restart(sale, (hf_load_options){0});
    cr_assert_eq(limit_of(sale, HF_SCOPE_SALE, 0), 5);
    close_sale(sale);
}

static void *hold_and_release(void *sale)
{
    const hf_hold_id first = held(sale, ASK(1, 0, SEAT(0))).id;
    held(sale, ASK(1, 0, SEAT(1)));
    CHECK(hf_sale_release(sale, first, 1) == HF_OK);
    return NULL;
}

Test(image, records_that_another_thread_had_free_are_not_lost)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 20, .seed = 1});
    held(sale, ASK(1, 0, SEAT(2)));
    pthread_t thread;
    cr_assert(!pthread_create(&thread, NULL, hold_and_release, sale) &&
              !pthread_join(thread, NULL));
    sale = restart(sale, (hf_load_options){0});
    for (uint32_t i = 2; i < 20; i++)
        held(sale, ASK(1, 0, POOL(LAWN, 1)));
    cr_assert_eq(hf_sale_hold(sale, ASK(1, 0, SEAT(0)), &(hf_hold){0}, NULL), HF_FULL);
    close_sale(sale);
}

static hf_group *group_with_a_feed(void)
{
    hf_group *group;
    const hf_group_options options = {.clock = test_clock(), .feed_bytes = 1 << 20};
    cr_assert_eq(hf_group_create(&options, &group, NULL), HF_OK);
    return group;
}

Test(image, a_group_has_the_loaded_state_and_feeds_only_later_changes)
{
    busy_holds holds;
    hf_group *group = group_with_a_feed();
    hf_sale *sale = restart(busy_sale(7, &holds), (hf_load_options){.group = group});
    hf_batch batch;
    hf_feed_entry entry;
    cr_assert_eq(hf_group_read(group, &batch), HF_NOT_FOUND);
    uint32_t met[HF_FEED_UNBLOCK + 1] = {0};
    for (uint64_t cursor = 0; hf_group_next_in_state(group, &cursor, &entry) == HF_OK;)
        met[entry.kind]++;
    cr_assert(met[HF_FEED_HOLD] == 5 && met[HF_FEED_EXPIRE] == 1 && met[HF_FEED_BLOCK] == 1);
    pass_ms(1000);
    cr_assert_eq(inspect(sale, holds.cart).ms_left, 28000);
    cr_assert_eq(hf_sale_confirm(sale, holds.cart, 1, NULL), HF_OK);
    cr_assert(hf_group_read(group, &batch) == HF_OK && batch.count == 1);
    cr_assert_eq(hf_group_entry(group, 0, &entry), HF_OK);
    cr_assert(entry.kind == HF_FEED_CONFIRM && entry.sale == sale && entry.hold.id == holds.cart);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(image, a_sale_with_unread_changes_in_its_feed_saves_whole)
{
    hf_group *group = group_with_a_feed();
    hf_sale *sale = open_sale((hf_sale_options){.group = group, .max_expired = 4, .seed = 7});
    const hf_hold lapsed = held(sale, ASK(1, 0, SEAT(0))), sold = bought(sale, ASK(1, 0, SEAT(1)));
    cr_assert(hf_sale_block(sale, 2) == HF_OK && hf_sale_block(sale, 3) == HF_OK);
    pass_ms(TTL);
    cr_assert_eq(hf_sale_sweep(sale, 1), 1);
    sale = restart(sale, (hf_load_options){0});
    hf_group_destroy(group);
    uint8_t states[4];
    cr_assert_eq(hf_sale_seat_states(sale, 0, 4, states), HF_OK);
    cr_assert(memcmp(states,
                     (uint8_t[]){HF_SEAT_FREE, HF_SEAT_SOLD, HF_SEAT_BLOCKED, HF_SEAT_BLOCKED},
                     4) == 0);
    cr_assert(next_notice(sale).id == lapsed.id && inspect(sale, sold.id).state == HF_HOLD_SOLD);
    close_sale(sale);
}

Test(image, running_out_of_memory_at_any_point_leaks_nothing)
{
    hf_image image = read_fixture();
    hf_renumbering numbers;
    hf_sale *sale = NULL;
    hf_error error;
    meter m = {0};
    const hf_load_options options = {.allocator = metered(&m), .renumbering = &numbers};
    for (uint32_t call = 1; !sale; call++) {
        m = (meter){.failing_call = call};
        const hf_status answer = try_load(image, options, &sale, &error);
        cr_assert_eq(answer, m.calls < call ? HF_OK : HF_NO_MEMORY);
        cr_assert(answer == HF_OK || (!m.bytes && strstr(error.message, "no memory")));
    }
    hf_image_free(&image);
    m.failing_call = m.calls + 1;
    cr_assert_eq(hf_sale_save(sale, &image, &error), HF_NO_MEMORY);
    image = save(sale);
    close_sale(sale);
    hf_renumbering_free(&numbers);
    cr_assert_eq(m.bytes, image.size);
    hf_image_free(&image);
    cr_assert_eq(m.bytes, 0);
}

Test(image, bad_arguments_are_refused)
{
    hf_image image = read_fixture();
    hf_group *group = group_with_a_feed();
    hf_sale *sale;
    cr_assert_eq(hf_sale_save(NULL, &(hf_image){0}, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_load(NULL, 1, NULL, &sale, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_load(image.bytes, image.size, NULL, NULL, NULL), HF_INVALID);
    hf_load_options options = {.clock = test_clock(), .group = group};
    cr_assert_eq(hf_sale_load(image.bytes, image.size, &options, &sale, NULL), HF_INVALID);
    options = (hf_load_options){.allocator.allocate = metered(NULL).allocate};
    cr_assert_eq(hf_sale_load(image.bytes, image.size, &options, &sale, NULL), HF_INVALID);
    cr_assert_eq(hf_sale_load(image.bytes, image.size, NULL, &sale, NULL), HF_OK);
    cr_assert_eq(hf_sale_save(sale, NULL, NULL), HF_INVALID);
    close_sale(sale);
    hf_group_destroy(group);
    hf_image_free(&image);
    hf_image_free(&image);
    hf_image_free(NULL);
    hf_renumbering_free(&(hf_renumbering){0});
    hf_renumbering_free(NULL);
}
