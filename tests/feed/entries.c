#include "feed/fixture.h"

Test(entries, a_new_hold_comes_with_all_its_fields_as_of_the_read)
{
    pass_ms(1000);
    hf_group *group = open_feed();
    hf_sale *sale =
        open_sale_in(group, (hf_sale_options){.tariffs = (hf_tariff[2]){{0}}, .tariff_count = 2});
    const hf_line lines[] = {{HF_LINE_SEAT, 7, 1, 1, 0}, POOL(PIT, 3)};
    hf_hold told;
    cr_assert_eq(hf_sale_hold(sale, &(hf_request){5, 6, 100, lines, 2}, &told, NULL), HF_OK);
    pass_ms(30);
    cr_assert(next_batch_is(group, "H"));
    pass_ms(30);
    const hf_feed_entry e = entry_at(group, 0);
    cr_assert(e.sale == sale && e.hold.id == told.id && e.hold.state == HF_HOLD_HELD);
    cr_assert(e.hold.revision == 1 && e.hold.buyer == 5 && e.hold.key == 6 && !e.hold.repeat);
    cr_assert(e.hold.request_digest == told.request_digest && told.request_digest);
    cr_assert_eq(e.hold.venue_fingerprint, told.venue_fingerprint);
    cr_assert(e.hold.age_ms == 30 && e.hold.ms_left == 70);
    cr_assert(e.hold.line_count == 2 && !memcmp(e.lines, lines, sizeof lines));
    cr_assert(e.scope == HF_SCOPE_NONE && !e.id && !e.limit);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, each_gives_the_hold_as_it_stood_after_its_own_change)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    hf_hold out;
    const hf_hold_id id = held(sale, ASK(1, SEAT(0)));
    cr_assert_eq(hf_sale_renew(sale, id, 2 * TTL, NULL), HF_OK);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT(1)), &out, NULL), HF_OK);
    cr_assert_eq(hf_sale_confirm(sale, id, 2, NULL), HF_OK);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(id, SEAT(2)), &out, NULL), HF_OK);
    cr_assert_eq(hf_sale_cancel(sale, id, 3), HF_OK);
    cr_assert(next_batch_is(group, "HNhFhC"));
    const uint32_t revisions[] = {1, 1, 2, 2, 3, 3}, ms_left[] = {TTL, 2 * TTL, 2 * TTL, 0, 0, 0};
    for (size_t i = 0; i < 6; i++) {
        const hf_feed_entry e = entry_at(group, i);
        cr_assert(e.hold.revision == revisions[i] && e.lines[0].id == revisions[i] - 1);
        cr_assert_eq(e.hold.ms_left, ms_left[i]);
        cr_assert_eq(e.hold.state, i < 3 ? HF_HOLD_HELD : HF_HOLD_SOLD);
    }
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, a_purchase_and_a_part_confirm_are_one_entry_each)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    bought(sale, ASK(1, SEAT(9)));
    const hf_hold_id id = held(sale, ASK(1, SEAT(0), SEAT(1)));
    cr_assert_eq(hf_sale_confirm_part(sale, CHANGE(id, SEAT(1)), &(hf_hold){0}, NULL), HF_OK);
    cr_assert(next_batch_is(group, "HHh"));
    cr_assert_eq(entry_at(group, 0).hold.state, HF_HOLD_SOLD);
    cr_assert_eq(entry_at(group, 2).hold.state, HF_HOLD_SOLD);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, calls_that_change_nothing_give_none)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    const hf_request keyed = {1, 1, TTL, LINES(SEAT(0))};
    const hf_hold_id id = held(sale, &keyed);
    cr_assert(next_batch_is(group, "H"));
    cr_assert_eq(held(sale, &keyed), id);
    cr_assert_eq(try_hold(sale, ASK(2, SEAT(0))), HF_TAKEN);
    cr_assert_eq(hf_sale_renew(sale, id, 1, NULL), HF_OK);
    cr_assert_eq(hf_sale_unblock(sale, 1), HF_OK);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, PIT_UNITS), HF_OK);
    cr_assert(next_batch_is(group, ""));
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, a_notice_is_pending_until_it_is_taken_or_dropped)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(group, (hf_sale_options){.max_expired = 1});
    hf_sale *silent = open_sale_in(group, (hf_sale_options){0});
    held(sale, ASK(1, SEAT(0)));
    held(sale, ASK(2, SEAT(1)));
    held(silent, ASK(3, SEAT(1)));
    pass_ms(TTL);
    cr_assert(next_batch_is(group, "HHH"));
    cr_assert(hf_sale_sweep(silent, 9) == 1 && hf_sale_sweep(sale, 9) == 2);
    cr_assert(next_batch_is(group, "EEEG"));
    cr_assert_eq(entry_at(group, 0).hold.state, HF_HOLD_EXPIRED);
    cr_assert_eq(count_in_state(group, HF_FEED_EXPIRE), 1);
    hf_hold notice;
    hf_line line;
    cr_assert_eq(hf_sale_take_expired(sale, &notice, &line, 1), HF_OK);
    cr_assert(next_batch_is(group, "G"));
    const hf_feed_entry gone = entry_at(group, 0);
    cr_assert(gone.hold.id == notice.id && gone.lines[0].id == line.id);
    cr_assert_eq(count_in_state(group, HF_FEED_EXPIRE), 0);
    close_sale(sale);
    close_sale(silent);
    hf_group_destroy(group);
}

