/* What one best-available party costs where ranks vary from seat to seat. */
#include "sale_calls/ranked.h"
#include "sale_costs/accesses.h"

#include <criterion/criterion.h>

/* The mean for parties of 2 to 5, once a quarter of the hall has gone to such parties. */
static uint64_t cost_of_a_party(const ranked_hall *hall)
{
    enum {
        PARTIES = 100
    };
    hf_sale *sale = open_sale((hf_sale_options){.venue = ranked_venue(hall)});
    for (uint32_t i = 0; i < hall->rows * hall->width / 14; i++)
        bought(sale, ASK(1, BEST(2 + i % 4, 0)));
    accesses = 0;
    for (uint32_t i = 0; i < PARTIES; i++)
        bought(sale, ASK(1, BEST(2 + i % 4, 0)));
    const uint64_t cost = accesses / PARTIES;
    close_sale(sale);
    return cost;
}

Test(ranked_costs, ranks_that_vary_by_seat_do_not_make_a_search_read_the_hall)
{
    for (ranking how = 0; how < RANKINGS; how++) {
        const uint64_t small = cost_of_a_party(&(ranked_hall){200, 20, 0, how});
        const uint64_t large = cost_of_a_party(&(ranked_hall){2000, 20, 0, how});
        cr_expect_lt(large, 2 * small, "ranking %d: %" PRIu64 " against %" PRIu64, how, large,
                     small);
    }
}

/* Every row is left with a run of `run` seats. */
static uint64_t cost_of_a_split(uint32_t rows, uint32_t width, uint32_t run, uint32_t size)
{
    hf_sale *sale = open_sale(
        (hf_sale_options){.venue = ranked_venue(&(ranked_hall){rows, width, 0, BY_DIAMOND})});
    for (uint32_t seat = 0; seat < rows * width; seat++)
        if (seat % width >= run)
            cr_assert_eq(hf_sale_block(sale, seat), HF_OK);
    accesses = 0;
    bought(sale, ASK(1, BEST(size, HF_MAY_SPLIT)));
    const uint64_t cost = accesses;
    for (uint32_t seat = 0; seat < size / run * width; seat++)
        cr_assert_eq(state_of(sale, seat), seat % width < run ? HF_SEAT_SOLD : HF_SEAT_BLOCKED);
    close_sale(sale);
    return cost;
}

Test(ranked_costs, a_group_longer_than_any_row_is_split_without_reading_the_hall)
{
    cr_expect_lt(cost_of_a_split(1000, 50, 50, 250), UINT64_C(1000) * 50);
}

Test(ranked_costs, a_large_group_does_not_read_the_hall_once_for_each_length)
{
    cr_expect_lt(cost_of_a_split(100, 200, 45, 180), UINT64_C(20) * 100 * 200);
}
