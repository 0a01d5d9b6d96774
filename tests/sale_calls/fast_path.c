/* Ordinary calls stay on the fast path, as hf_sale_stats.general_path_calls shows. */
#include "sale_calls/fixture.h"

#include <criterion/criterion.h>

#define ON_TARIFF(seat, tariff)                                                                    \
    {                                                                                              \
        HF_LINE_SEAT, (seat), 1, (tariff), 0                                                       \
    }

/* Asking also gives this thread its state in the sale, which a first hold would otherwise go to the
 * general path for. */
static uint64_t general_calls(hf_sale *sale)
{
    return stats_of(sale).general_path_calls;
}

/* Holds and releases many times, so that leases begin and end, and then buys and cancels. */
static void expect_fast_grants(hf_sale *sale, const hf_request *request)
{
    const uint64_t before = general_calls(sale);
    for (int i = 0; i < 200; i++)
        cr_assert_eq(hf_sale_release(sale, held(sale, request), 1), HF_OK);
    cr_assert_eq(hf_sale_cancel(sale, bought(sale, request), 1), HF_OK);
    cr_expect_eq(general_calls(sale), before);
}

/* With and without a key, alone and after a free seat. */
static void expect_fast_refusals(hf_sale *sale, uint32_t seat)
{
    const uint64_t before = general_calls(sale);
    for (uint64_t key = 0; key < 2; key++) {
        hf_refusal why;
        const hf_request one = {9, key, TTL, LINES(SEAT(seat))};
        const hf_request two = {9, key, TTL, LINES(SEAT(SEATS - 1), SEAT(seat))};
        cr_assert_eq(try_hold(sale, &one), HF_TAKEN);
        cr_assert(hf_sale_buy(sale, &two, &(hf_hold){0}, &why) == HF_TAKEN && why.line == 1);
    }
    cr_expect_eq(general_calls(sale), before, "seat %u", seat);
}

Test(fast_path, the_statistics_count_calls_that_leave_it)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    cr_assert_eq(general_calls(sale), 0);
    const hf_hold_id id = held(sale, ASK(1, BEST(2, 0)));
    cr_assert_eq(general_calls(sale), 1);
    cr_assert_eq(try_hold(sale, ASK(1, BEST(SEATS, 0))), HF_NO_RUN);
    cr_assert_eq(general_calls(sale), 2);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT(0)), &(hf_hold){0}, NULL), HF_OK);
    cr_assert_eq(hf_sale_release(sale, id, 2), HF_OK);
    cr_assert_eq(general_calls(sale), 3);
    close_sale(sale);
}

Test(fast_path, is_kept_for_a_shortage_unless_a_hold_has_lapsed)
{
    hf_sale *sale =
        open_sale((hf_sale_options){.capacity = PIT_UNITS + 1, .buyer_limit = PIT_UNITS});
    const uint64_t before = general_calls(sale);
    held(sale, ASK(1, POOL(PIT, PIT_UNITS - 1)));
    hf_hold out;
    hf_refusal why;
    for (uint64_t key = 0; key < 2; key++) {
        const hf_request pool = {2, key, TTL, LINES(SEAT(0), POOL(PIT, 2))};
        cr_assert_eq(hf_sale_hold(sale, &pool, &out, &why), HF_SOLD_OUT);
        cr_assert(why.line == 1 && why.scope == HF_SCOPE_AREA && why.scope_id == PIT &&
                  why.free == 1);
        const hf_request capacity = {2, key, TTL, LINES(SEAT(0), SEAT(1), SEAT(2))};
        cr_assert_eq(hf_sale_buy(sale, &capacity, &out, &why), HF_SOLD_OUT);
        cr_assert(why.scope == HF_SCOPE_SALE && why.free == 2);
        const hf_request buyer = {1, key, TTL, LINES(SEAT(0), SEAT(1))};
        cr_assert_eq(hf_sale_hold(sale, &buyer, &out, &why), HF_OVER_LIMIT);
        cr_assert(why.scope == HF_SCOPE_NONE && why.free == 1);
    }
    cr_assert(stats_of(sale).refused_sold_out == 4 && stats_of(sale).refused_over_limit == 2);
    cr_assert_eq(general_calls(sale), before);
    pass_ms(TTL);
    held(sale, ASK(2, POOL(PIT, 2)));
    cr_assert_eq(general_calls(sale), before + 1);
    close_sale(sale);
}

