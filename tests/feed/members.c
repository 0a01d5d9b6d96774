#include "feed/fixture.h"

Test(members, a_sale_that_joins_is_in_the_state_and_only_its_later_changes_are_in_the_feed)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale((hf_sale_options){.max_expired = 2});
    held(sale, &(hf_request){9, 0, 1, LINES(SEAT(9))});
    pass_ms(1);
    cr_assert_eq(hf_sale_sweep(sale, 9), 1);
    const hf_hold_id one = held(sale, ASK(1, SEAT(0))), two = held(sale, ASK(2, SEAT(1), SEAT(2)));
    const hf_hold_id pooled = held(sale, ASK(3, POOL(PIT, 2))),
                     sold = bought(sale, ASK(4, SEAT(3)));
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(sold, SEAT(4)), &(hf_hold){0}, NULL), HF_OK);
    cr_assert_eq(hf_sale_block(sale, 8), HF_OK);
    cr_assert_eq(hf_group_add(group, sale, NULL), HF_OK);
    cr_assert(next_batch_is(group, ""));
    cr_assert(count_in_state(group, HF_FEED_HOLD) == 4 &&
              count_in_state(group, HF_FEED_EXPIRE) == 1);
    cr_assert(count_in_state(group, HF_FEED_BLOCK) == 1 &&
              count_in_state(group, HF_FEED_LIMIT) == 3);

    cr_assert(hf_sale_release(sale, one, 1) == HF_OK && hf_sale_release(sale, two, 1) == HF_OK);
    cr_assert(hf_sale_release(sale, pooled, 1) == HF_OK && hf_sale_cancel(sale, sold, 2) == HF_OK);
    cr_assert_eq(hf_sale_take_expired(sale, &(hf_hold){0}, NULL, 0), HF_OK);
    cr_assert_eq(hf_sale_unblock(sale, 8), HF_OK);
    cr_assert(next_batch_is(group, "RRRCGU"));
    cr_assert(entry_at(group, 3).lines[0].id == 4 && entry_at(group, 4).hold.buyer == 9);
    cr_assert_eq(count_in_state(group, HF_FEED_HOLD), 0);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(members, a_batch_can_still_be_taken_after_a_large_sale_joins)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0}), *large[3];
    const hf_hold_id id = held(sale, ASK(1, SEAT(5)));
    cr_assert(next_batch_is(group, "H"));
    for (int i = 0; i < 3; i++) {
        large[i] = open_sale((hf_sale_options){0});
        for (int unit = 0; unit < LAWN_UNITS; unit++)
            held(large[i], ASK(1, POOL(LAWN, 1)));
        cr_assert_eq(hf_group_add(group, large[i], NULL), HF_OK);
        cr_assert(entry_at(group, 0).hold.id == id && entry_at(group, 0).lines[0].id == 5);
    }
    for (int i = 0; i < 3; i++)
        close_sale(large[i]);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(members, sales_with_the_same_ids_are_told_apart)
{
    hf_group *group = open_feed();
    hf_sale *first = open_sale_in(group, (hf_sale_options){.seed = 1});
    hf_sale *second = open_sale_in(group, (hf_sale_options){.seed = 1});
    const hf_hold_id id = held(first, ASK(1, SEAT(0)));
    cr_assert_eq(held(second, ASK(2, SEAT(1))), id);
    cr_assert_eq(hf_sale_release(second, id, 1), HF_OK);
    cr_assert(next_batch_is(group, "HHR"));
    cr_assert(entry_at(group, 2).sale == second && entry_at(group, 2).hold.buyer == 2);
    close_sale(first);
    close_sale(second);
    hf_group_destroy(group);
}

Test(members, the_state_is_that_of_the_last_read_and_a_read_or_another_walk_ends_a_walk)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    cr_assert_eq(count_in_state(group, HF_FEED_HOLD), 0);
    cr_assert(next_batch_is(group, "H"));
    cr_assert(hf_sale_release(sale, id, 1) == HF_OK && hf_sale_block(sale, 0) == HF_OK);
    cr_assert(count_in_state(group, HF_FEED_HOLD) == 1 && !count_in_state(group, HF_FEED_BLOCK));
    uint64_t first = 0, second = 0;
    hf_feed_entry entry;
    cr_assert_eq(hf_group_next_in_state(group, &first, &entry), HF_OK);
    cr_assert_eq(hf_group_next_in_state(group, &second, &entry), HF_OK);
    cr_assert_eq(hf_group_next_in_state(group, &first, &entry), HF_CHANGED);
    cr_assert_eq(hf_group_next_in_state(group, &second, &entry), HF_OK);
    cr_assert(next_batch_is(group, "RB"));
    cr_assert_eq(hf_group_next_in_state(group, &second, &entry), HF_CHANGED);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(members, a_destroyed_sale_still_gives_its_last_changes)
{
    hf_group *group = open_group((hf_group_options){.feed_bytes = 1});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    const uintptr_t address = (uintptr_t)sale;
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    bought(sale, ASK(1, SEAT(1)));
    fill_feed(sale);
    cr_assert_eq(hf_sale_release(sale, id, 1), HF_OK);
    close_sale(sale);
    hf_sale *next = open_sale_in(group, (hf_sale_options){0});
    cr_assert(next_batch_is(group, "HHR"));
    cr_assert((uintptr_t)entry_at(group, 2).sale == address && (uintptr_t)next != address);
    cr_assert_eq(entry_at(group, 1).lines[0].id, 1);
    cr_assert(!count_in_state(group, HF_FEED_HOLD) && count_in_state(group, HF_FEED_LIMIT) == 3);
    cr_assert(next_batch_is(group, ""));
    cr_assert_eq(count_in_state(group, HF_FEED_HOLD), 0);
    close_sale(next);
    hf_group_destroy(group);
}

