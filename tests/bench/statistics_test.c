#include "report/spread.h"

#include <criterion/criterion.h>
#include <math.h>

Test(histogram, a_quantile_is_at_most_a_thirty_second_too_high)
{
    for (uint64_t ns = 0; ns < UINT64_MAX / 4; ns += ns / 3 + 1) {
        histogram h = {0};
        histogram_add(&h, ns);
        histogram_add(&h, UINT64_MAX);
        const uint64_t median = histogram_quantile_ns(&h, 0.5);
        cr_assert(median >= ns && median <= ns + ns / 32);
    }
}

Test(histogram, the_tail_survives_a_merge)
{
    histogram quick = {0}, slow = {0};
    for (int i = 0; i < 998; i++)
        histogram_add(&quick, 20);
    histogram_add(&slow, 5000);
    histogram_add(&slow, 5000);
    histogram_merge(&quick, &slow);
    cr_assert_eq(histogram_quantile_ns(&quick, 0.99), 20);
    cr_assert_eq(histogram_quantile_ns(&quick, 0.999), 5000);
}

Test(spread, ratios_are_taken_within_rounds_and_skip_unmeasured_ones)
{
    const matrix p = {.settings = &(settings){.repeats = 4}};
    const cell above = {.rounds = (double[][METRIC_COUNT]){{90}, {NAN}, {10}, {40}}};
    const cell below = {.rounds = (double[][METRIC_COUNT]){{30}, {7}, {1}, {20}}};
    const spread ratio = spread_of_ratio(&p, &above, &below, METRIC_CALLS);
    cr_assert(ratio.median == 3 && ratio.low == 2 && ratio.high == 10);
    cr_assert(spread_of(&p, &below, METRIC_CALLS).median == 13.5);
}
