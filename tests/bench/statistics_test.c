#include "report/compare.h"

#include <criterion/criterion.h>
#include <linux/perf_event.h>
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

typedef double rounds_of[MAX_REPEATS][METRIC_COUNT];

/* A cell whose rounds have these values of `m`, and 0 for every other metric. */
static cell cell_with(rounds_of rounds, metric m, uint32_t count, const double *values)
{
    static const variant rival = {.name = "rival"};
    for (uint32_t round = 0; round < count; round++)
        rounds[round][m] = values[round];
    return (cell){.variant = &rival, .round_count = count, .rounds = rounds};
}

static rounds_of some_rounds, other_rounds;

Test(spread, ratios_are_taken_within_rounds_and_skip_unmeasured_ones)
{
    const cell above = cell_with(some_rounds, METRIC_CALLS, 4, (double[]){90, NAN, 10, 40});
    const cell below = cell_with(other_rounds, METRIC_CALLS, 4, (double[]){30, 7, 1, 20});
    const spread ratio = spread_of_ratio(&above, &below, METRIC_CALLS);
    cr_assert(ratio.rounds == 3 && ratio.median == 3 && ratio.min == 2 && ratio.max == 10);
    cr_assert(spread_of(&below, METRIC_CALLS).median == 13.5);
}

/* The ranks and levels are those of the sign test. */
Test(spread, the_interval_is_the_narrowest_with_95_percent)
{
    static const struct {
        uint32_t rounds, low_rank;
        double confidence;
    } known[] = {{2, 1, 0.5},    {5, 1, 0.9375},  {6, 1, 0.9688},   {8, 1, 0.9922},
                 {9, 2, 0.9609}, {20, 6, 0.9586}, {100, 40, 0.9648}};
    double ranks[MAX_REPEATS];
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        for (uint32_t round = 0; round < known[i].rounds; round++)
            ranks[round] = known[i].rounds - round;
        const cell c = cell_with(some_rounds, METRIC_CALLS, known[i].rounds, ranks);
        const spread found = spread_of(&c, METRIC_CALLS);
        cr_assert(found.low == known[i].low_rank && found.high == known[i].rounds + 1 - found.low,
                  "%u rounds", known[i].rounds);
        cr_assert_float_eq(confidence_of(known[i].rounds), known[i].confidence, 1e-4);
    }
}

static verdict against_100(metric m, uint32_t count, const double *values)
{
    const cell one = cell_with(some_rounds, m, count, values);
    const cell other = cell_with(other_rounds, m, count, (double[]){100, 100, 100});
    return compare(&one, &other, m).verdict;
}

Test(compare, a_lead_that_the_rounds_do_not_show_is_a_tie)
{
    cr_assert_eq(against_100(METRIC_USEFUL, 3, (double[]){110, 120, 130}), VERDICT_WIN);
    cr_assert_eq(against_100(METRIC_USEFUL, 3, (double[]){70, 80, 90}), VERDICT_LOSS);
    cr_assert_eq(against_100(METRIC_USEFUL, 3, (double[]){99, 150, 160}), VERDICT_TIE);
    cr_assert_eq(against_100(METRIC_USEFUL, 3, (double[]){101, 101, 101}), VERDICT_TIE);
    cr_assert_eq(against_100(METRIC_USEFUL, 1, (double[]){500}), VERDICT_NONE);
}

Test(compare, a_lower_latency_wins)
{
    cr_assert_eq(against_100(METRIC_P999, 3, (double[]){70, 80, 90}), VERDICT_WIN);
    const cell cells[] = {cell_with(some_rounds, METRIC_P999, 1, (double[]){5}),
                          cell_with(other_rounds, METRIC_P999, 1, (double[]){3})};
    cr_assert_eq(best_of((cell_range){cells, cells + 2}, FIELD_RIVALS, METRIC_P999), &cells[1]);
}

Test(events, a_sleep_is_a_context_switch_and_a_missing_counter_is_no_number)
{
    const event_counters none = {-1, -1};
    const event_counts before = events_read(none);
    sleep_ns(10 * NS_PER_MS);
    const event_counts after = events_read(none);
    cr_assert_gt(after.of[EVENT_CONTEXT_SWITCHES], before.of[EVENT_CONTEXT_SWITCHES]);
    cr_assert(isnan(after.of[EVENT_CYCLES]) && isnan(after.of[EVENT_CACHE_MISSES]));
}

/* A software event stands in for the processor's, which virtual machines often hide. */
Test(events, an_open_counter_counts)
{
    const event_counters clock = {event_counter_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK),
                                  -1};
    if (clock.cycles < 0)
        cr_skip_test("perf events are not allowed here");
    const double before = events_read(clock).of[EVENT_CYCLES];
    cr_assert_gt(events_read(clock).of[EVENT_CYCLES], before);
    events_close(clock);
}
