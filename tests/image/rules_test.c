/* Channels, the waiting list, moves, restocks and bundles. Never rewrite fixtures/rules.image. */
#include "image/support.h"

#include <criterion/criterion.h>

static hf_sale *load_ruled(uint64_t downtime_ms)
{
    hf_image image = read_ruled_fixture();
    hf_sale *sale = load(image, (hf_load_options){.downtime_ms = downtime_ms});
    hf_image_free(&image);
    return sale;
}

/* Each buyer in ruled_sale has one hold at most. */
static hf_hold_id hold_of(hf_sale *sale, uint64_t buyer)
{
    hf_hold_id id;
    cr_assert_eq(hf_sale_next_hold_of(sale, buyer, &(uint64_t){0}, &id), HF_OK);
    return id;
}

static hf_status try_hold(hf_sale *sale, const hf_request *request)
{
    return hf_sale_hold(sale, request, &(hf_hold){0}, NULL);
}

Test(rules, this_release_writes_the_fixtures_sale_in_the_same_bytes)
{
    hf_sale *sale = load_ruled(0);
    hf_image image = save(sale), fixture = read_ruled_fixture();
    cr_assert(same_image(image, fixture));
    hf_image_free(&image);
    hf_image_free(&fixture);
    close_sale(sale);
}

/* Which ids the calls give is no part of the format, so the bytes may differ. */
Test(rules, the_calls_that_made_the_fixture_still_make_as_much)
{
    hf_sale *sale = ruled_sale();
    hf_image image = save(sale), fixture = read_ruled_fixture();
    cr_assert_eq(image.size, fixture.size);
    hf_image_free(&image);
    hf_image_free(&fixture);
    close_sale(sale);
}

Test(rules, settings_and_a_tariffs_limit_come_back)
{
    hf_sale *sale = load_ruled(0);
    hf_sale_settings settings;
    cr_assert_eq(hf_sale_get_settings(sale, &settings), HF_OK);
    cr_assert(settings.index_buyers && settings.max_waiting_lists == 3 && settings.strict_waiting);
    const hf_line two = {HF_LINE_POOL, LAWN, 2, MEMBER, 0};
    cr_assert_eq(try_hold(sale, ASK(1, 0, two)), HF_OVER_LIMIT);
    cr_assert_eq(try_hold(sale, ASK(9, 0, two)), HF_OK);
    close_sale(sale);
}

Test(rules, channels_come_back_and_a_merge_counts_the_downtime)
{
    hf_sale *sale = load_ruled(9000);
    uint8_t channels[6];
    cr_assert_eq(hf_sale_seat_channels(sale, 0, 6, channels), HF_OK);
    cr_assert(!memcmp(channels, (uint8_t[]){FAN_CLUB, FAN_CLUB, FAN_CLUB, HOUSE, FAN_CLUB, 0}, 6));
    cr_assert_eq(hf_sale_assign(sale, 6, CLOSED), HF_INVALID);
    cr_assert_eq(try_hold(sale, ASK(9, 0, {HF_LINE_SEAT, 4, 1, MEMBER, 0})), HF_OK);
    pass_ms(TTL - 10001);
    cr_assert_eq(try_hold(sale, ASK(9, 0, SEAT(1))), HF_RESTRICTED);
    pass_ms(1);
    cr_assert_eq(try_hold(sale, ASK(9, 0, SEAT(1))), HF_OK);
    close_sale(sale);
    sale = load_ruled(UINT64_MAX);
    cr_assert_eq(try_hold(sale, ASK(9, 0, SEAT(4))), HF_OK);
    cr_assert_eq(try_hold(sale, ASK(9, 0, SEAT(3))), HF_RESTRICTED);
    close_sale(sale);
}