Test(fast_path, is_kept_when_a_capacity_is_set_late)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const uint32_t capacities[] = {HF_NO_LIMIT, 100000, 2, HF_NO_LIMIT};
    for (size_t i = 0; i < sizeof capacities / sizeof *capacities; i++) {
        cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, capacities[i]), HF_OK);
        expect_fast_grants(sale, ASK(1, SEAT(0), SEAT(1)));
        expect_fast_grants(sale, ASK(1, POOL(LAWN, 2)));
    }
    close_sale(sale);
}

Test(fast_path, is_kept_by_refusals_on_held_sold_amended_and_blocked_seats)
{
    for (uint32_t buyer_limit = 0; buyer_limit <= 8; buyer_limit += 8) {
        hf_sale *sale = open_sale((hf_sale_options){.buyer_limit = buyer_limit});
        held(sale, &(hf_request){9, 5, TTL, LINES(SEAT(0))});
        bought(sale, ASK(1, SEAT(1)));
        const hf_hold_id id = held(sale, ASK(1, SEAT(2)));
        cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT(2), SEAT(3)), &(hf_hold){0}, NULL), HF_OK);
        cr_assert_eq(hf_sale_block(sale, 4), HF_OK);
        for (uint32_t seat = 0; seat <= 4; seat++)
            expect_fast_refusals(sale, seat);
        close_sale(sale);
    }
}

Test(fast_path, is_kept_by_refusals_on_restored_seats_and_by_grants_after_a_restore)
{
    hf_sale *before = open_sale((hf_sale_options){0}), *after = open_sale((hf_sale_options){0});
    for (uint32_t seat = 0; seat < 2; seat++) {
        const hf_request *request = ASK(1, SEAT(seat));
        hf_hold hold;
        cr_assert_eq((seat ? hf_sale_buy : hf_sale_hold)(before, request, &hold, NULL), HF_OK);
        cr_assert_eq(hf_sale_restore(after, &hold, request->lines, NULL), HF_OK);
        expect_fast_refusals(after, seat);
    }
    expect_fast_grants(after, ASK(1, SEAT(2), SEAT(3)));
    close_sale(before);
    close_sale(after);
}

Test(fast_path, is_kept_by_carts_with_keys_two_tariffs_and_both_seats_and_pools)
{
    const hf_tariff tariffs[] = {{0}, {(uint32_t[]){0}, 1}, {(uint32_t[]){0, 1}, 2}};
    const struct {
        const hf_line *lines;
        uint32_t line_count;
    } carts[] = {
        {LINES(ON_TARIFF(0, 0), ON_TARIFF(1, 1))},
        {LINES(ON_TARIFF(1, 2), ON_TARIFF(0, 1), ON_TARIFF(2, 2))},
        {LINES(SEAT(0), POOL(PIT, 2))},
        {LINES(POOL(LAWN, 1), ON_TARIFF(0, 1), POOL(PIT, 1))},
        {LINES(SEAT(0), SEAT(1), SEAT(2), SEAT(3), SEAT(4), SEAT(5), SEAT(6), SEAT(7), SEAT(8),
               SEAT(9), POOL(LAWN, 1))},
    };
    for (uint32_t buyer_limit = 0; buyer_limit <= 11; buyer_limit += 11) {
        hf_sale *sale = open_sale((hf_sale_options){.quota_limits = (uint32_t[]){100000, 2},
                                                    .quota_count = 2,
                                                    .tariffs = tariffs,
                                                    .tariff_count = 3,
                                                    .buyer_limit = buyer_limit});
        for (size_t i = 0; i < sizeof carts / sizeof *carts; i++)
            for (uint64_t key = 0; key < 2; key++)
                expect_fast_grants(sale,
                                   &(hf_request){1, key, TTL, carts[i].lines, carts[i].line_count});
        close_sale(sale);
    }
}
