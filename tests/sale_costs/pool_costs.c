/* What it costs to find any pool with room. */
#include "sale_calls/lobbies.h"
#include "sale_costs/accesses.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum {
    FREE_POOLS = 50,
    PARTY = 4,
};

typedef enum whereabouts {
    FIRST,
    LAST,
    SCATTERED,
    NOWHERE,
} whereabouts;

static bool is_left_free(uint32_t pool, uint32_t pools, whereabouts where)
{
    return where == FIRST  ? pool < FREE_POOLS
           : where == LAST ? pool >= pools - FREE_POOLS
                           : where == SCATTERED && (pool + 1) % (pools / FREE_POOLS) == 0;
}

/* The other pools keep too few slots for a party. */
static hf_sale *open_nearly_full(uint32_t pools, whereabouts where)
{
    hf_sale *sale = open_lobbies(pools);
    for (uint32_t pool = 0; pool < pools; pool++)
        if (!is_left_free(pool, pools, where))
            bought(sale, ASK(1, POOL(pool, SLOTS - pool % PARTY)));
    return sale;
}

/* Parties fill the free pools, one more is refused, and all leave. */
static uint64_t cost_of_a_round(hf_sale *sale, uint32_t pools, whereabouts where)
{
    hf_hold_id ids[FREE_POOLS * SLOTS / PARTY];
    const uint32_t parties = where == NOWHERE ? 0 : sizeof ids / sizeof *ids;
    accesses = 0;
    for (uint32_t i = 0; i < parties; i++)
        cr_assert(is_left_free(hold_any_pool(sale, PARTY, &ids[i]), pools, where));
    cr_assert_eq(try_hold(sale, ASK(1, ANY_POOL(PARTY))), HF_SOLD_OUT);
    for (uint32_t i = 0; i < parties; i++)
        cr_assert_eq(hf_sale_release(sale, ids[i], 1), HF_OK);
    return accesses;
}

/* The first round reads once each pool that has filled. */
static uint64_t cost_of_a_later_round(uint32_t pools, whereabouts where)
{
    hf_sale *sale = open_nearly_full(pools, where);
    cr_expect_lt(cost_of_a_round(sale, pools, where), UINT64_C(20) * pools + 100000);
    const uint64_t cost = cost_of_a_round(sale, pools, where);
    close_sale(sale);
    return cost;
}

Test(pool_costs, a_hundred_times_the_pools_cost_little_more_wherever_the_free_ones_lie)
{
    for (whereabouts where = FIRST; where <= NOWHERE; where++) {
        const uint64_t few = cost_of_a_later_round(500, where);
        const uint64_t many = cost_of_a_later_round(50000, where);
        cr_expect_lt(many, few * 5 / 2, "case %d: %" PRIu64 " against %" PRIu64, where, many, few);
    }
}

static uint64_t cost_of_one_request(uint32_t parties)
{
    static hf_line lines[HF_SALE_MAX_LINES];
    for (uint32_t i = 0; i < parties; i++)
        lines[i] = (hf_line)ANY_POOL(SLOTS / 2);
    hf_sale *sale = open_sale(
        (hf_sale_options){.venue = lobbies_venue(parties), .max_lines = HF_SALE_MAX_LINES});
    accesses = 0;
    held(sale, &(hf_request){.ttl_ms = TTL, .lines = lines, .line_count = parties});
    const uint64_t cost = accesses;
    close_sale(sale);
    return cost;
}

Test(pool_costs, many_equal_parties_in_one_request_cost_in_proportion)
{
    cr_expect_lt(cost_of_one_request(4096), cost_of_one_request(256) * 16 * 2);
}
