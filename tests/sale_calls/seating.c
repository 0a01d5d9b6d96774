#include "sale_calls/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

/* A picture has a character a seat: '.' free, 'x' blocked; '|' is an aisle and '/' ends a row. */
static hf_sale *open_hall(const char *picture)
{
    hf_venue *venue;
    cr_assert(hf_venue_create(&venue) == HF_OK &&
              hf_venue_add_area(venue, &(hf_area){"Hall", "A"}, NULL) == HF_OK);
    hf_place places[100] = {0};
    uint32_t count = 0;
    for (const char *at = picture; at == picture || at[-1]; at++) {
        if (*at == '.' || *at == 'x') {
            places[count++].aisle_before = at > picture && at[-1] == '|';
        } else if (*at != '|') {
            cr_assert_eq(hf_venue_add_row(venue, &(hf_row){0, "", count, places}, NULL), HF_OK);
            count = 0;
        }
    }
    hf_sale *sale = open_sale((hf_sale_options){.venue = venue});
    for (uint32_t seat = 0; *picture; seat += *picture == '.' || *picture == 'x', picture++)
        if (*picture == 'x')
            cr_assert_eq(hf_sale_block(sale, seat), HF_OK);
    return sale;
}

/* Holds the request in that hall, and expects the picture with 'H' for the seats given. */
static void expect_seating(const char *after, const hf_request *request)
{
    char picture[200] = {0};
    for (size_t i = 0; after[i]; i++)
        picture[i] = (char)(after[i] == 'H' ? '.' : after[i]);
    hf_sale *sale = open_hall(picture);
    cr_assert_eq(try_hold(sale, request), strchr(after, 'H') ? HF_OK : HF_NO_RUN, "%s", after);
    uint32_t seat = 0;
    for (char *at = picture; *at; at++)
        if (*at != '|' && *at != '/' && state_of(sale, seat++) == HF_SEAT_HELD)
            *at = 'H';
    cr_assert_str_eq(picture, after);
    close_sale(sale);
}

Test(seating, a_party_sits_in_the_middle_and_never_across_an_aisle)
{
    expect_seating("....HH..../..........", ASK(1, BEST(2, 0)));
    expect_seating(".HH|...", ASK(1, BEST(2, 0)));
    expect_seating("xx.|.xx/.", ASK(1, BEST(2, 0)));
}

Test(seating, it_strands_a_seat_only_rather_than_refuse)
{
    expect_seating("HH..", ASK(1, BEST(2, 0)));
    expect_seating("x.../xxHH", ASK(1, BEST(2, 0)));
    expect_seating("xHH.", ASK(1, BEST(2, 0)));
}

Test(seating, two_adults_and_two_children_get_one_run)
{
    expect_seating("..x../HHHH", ASK(1, BEST(2, 0), BEST(2, HF_BESIDE_PREVIOUS)));
}

Test(seating, a_split_has_the_fewest_runs_and_leaves_nobody_alone)
{
    expect_seating("..x../HHHH/HHH", ASK(1, BEST(7, HF_MAY_SPLIT)));
    expect_seating("./HHH./HH", ASK(1, BEST(5, HF_MAY_SPLIT)));
    expect_seating("HHH/H", ASK(1, BEST(4, HF_MAY_SPLIT)));
    expect_seating("../.", ASK(1, BEST(4, HF_MAY_SPLIT)));
}

Test(seating, parties_of_one_request_make_room_for_each_other)
{
    expect_seating("HHHH/HH", ASK(1, BEST(2, 0), BEST(4, 0)));
    expect_seating("HHHHHHHH", ASK(1, BEST(4, 0), BEST(4, 0)));
    expect_seating("HHHHHH/HHHH", ASK(1, BEST(3, 0), BEST(4, 0), BEST(3, 0)));
}

Test(seating, an_amend_may_choose_the_holds_own_seats)
{
    hf_sale *sale = open_hall("...");
    const hf_hold_id id = held(sale, ASK(1, BEST(2, 0)));
    cr_assert_eq(try_hold(sale, ASK(2, BEST(3, 0))), HF_NO_RUN);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, BEST(3, 0)), &(hf_hold){0}, NULL), HF_OK);
    pass_ms(TTL);
    cr_assert_eq(try_hold(sale, ASK(2, BEST(3, 0))), HF_OK);
    close_sale(sale);
}

Test(seating, an_area_on_request_is_given_only_by_name)
{
    hf_venue *venue;
    cr_assert(hf_venue_create(&venue) == HF_OK &&
              hf_venue_add_area(venue, &(hf_area){"Ramp", "A", .on_request = true}, NULL) ==
                  HF_OK &&
              hf_venue_add_row(venue, &(hf_row){0, "1", 2}, NULL) == HF_OK);
    hf_sale *sale = open_sale((hf_sale_options){.venue = venue});
    cr_assert_eq(try_hold(sale, ASK(1, BEST(2, 0))), HF_NO_RUN);
    cr_assert_eq(try_hold(sale, ASK(1, {HF_LINE_BEST, 0, 2})), HF_OK);
    close_sale(sale);
}

Test(seating, a_party_gets_the_first_pool_of_the_category_with_room_for_all)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    held(sale, ASK(1, POOL(PIT, PIT_UNITS - 2)));
    hf_line granted[2];
    const hf_request party = {.ttl_ms = TTL,
                              .granted = granted,
                              .room = 2,
                              LINES({HF_LINE_POOL_IN_CATEGORY, 1, 2},
                                    {HF_LINE_POOL_IN_CATEGORY, 1, 1, 0, HF_BESIDE_PREVIOUS})};
    held(sale, &party);
    cr_assert(granted[0].kind == HF_LINE_POOL && granted[0].id == LAWN && granted[1].id == LAWN);
    pass_ms(TTL);
    held(sale, &party);
    cr_assert_eq(granted[1].id, PIT);
    close_sale(sale);
}

Test(seating, no_run_says_how_many_seats_its_scope_has_left)
{
    hf_sale *sale = open_hall("..x./x.");
    hf_hold out;
    hf_refusal why;
    cr_assert_eq(hf_sale_hold(sale, ASK(1, {HF_LINE_BEST, 0, 3}), &out, &why), HF_NO_RUN);
    cr_assert(why.scope == HF_SCOPE_AREA && why.free == 4);
    const hf_hold_id id = held(sale, ASK(1, SEAT(3)));
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, {HF_LINE_BEST_IN_CATEGORY, 0, 3}), &out, &why),
                 HF_NO_RUN);
    cr_assert(why.scope == HF_SCOPE_CATEGORY && why.free == 3);
    close_sale(sale);
}