Test(entries, limits_and_blocks_name_their_subject)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale_in(
        group, (hf_sale_options){.quota_limits = (uint32_t[]){1, 2}, .quota_count = 2});
    const hf_scope scopes[] = {HF_SCOPE_SALE, HF_SCOPE_AREA, HF_SCOPE_QUOTA};
    const uint32_t ids[] = {0, LAWN, 1};
    for (uint32_t i = 0; i < 3; i++)
        cr_assert_eq(hf_sale_set_limit(sale, scopes[i], ids[i], 50 + i), HF_OK);
    cr_assert(hf_sale_block(sale, 39) == HF_OK && hf_sale_unblock(sale, 39) == HF_OK);
    cr_assert_eq(hf_sale_block(sale, 39), HF_OK);
    cr_assert(next_batch_is(group, "LLLBUB"));
    for (uint32_t i = 0; i < 3; i++) {
        const hf_feed_entry limit = entry_at(group, i), block = entry_at(group, 3 + i);
        cr_assert(limit.sale == sale && limit.scope == scopes[i] && limit.id == ids[i]);
        cr_assert(limit.limit == 50 + i && !limit.hold.id && !limit.lines);
        cr_assert(block.sale == sale && block.id == 39);
    }
    cr_assert_eq(state_of(sale, 39), HF_SEAT_BLOCKED);
    cr_assert(count_in_state(group, HF_FEED_LIMIT) == 5 &&
              count_in_state(group, HF_FEED_BLOCK) == 1);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, the_longest_holds_fit_the_smallest_feed)
{
    static hf_line lines[HF_SALE_MAX_LINES];
    for (uint32_t i = 0; i < HF_SALE_MAX_LINES; i++)
        lines[i] = (hf_line)POOL(LAWN, 1 + i);
    hf_group *group = open_group((hf_group_options){.feed_bytes = 1});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){.max_lines = HF_SALE_MAX_LINES});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    cr_assert(next_batch_is(group, "L"));
    for (int round = 0; round < 5; round++) {
        const hf_hold_id id = held(sale, &(hf_request){1, 0, TTL, lines, HF_SALE_MAX_LINES});
        cr_assert(next_batch_is(group, "H"));
        cr_assert(!memcmp(entry_at(group, 0).lines, lines, sizeof lines));
        const hf_change change = {id, 1, lines + 1, HF_SALE_MAX_LINES - 1};
        cr_assert_eq(hf_sale_amend(sale, &change, &(hf_hold){0}, NULL), HF_OK);
        cr_assert_eq(hf_sale_release(sale, id, 2), HF_OK);
        cr_assert(next_batch_is(group, "hR"));
        cr_assert_eq(entry_at(group, 1).hold.line_count, HF_SALE_MAX_LINES - 1);
        cr_assert(!memcmp(entry_at(group, 1).lines, lines + 1, sizeof lines - sizeof *lines));
    }
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, batches_are_numbered_from_first_batch_and_empty_reads_take_no_number)
{
    for (uint64_t first = 0; first < 100; first += 99) {
        hf_group *group = open_group((hf_group_options){.feed_bytes = 1, .first_batch = first});
        hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
        hf_batch batch;
        for (uint32_t i = 0; i < 3; i++) {
            const uint64_t next = (first ? first : 1) + i;
            pass_ms(5);
            cr_assert(hf_group_read(group, &batch) == HF_NOT_FOUND && !batch.count);
            cr_assert_eq(batch.number, next - 1);
            cr_assert_eq(batch.now_ms, hf_clock_now_ms(hf_clock_tick(&manual_time)));
            cr_assert_eq(hf_group_entry(group, 0, &(hf_feed_entry){0}), HF_NOT_FOUND);
            held(sale, ASK(1, SEAT(i)));
            cr_assert(hf_group_read(group, &batch) == HF_OK && batch.number == next);
            cr_assert_eq(hf_group_entry(group, 1, &(hf_feed_entry){0}), HF_NOT_FOUND);
        }
        close_sale(sale);
        hf_group_destroy(group);
    }
}