Test(members, sales_outlive_their_group_and_get_back_the_records_that_were_kept_for_it)
{
    hf_group *group = open_group((hf_group_options){.feed_bytes = 1});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){.max_holds = 1});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    fill_feed(sale);
    cr_assert_eq(hf_sale_release(sale, id, 1), HF_OK);
    cr_assert_eq(try_hold(sale, ASK(1, SEAT(0))), HF_BEHIND);
    hf_group_destroy(group);
    for (int i = 0; i < 5000; i++)
        CHECK(hf_sale_release(sale, held(sale, ASK(1, SEAT(0))), 1) == HF_OK);
    held(sale, ASK(1, SEAT(0)));
    cr_assert_eq(try_hold(sale, ASK(1, SEAT(1))), HF_FULL);
    close_sale(sale);
}

Test(members, a_group_with_no_feed_only_shares_its_clock)
{
    hf_group *group = open_group((hf_group_options){0});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    hf_hold hold;
    cr_assert_eq(hf_sale_hold(sale, ASK(1, SEAT(0)), &hold, NULL), HF_OK);
    cr_assert_eq(hf_sale_restore(sale, &hold, &(hf_line)SEAT(0), NULL), HF_OK);
    cr_assert_eq(hf_group_read(group, &(hf_batch){0}), HF_INVALID);
    cr_assert_eq(hf_group_entry(group, 0, &(hf_feed_entry){0}), HF_INVALID);
    cr_assert_eq(hf_group_next_in_state(group, &(uint64_t){0}, &(hf_feed_entry){0}), HF_INVALID);
    hf_group_destroy(group);
    pass_ms(TTL);
    cr_assert_eq(hf_sale_confirm(sale, hold.id, 1, NULL), HF_GONE);
    close_sale(sale);
}

Test(members, a_sale_with_a_feed_takes_no_restore)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){.max_expired = 1});
    hf_hold hold;
    hf_error error;
    cr_assert_eq(hf_sale_hold(sale, ASK(1, SEAT(0)), &hold, NULL), HF_OK);
    cr_assert_eq(hf_sale_restore_notice(sale, &hold, &(hf_line)SEAT(0), NULL), HF_INVALID);
    cr_assert_eq(hf_sale_restore(sale, &hold, &(hf_line)SEAT(0), &error), HF_INVALID);
    cr_assert(strstr(error.message, "hf_group_add"));
    close_sale(sale);
    hf_group_destroy(group);
}

Test(members, bad_arguments_are_refused_with_the_cause)
{
    hf_group *group = NULL;
    hf_error error;
    hf_feed_entry entry;
    cr_assert_eq(hf_group_create(NULL, &group, NULL), HF_INVALID);
    cr_assert_eq(hf_group_create(&(hf_group_options){0}, NULL, NULL), HF_INVALID);
    const hf_group_options huge = {.feed_bytes = HF_GROUP_MAX_FEED_BYTES + 1};
    cr_assert(hf_group_create(&huge, &group, &error) == HF_INVALID && !group);
    cr_assert(strstr(error.message, "feed_bytes"));
    hf_group_destroy(NULL);

    group = open_feed();
    hf_group *on_system_clock;
    cr_assert_eq(hf_group_create(&(hf_group_options){0}, &on_system_clock, NULL), HF_OK);
    hf_sale *sale = open_sale((hf_sale_options){0}), *refused = NULL;
    cr_assert(hf_group_add(NULL, sale, NULL) == HF_INVALID &&
              hf_group_add(group, NULL, NULL) == HF_INVALID);
    cr_assert(hf_group_add(on_system_clock, sale, &error) == HF_INVALID &&
              strstr(error.message, "clock"));
    cr_assert_eq(hf_group_add(group, sale, NULL), HF_OK);
    cr_assert(hf_group_add(group, sale, &error) == HF_INVALID && strstr(error.message, "already"));
    const hf_sale_options two_clocks = {
        .venue = hf_sale_venue(sale), .clock = hf_clock_precise(), .group = group};
    cr_assert(hf_sale_create(&two_clocks, &refused, &error) == HF_INVALID && !refused);
    cr_assert(strstr(error.message, "clock"));
    cr_assert(hf_group_read(NULL, &(hf_batch){0}) == HF_INVALID &&
              hf_group_read(group, NULL) == HF_INVALID);
    cr_assert(hf_group_entry(NULL, 0, &entry) == HF_INVALID &&
              hf_group_entry(group, 0, NULL) == HF_INVALID);
    cr_assert_eq(hf_group_entry(group, 0, &entry), HF_NOT_FOUND);
    cr_assert_eq(hf_group_next_in_state(NULL, &(uint64_t){0}, &entry), HF_INVALID);
    cr_assert_eq(hf_group_next_in_state(group, NULL, &entry), HF_INVALID);
    cr_assert_eq(hf_group_next_in_state(group, &(uint64_t){0}, NULL), HF_INVALID);
    close_sale(sale);
    hf_group_destroy(group);
    hf_group_destroy(on_system_clock);
}
