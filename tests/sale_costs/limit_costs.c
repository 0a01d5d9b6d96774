/* What keys, buyer limits and counters add to the cost of a hold. */
#include "sale_calls/fixture.h"
#include "sale_costs/accesses.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* The mean cost of a keyed hold and its repeat. The index is equally full at every size. */
static uint64_t cost_at_the_box_office(uint32_t holds)
{
    hf_sale *sale = open_sale((hf_sale_options){.buyer_limit = 4, .max_holds = 16 * holds});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    hf_request request = {
        .buyer = 7, .ttl_ms = TTL, LINES(POOL(LAWN, 1)), .flags = HF_IGNORE_BUYER_LIMIT};
    accesses = 0;
    for (request.key = 1; request.key <= holds; request.key++)
        held(sale, &request);
    for (request.key = 1; request.key <= holds; request.key++)
        held(sale, &request);
    const uint64_t cost = accesses / holds;
    cr_assert_eq(stats_of(sale).repeats, holds);
    close_sale(sale);
    return cost;
}

/* The two means differ a little: by how many keys happen to share a bucket, and by one level of the
 * trie of the buyer's holds, whose height follows max_holds. */
Test(limit_costs, a_buyer_with_100000_keyed_holds_pays_for_each_what_one_with_1000_does)
{
    const uint64_t few = cost_at_the_box_office(1000), many = cost_at_the_box_office(100000);
    cr_expect_leq(many, few + few / 8, "%" PRIu64 " against %" PRIu64, many, few);
}

enum {
    HOLDS = 4000,
    THREADS = 4,
    FAR = 1000000,
    NEAR = 20,
};

static const hf_scope limited_scopes[] = {HF_SCOPE_AREA, HF_SCOPE_QUOTA, HF_SCOPE_SALE};

/* Threads take turns at holding a unit. Returns how many of those turns wrote a shared word. */
static uint32_t turns_that_share(hf_scope scope, uint32_t limit, bool releases)
{
    hf_sale *sale = open_sale((hf_sale_options){.quota_limits = (uint32_t[]){FAR},
                                                .quota_count = 1,
                                                .tariffs = &(hf_tariff){(uint32_t[]){0}, 1},
                                                .tariff_count = 1,
                                                .capacity = FAR});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, FAR), HF_OK);
    cr_assert_eq(hf_sale_set_limit(sale, scope, scope == HF_SCOPE_AREA ? LAWN : 0, limit), HF_OK);
    uint32_t sharing = 0;
    for (uint32_t i = 0; i < HOLDS; i++) {
        act_as_thread(i % THREADS);
        shared_writes = 0;
        const hf_hold_id id = held(sale, ASK(1, POOL(LAWN, 1)));
        if (releases)
            cr_assert_eq(hf_sale_release(sale, id, 1), HF_OK);
        sharing += shared_writes != 0;
    }
    close_sale(sale);
    return sharing;
}

Test(limit_costs, far_from_every_limit_a_hold_and_its_release_write_no_shared_word)
{
    cr_expect_lt(turns_that_share(HF_SCOPE_SALE, FAR, true), HOLDS / 100);
}

/* New records come eight at a time, and units by the lease. */
Test(limit_costs, far_from_every_limit_most_holds_that_stay_write_no_shared_word)
{
    cr_expect_lt(turns_that_share(HF_SCOPE_SALE, FAR, false), HOLDS / 5);
}

Test(limit_costs, near_any_one_limit_the_threads_count_in_a_shared_word)
{
    for (size_t i = 0; i < sizeof limited_scopes / sizeof *limited_scopes; i++)
        cr_expect_gt(turns_that_share(limited_scopes[i], NEAR, true), HOLDS * 9 / 10);
}