Test(entries, a_revision_that_wraps_keeps_its_order)
{
    hf_group *group = open_feed();
    hf_sale *sale = open_sale((hf_sale_options){0});
    hf_hold hold;
    cr_assert_eq(hf_sale_hold(sale, ASK(1, SEAT(0)), &hold, NULL), HF_OK);
    hold.revision = HF_ANY_REVISION - 2;
    cr_assert_eq(hf_sale_restore(sale, &hold, &(hf_line)SEAT(0), NULL), HF_OK);
    cr_assert_eq(hf_group_add(group, sale, NULL), HF_OK);
    for (uint32_t seat = 1; seat <= 3; seat++)
        cr_assert_eq(hf_sale_amend(sale, CHANGE(hold.id, SEAT(seat)), &hold, NULL), HF_OK);
    cr_assert(next_batch_is(group, "hhh"));
    for (uint32_t i = 0; i < 3; i++)
        cr_assert_eq(entry_at(group, i).lines[0].id, i + 1);
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, a_full_feed_refuses_new_work_and_lets_the_rest_through)
{
    hf_group *group = open_group((hf_group_options){.feed_bytes = 1});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){.max_expired = 4});
    hf_hold out;
    const hf_hold_id paid = held(sale, ASK(1, SEAT(0))), left = held(sale, ASK(2, SEAT(1)));
    const hf_hold_id sold = bought(sale, ASK(3, SEAT(2)));
    bought(sale, ASK(4, POOL(PIT, 1)));
    held(sale, ASK(5, SEAT(3)));
    cr_assert_eq(hf_sale_block(sale, 8), HF_OK);
    cr_assert(next_batch_is(group, "HHHHHB"));
    fill_feed(sale);
    cr_assert_eq(try_hold(sale, ASK(1, SEAT(9))), HF_BEHIND);
    cr_assert_eq(hf_sale_buy(sale, ASK(1, BEST(2, 0)), &out, NULL), HF_BEHIND);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(paid, SEAT(9)), &out, NULL), HF_BEHIND);
    cr_assert_eq(hf_sale_confirm_part(sale, CHANGE(paid, SEAT(9)), &out, NULL), HF_BEHIND);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(sold, SEAT(9)), &out, NULL), HF_BEHIND);
    cr_assert(hf_sale_block(sale, 9) == HF_BEHIND && hf_sale_unblock(sale, 8) == HF_BEHIND);
    cr_assert_eq(hf_sale_renew(sale, paid, 2 * TTL, NULL), HF_OK);
    cr_assert_eq(hf_sale_confirm(sale, paid, 1, NULL), HF_OK);
    cr_assert(hf_sale_release(sale, left, 1) == HF_OK && hf_sale_cancel(sale, sold, 1) == HF_OK);
    uint32_t ended;
    cr_assert(hf_sale_clear_pool(sale, PIT, &ended) == HF_OK && ended == 1);
    pass_ms(TTL);
    cr_assert_eq(hf_sale_sweep(sale, 9), 1);
    cr_assert_eq(hf_sale_take_expired(sale, &out, NULL, 0), HF_BEHIND);
    audit(sale);
    cr_assert(next_batch_is(group, "NFRCCE"));
    cr_assert_eq(hf_sale_take_expired(sale, &out, NULL, 0), HF_OK);
    held(sale, ASK(1, SEAT(9)));
    cr_assert(next_batch_is(group, "HG"));
    close_sale(sale);
    hf_group_destroy(group);
}

Test(entries, the_feed_takes_about_as_much_as_it_was_given)
{
    enum {
        BYTES = 1 << 20,
        STEP_BYTES = 72 + 8 + 40,
        OWN_BYTES = 80 << 10
    };
    hf_group *group = open_group((hf_group_options){.feed_bytes = BYTES});
    hf_sale *sale = open_sale_in(group, (hf_sale_options){0});
    for (int round = 0; round < 3; round++) {
        size_t steps = 0;
        for (hf_hold hold; hf_sale_hold(sale, ASK(1, SEAT(0)), &hold, NULL) == HF_OK; steps++)
            CHECK(hf_sale_release(sale, hold.id, 1) == HF_OK);
        cr_assert(steps * STEP_BYTES >= BYTES && steps * STEP_BYTES <= BYTES + OWN_BYTES);
        cr_assert_eq(hf_group_read(group, &(hf_batch){0}), HF_OK);
        cr_assert_eq(count_in_batch(group, HF_FEED_HOLD), steps);
        cr_assert_eq(count_in_batch(group, HF_FEED_RELEASE), steps);
    }
    close_sale(sale);
    hf_group_destroy(group);
}
