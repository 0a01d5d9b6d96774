/* The entries of moves, offers, consumes, bundles and channels. */
#include "feed/fixture.h"

static hf_part *open_parts(hf_group *group, uint32_t count, uint32_t seats)
{
    static hf_part parts[HF_GROUP_MAX_PARTS];
    static hf_line lines[SEATS];
    for (uint32_t seat = 0; seat < SEATS; seat++)
        lines[seat] = (hf_line)SEAT(seat);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = (hf_part){open_sale_in(group, (hf_sale_options){.max_holds = 8}), lines, seats};
    return parts;
}

static void close_parts(hf_group *group, const hf_part *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        close_sale(parts[i].sale);
    hf_group_destroy(group);
}

Test(steps, a_merge_reports_the_earlier_start_and_deadline_after_a_renewal_that_it_cuts)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    const hf_hold_id from = held(sale, ASK(1, SEAT(0)));
    pass_ms(10);
    const hf_hold_id into = held(sale, ASK(1, SEAT(1)));
    cr_assert_eq(hf_sale_renew(sale, from, 2 * TTL, NULL), HF_OK);
    cr_assert(next_batch_is(group, "HHN"));
    cr_assert_eq(hf_sale_renew(sale, into, 3 * TTL, NULL), HF_OK);
    cr_assert_eq(hf_sale_move(sale, &(hf_move){from, 1, .into = into}, 1, &(hf_hold){0}, NULL),
                 HF_OK);
    cr_assert_eq(hf_group_read(group, &(hf_batch){0}), HF_OK);
    cr_assert(count_in_batch(group, HF_FEED_RENEW) == 1 &&
              count_in_batch(group, HF_FEED_PASSED_ON) == 1);
    hf_feed_entry e;
    for (size_t i = 0; (e = entry_at(group, i)).kind != HF_FEED_CHANGE;)
        i++;
    cr_assert(e.hold.id == into && e.hold.line_count == 2);
    cr_assert(e.hold.age_ms == 10 && e.hold.ms_left == 2 * TTL);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(steps, a_limit_that_consumes_lower_gets_one_entry_with_its_net_effect)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    for (int32_t restock = 5; restock <= 6; restock++) {
        cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, 2 * restock), HF_OK);
        for (int twice = 0; twice < 2; twice++)
            cr_assert_eq(hf_sale_consume(sale, bought(sale, ASK(1, POOL(PIT, 6))), 1), HF_OK);
        cr_assert(next_batch_is(group, restock == 5 ? "HHXLX" : "HHXX"));
        cr_assert(restock == 6 || entry_at(group, 3).limit == PIT_UNITS - 2);
    }
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, 1), HF_OK);
    cr_assert(next_batch_is(group, "L") && entry_at(group, 0).limit == 1);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(steps, a_channels_entries_have_their_fields_as_of_the_read)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    cr_assert(hf_sale_assign(sale, 7, 3) == HF_OK &&
              hf_sale_merge_channel(sale, 3, 1, 100) == HF_OK);
    pass_ms(30);
    cr_assert(next_batch_is(group, "AM"));
    const hf_feed_entry assign = entry_at(group, 0), merge = entry_at(group, 1);
    cr_assert(assign.id == 7 && assign.channel == 3);
    cr_assert(merge.id == 3 && merge.channel == 1 && merge.in_ms == 70);
    pass_ms(70);
    cr_assert_eq(hf_sale_assign(sale, 7, 3), HF_INVALID);
    cr_assert(next_batch_is(group, ""));
    close_sale(sale);
    hf_group_destroy(group);
}

/* It takes about five blocks of the log. */
Test(steps, the_largest_bundle_is_one_batch_or_is_refused_by_a_feed_too_small_for_it)
{
    static hf_hold out[HF_GROUP_MAX_PARTS];
    for (int fits = 0; fits < 2; fits++) {
        hf_group *group = open_group((hf_group_options){.feed_bytes = fits ? 1 << 18 : 1 << 16});
        const hf_part *parts = open_parts(group, HF_GROUP_MAX_PARTS, SEATS);
        const hf_bundle bundle = {1, 0, TTL, parts, HF_GROUP_MAX_PARTS};
        cr_assert_eq(hf_group_hold(group, &bundle, out, NULL), fits ? HF_OK : HF_FULL);
        cr_assert_eq(hf_group_read(group, &(hf_batch){0}), fits ? HF_OK : HF_NOT_FOUND);
        cr_assert_eq(count_in_batch(group, HF_FEED_BUNDLE), fits ? HF_GROUP_MAX_PARTS : 0);
        cr_assert_eq(try_hold(parts->sale, ASK(1, SEAT(0))), fits ? HF_TAKEN : HF_OK);
        close_parts(group, parts, HF_GROUP_MAX_PARTS);
    }
}

Test(steps, a_destroyed_sale_leaves_the_walk_and_its_bundle_is_released)
{
    hf_group *group = open_feed();
    const hf_part *parts = open_parts(group, 2, 1);
    hf_hold out[2];
    cr_assert_eq(hf_group_hold(group, &(hf_bundle){1, 0, TTL, parts, 2}, out, NULL), HF_OK);
    cr_assert(next_batch_is(group, "HH++"));
    hf_sale_destroy(parts[1].sale);
    cr_assert_eq(count_in_state(group, HF_FEED_BUNDLE), 1);
    cr_assert(next_batch_is(group, "RR"));
    cr_assert_eq(count_in_state(group, HF_FEED_BUNDLE), 0);
    close_parts(group, parts, 1);
}

Test(steps, a_restored_bundle_is_in_the_walk_and_ends_as_one)
{
    hf_group *group = open_feed();
    hf_part_id parts[2];
    for (size_t i = 0; i < 2; i++) {
        parts[i].sale = open_sale((hf_sale_options){0});
        parts[i].id = held(parts[i].sale, ASK(1, SEAT(0)));
        cr_assert_eq(hf_group_add(group, parts[i].sale, NULL), HF_OK);
        pass_ms(10);
    }
    cr_assert_eq(hf_group_restore_bundle(group, parts, 2, NULL), HF_OK);
    cr_assert(next_batch_is(group, ""));
    cr_assert_eq(count_in_state(group, HF_FEED_BUNDLE), 2);
    cr_assert_eq(hf_sale_release(parts[0].sale, parts[0].id, 1), HF_OK);
    cr_assert(next_batch_is(group, "RR"));
    cr_assert(entry_at(group, 0).hold.ms_left == TTL - 20 &&
              entry_at(group, 1).hold.ms_left == TTL - 20);
    close_sale(parts[0].sale);
    close_sale(parts[1].sale);
    hf_group_destroy(group);
}
