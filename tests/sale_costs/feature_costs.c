/* Calls whose cost must not follow the size of the sale, in accesses to shared memory. */
#include "sale_calls/lobbies.h"
#include "sale_costs/accesses.h"
#include "sale_features/fixture.h"

#include <inttypes.h>

static void expect_flat(uint64_t (*cost)(uint32_t), uint32_t small, uint32_t large)
{
    const uint64_t few = cost(small), many = cost(large);
    cr_expect_lt(many, few * 5 / 2, "%" PRIu64 " against %" PRIu64, many, few);
}

/* The first request reads once each segment or pool that is of no use. */
static uint64_t cost_of_later_requests(hf_sale *sale, const hf_request *request)
{
    held(sale, request);
    accesses = 0;
    for (uint32_t i = 0; i < 50; i++)
        held(sale, request);
    const uint64_t cost = accesses;
    close_sale(sale);
    return cost;
}

static uint64_t best_available_past_the_best_fifth(uint32_t seats)
{
    const hall_section hall = {
        .area = {"Stalls", "A"}, .seats = seats, .row_seats = 20, .rank_step = 1};
    hf_venue *venue;
    cr_assert_eq(hall_build(&hall, 1, &venue), HF_OK);
    const hf_tariff tariffs[] = {{0}, {.channels = 2}};
    hf_sale *sale =
        open_sale((hf_sale_options){.venue = venue, .tariffs = tariffs, .tariff_count = 2});
    for (uint32_t seat = 0; seat < seats / 5; seat++)
        cr_assert_eq(hf_sale_assign(sale, seat, 1), HF_OK);
    held(sale, ASK(1, BEST_ON(4, 1)));
    return cost_of_later_requests(sale, ASK(1, BEST(4, 0)));
}

Test(costs, best_available_is_flat_when_the_best_fifth_is_withheld)
{
    expect_flat(best_available_past_the_best_fifth, 1000, 80000);
}

static uint64_t fullest_pool(uint32_t pools)
{
    hf_sale *sale = open_lobbies(pools);
    for (uint32_t pool = 0; pool < pools; pool += 2)
        bought(sale, ASK(1, POOL(pool, SLOTS - 1)));
    return cost_of_later_requests(sale, ASK(1, {HF_LINE_POOL_IN_CATEGORY, 0, 3, 0, HF_PACK}));
}

Test(costs, the_fullest_pool_is_found_without_a_scan)
{
    expect_flat(fullest_pool, 500, 50000);
}

static hf_sale *open_with_a_crowd(uint32_t count, hf_sale_options options)
{
    options.max_holds = count + 100;
    hf_sale *sale = open_sale(options);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    for (uint32_t i = 1; i <= count; i++) {
        const hf_request request = {.buyer = 1, .key = i, .ttl_ms = TTL, LINES(POOL(LAWN, 1))};
        cr_assert_eq((options.max_waiting_lists ? hf_sale_join : hf_sale_hold)(sale, &request,
                                                                               &(hf_hold){0}, NULL),
                     HF_OK);
    }
    return sale;
}

static uint64_t buyer_beside_a_box_office(uint32_t holds)
{
    hf_sale *sale = open_with_a_crowd(holds, (hf_sale_options){.index_buyers = true});
    accesses = 0;
    for (uint64_t buyer = 2; buyer < 22; buyer++) {
        uint32_t found = 0;
        for (uint32_t i = 0; i < 3; i++)
            held(sale, ASK(buyer, POOL(LAWN, 1)));
        for (uint64_t cursor = 0;
             hf_sale_next_hold_of(sale, buyer, &cursor, &(hf_hold_id){0}) == HF_OK;)
            found++;
        cr_assert_eq(found, 3);
        release(sale, held(sale, ASK(1, POOL(LAWN, 1))));
    }
    const uint64_t cost = accesses;
    close_sale(sale);
    return cost;
}

Test(costs, a_buyer_with_100000_holds_slows_nobody)
{
    expect_flat(buyer_beside_a_box_office, 100, 100000);
}

static uint64_t offers_from_a_long_list(uint32_t parties)
{
    hf_sale *sale = open_with_a_crowd(parties, (hf_sale_options){.max_waiting_lists = 1});
    accesses = 0;
    for (uint32_t i = 0; i < 50; i++) {
        refusal_of(sale, ASK(2, POOL(LAWN, 1)), HF_RESTRICTED);
        cr_assert_eq(hf_sale_offer(sale, TTL, &(hf_hold){0}, NULL, 0), HF_OK);
    }
    const uint64_t cost = accesses;
    close_sale(sale);
    return cost;
}

Test(costs, a_long_waiting_list_slows_neither_offers_nor_refusals)
{
    expect_flat(offers_from_a_long_list, 100, 50000);
}