Test(rules, what_was_consumed_or_passed_on_stays_so)
{
    hf_sale *sale = load_ruled(0);
    cr_assert_eq(limit_of(sale, HF_SCOPE_AREA, LAWN), 95);
    cr_assert_eq(try_hold(sale, ASK(9, 0, SEAT(9))), HF_TAKEN);
    cr_assert(hf_sale_unblock(sale, 9) == HF_OK && try_hold(sale, ASK(9, 0, SEAT(9))) == HF_OK);
    hf_hold hold;
    const hf_move move = {hold_of(sale, 2), 1, LINES(SEAT(21)), .buyer = 3, .key = 33};
    cr_assert_eq(hf_sale_move(sale, &move, 1, &hold, NULL), HF_OK);
    cr_assert(hold.repeat && hold.id == hold_of(sale, 3));
    close_sale(sale);
}

Test(rules, parties_keep_their_turns)
{
    hf_sale *sale = load_ruled(0);
    hf_hold hold;
    cr_assert_eq(hf_sale_join(sale, ASK(9, 0, POOL(PIT, 1)), &hold, NULL), HF_OK);
    cr_assert_eq(hold.revision, 5);
    const hf_hold_id in_turn[] = {hold_of(sale, 6), hold_of(sale, 7), hold.id};
    cr_assert_eq(hf_sale_offer(sale, TTL, &hold, NULL, 0), HF_NOT_FOUND);
    cr_assert_eq(hf_sale_cancel(sale, hold_of(sale, 2), HF_ANY_REVISION), HF_OK);
    cr_assert_eq(try_hold(sale, ASK(10, 0, POOL(PIT, 1))), HF_RESTRICTED);
    for (size_t i = 0; i < 3; i++)
        cr_assert(hf_sale_offer(sale, TTL, &hold, NULL, 0) == HF_OK && hold.key == in_turn[i]);
    close_sale(sale);
}

/* Holds a bundle over two sales, and restarts both as the manual says. */
static hf_group *restart_with_a_bundle(uint64_t downtime_ms, hf_part_id parts[2])
{
    hf_group *group;
    cr_assert_eq(hf_group_create(&(hf_group_options){.clock = test_clock()}, &group, NULL), HF_OK);
    hf_part asked[] = {{LINES(SEAT(0))}, {LINES(POOL(PIT, 2))}};
    for (size_t i = 0; i < 2; i++) {
        asked[i].sale = open_sale((hf_sale_options){.group = group, .max_expired = 1});
        pass_ms(10);
    }
    hf_hold holds[2];
    uint32_t count;
    cr_assert_eq(hf_group_hold(group, &(hf_bundle){1, 1, TTL, asked, 2, 0}, holds, NULL), HF_OK);
    cr_assert_eq(hf_sale_renew(asked[0].sale, holds[0].id, 2 * TTL, NULL), HF_OK);
    cr_assert_eq(hf_sale_get_bundle(asked[1].sale, holds[1].id, parts, 2, &count), HF_OK);
    hf_image images[] = {save(parts[0].sale), save(parts[1].sale)};
    for (size_t i = 0; i < 2; i++) {
        close_sale(parts[i].sale);
        parts[i].sale =
            load(images[i], (hf_load_options){.group = group, .downtime_ms = downtime_ms});
        hf_image_free(&images[i]);
    }
    cr_assert_eq(hf_group_restore_bundle(group, parts, count, NULL), HF_OK);
    return group;
}

Test(rules, a_bundle_that_is_tied_again_is_sold_or_lapses_as_one)
{
    for (int lapses = 0; lapses < 2; lapses++) {
        hf_part_id parts[2];
        hf_group *group = restart_with_a_bundle(2 * TTL - 1 + lapses, parts);
        cr_assert_eq(hf_sale_confirm(parts[0].sale, parts[0].id, 1, NULL),
                     lapses ? HF_GONE : HF_OK);
        for (size_t i = 0; i < 2; i++) {
            hf_hold hold;
            cr_assert_eq(lapses ? hf_sale_take_expired(parts[i].sale, &hold, NULL, 0)
                                : hf_sale_inspect(parts[i].sale, parts[i].id, &hold, NULL, 0),
                         HF_OK);
            cr_assert(hold.id == parts[i].id &&
                      hold.state == (lapses ? HF_HOLD_EXPIRED : HF_HOLD_SOLD));
            close_sale(parts[i].sale);
        }
        hf_group_destroy(group);
    }
}
