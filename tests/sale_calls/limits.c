#include "sale_calls/fixture.h"

#include <criterion/criterion.h>

static hf_sale *open_with_shared_quota(uint32_t shared)
{
    const uint32_t limits[] = {50, 50, shared};
    const hf_tariff tariffs[] = {{(uint32_t[]){0, 2}, 2}, {(uint32_t[]){1, 2}, 2}};
    return open_sale((hf_sale_options){
        .quota_limits = limits, .quota_count = 3, .tariffs = tariffs, .tariff_count = 2});
}

Test(limits, adults_and_children_fit_under_a_shared_quota_or_move_no_counter)
{
    const hf_request *family = ASK(1, {HF_LINE_POOL, LAWN, 50, 0}, {HF_LINE_POOL, LAWN, 50, 1});
    hf_sale *roomy = open_with_shared_quota(100), *tight = open_with_shared_quota(80);
    cr_assert_eq(try_hold(roomy, family), HF_OK);
    hf_hold out;
    hf_refusal why;
    cr_assert_eq(hf_sale_hold(tight, family, &out, &why), HF_SOLD_OUT);
    cr_assert(why.scope == HF_SCOPE_QUOTA && why.scope_id == 2 && why.free == 80);
    cr_assert(count_of(tight, HF_SCOPE_QUOTA, 0).free == 50 &&
              count_of(tight, HF_SCOPE_SALE, 0).held == 0);
    close_sale(roomy);
    close_sale(tight);
}

#define EXPECT_COUNTS(held_units, sold_units)                                                      \
    do {                                                                                           \
        const hf_count all = count_of(sale, HF_SCOPE_SALE, 0);                                     \
        const hf_count quota = count_of(sale, HF_SCOPE_QUOTA, 2);                                  \
        cr_assert(all.held == (held_units) && all.sold == (sold_units));                           \
        cr_assert(quota.held == (held_units) && quota.sold == (sold_units));                       \
        audit(sale);                                                                               \
    } while (0)

Test(limits, counters_equal_a_recount_after_every_kind_of_transition)
{
    hf_sale *sale = open_with_shared_quota(100);
    hf_hold out;
    hf_line lines[4];
    const hf_hold_id a = held(sale, ASK(1, SEAT(0), POOL(PIT, 2), POOL(PIT, 3)));
    EXPECT_COUNTS(6, 0);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(a, SEAT(0), SEAT(1), POOL(PIT, 10)), &out, NULL),
                 HF_OK);
    EXPECT_COUNTS(12, 0);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(a, SEAT(1), POOL(PIT, 1)), &out, NULL), HF_OK);
    EXPECT_COUNTS(2, 0);
    cr_assert_eq(hf_sale_confirm(sale, a, 3, NULL), HF_OK);
    EXPECT_COUNTS(0, 2);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(a, SEAT(5), POOL(LAWN, 4)), &out, NULL), HF_OK);
    EXPECT_COUNTS(0, 5);
    cr_assert_eq(hf_sale_inspect(sale, a, &out, lines, 4), HF_OK);
    cr_assert_eq(hf_sale_cancel(sale, a, 4), HF_OK);
    EXPECT_COUNTS(0, 0);
    cr_assert_eq(hf_sale_restore(sale, &out, lines, NULL), HF_OK);
    EXPECT_COUNTS(0, 5);
    bought(sale, ASK(2, SEAT(9)));
    const hf_hold_id b = held(sale, ASK(2, POOL(PIT, 3))), c = held(sale, ASK(2, SEAT(20)));
    const hf_hold_id d = held(sale, ASK(2, SEAT(21)));
    held(sale, ASK(2, SEAT(22), POOL(LAWN, 1)));
    EXPECT_COUNTS(7, 6);
    cr_assert_eq(hf_sale_confirm_part(sale, CHANGE(b, POOL(PIT, 2)), &out, NULL), HF_OK);
    EXPECT_COUNTS(4, 8);
    cr_assert_eq(hf_sale_release(sale, c, 1), HF_OK);
    EXPECT_COUNTS(3, 8);
    cr_assert_eq(hf_sale_amend(sale, &(hf_change){.id = d, .revision = 1}, &out, NULL), HF_OK);
    EXPECT_COUNTS(2, 8);
    pass_ms(TTL);
    EXPECT_COUNTS(0, 8);
    close_sale(sale);
}

Test(limits, a_capacity_set_late_counts_what_was_already_taken)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id early = held(sale, ASK(1, SEAT(0), SEAT(1)));
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, 3), HF_OK);
    cr_assert_eq(try_hold(sale, ASK(2, POOL(PIT, 2))), HF_SOLD_OUT);
    held(sale, ASK(2, SEAT(2)));
    cr_assert(count_of(sale, HF_SCOPE_SALE, 0).free == 0 &&
              count_of(sale, HF_SCOPE_AREA, STALLS).free == SEATS - 3);
    cr_assert_eq(hf_sale_release(sale, early, 1), HF_OK);
    cr_assert_eq(try_hold(sale, ASK(2, POOL(PIT, 2))), HF_OK);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, HF_NO_LIMIT), HF_OK);
    cr_assert_eq(count_of(sale, HF_SCOPE_SALE, 0).limit, SEATS + PIT_UNITS + LAWN_UNITS);
    close_sale(sale);
}

Test(limits, an_estimate_writes_nothing_and_a_category_sums_its_areas)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    held(sale, ASK(1, POOL(PIT, 2), POOL(LAWN, 3)));
    pass_ms(TTL);
    hf_count guess;
    cr_assert_eq(hf_sale_estimate(sale, HF_SCOPE_CATEGORY, 1, &guess), HF_OK);
    cr_assert(guess.limit == PIT_UNITS + LAWN_UNITS && guess.held == 5);
    cr_assert(stats_of(sale).expiries == 0 && stats_of(sale).next_deadline_ms == 0);
    cr_assert_eq(count_of(sale, HF_SCOPE_CATEGORY, 1).held, 0);
    close_sale(sale);
}

Test(limits, a_buyer_limit_counts_held_and_sold_and_lapses_lazily)
{
    hf_sale *sale = open_sale((hf_sale_options){.buyer_limit = 4});
    bought(sale, ASK(1, SEAT(0)));
    held(sale, ASK(1, POOL(PIT, 2)));
    hf_hold out;
    hf_refusal why;
    cr_assert(hf_sale_hold(sale, ASK(1, POOL(LAWN, 2)), &out, &why) == HF_OVER_LIMIT &&
              why.free == 1);
    pass_ms(TTL);
    held(sale, ASK(1, POOL(LAWN, 3)));
    bought(sale, &(hf_request){.buyer = 1, .flags = HF_IGNORE_BUYER_LIMIT, LINES(POOL(LAWN, 9))});
    cr_assert(hf_sale_hold(sale, ASK(1, SEAT(1)), &out, &why) == HF_OVER_LIMIT && why.free == 0);
    close_sale(sale);
}

Test(limits, sums_never_wrap)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    cr_assert_eq(try_hold(sale, ASK(1, POOL(PIT, UINT32_MAX), POOL(PIT, 2))), HF_SOLD_OUT);
    held(sale, ASK(1, POOL(LAWN, UINT32_MAX), SEAT(0)));
    cr_assert_eq(try_hold(sale, ASK(1, POOL(LAWN, 1))), HF_SOLD_OUT);
    cr_assert_eq(count_of(sale, HF_SCOPE_SALE, 0).held, UINT32_MAX);
    close_sale(sale);
}

Test(limits, after_a_mass_lapse_a_call_expires_only_what_it_needs)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 101000});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, 100000), HF_OK);
    for (int i = 0; i < 100000; i++)
        held(sale, ASK(1, POOL(LAWN, 1)));
    held(sale, ASK(1, POOL(PIT, PIT_UNITS)));
    held(sale, ASK(1, SEAT(3)));
    pass_ms(TTL);
    held(sale, ASK(2, SEAT(3)));
    held(sale, ASK(2, POOL(PIT, 1)));
    held(sale, ASK(2, POOL(LAWN, 1)));
    cr_assert_eq(stats_of(sale).expiries, 3);
    close_sale(sale);
}

Test(limits, a_pool_raised_after_creation_can_have_max_holds_amended_holds)
{
    enum {
        HOLDS = 20000
    };
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = HOLDS, .max_lines = 4});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    uint32_t amended = 0;
    for (uint32_t i = 0; i < HOLDS; i++) {
        const hf_hold_id id = held(sale, ASK(1, POOL(LAWN, 1)));
        amended += hf_sale_amend(sale, CHANGE(id, POOL(LAWN, 2)), &(hf_hold){0}, NULL) == HF_OK;
    }
    cr_assert_eq(amended, HOLDS);
    close_sale(sale);
}

Test(limits, a_full_pool_expires_no_other_pools_holds_however_many_seated_areas_lie_between)
{
    for (uint32_t between = 0; between < 32; between++) {
        hf_venue *venue = small_venue();
        for (uint32_t i = 0; i < between; i++)
            cr_assert_eq(
                hf_venue_add_area(venue, &(hf_area){(char[]){(char)('A' + i), 0}, "A"}, NULL),
                HF_OK);
        uint32_t box;
        cr_assert_eq(hf_venue_add_area(venue, &(hf_area){"Box", "B", true, 1}, &box), HF_OK);
        hf_sale *sale = open_sale((hf_sale_options){.venue = venue});
        for (uint32_t i = 0; i < LAWN_UNITS; i++)
            held(sale, ASK(1, POOL(LAWN, 1)));
        held(sale, ASK(1, POOL(box, 1)));
        pass_ms(TTL);
        held(sale, ASK(2, POOL(box, 1)));
        cr_assert_eq(stats_of(sale).expiries, 1, "%u between", between);
        close_sale(sale);
    }
}
