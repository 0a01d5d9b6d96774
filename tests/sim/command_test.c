/* The command line and the forms of output. */
#include "program.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const json_t *first_of(const json_t *run, const char *list)
{
    return json_array_get(json_object_get(run, list), 0);
}

Test(command, json_lists_the_four_policies_with_whole_counts)
{
    const json_t *run = sim_json("--seed 9");
    const char *names[] = {"none", "long", "short", "renewed"};
    const int ttls_ms[] = {0, 900000, 240000, 120000};
    for (size_t i = 0; i < 4; i++) {
        const char *name = "";
        int ttl_ms = 0, count = 0;
        double minutes = 0;
        cr_assert_eq(json_unpack(json_array_get(json_object_get(run, "policies"), i),
                                 "{sssisisisisf}", "name", &name, "ttl_ms", &ttl_ms, "sold", &count,
                                 "unsold", &count, "failed_at_payment", &count,
                                 "wasted_seat_minutes", &minutes),
                     0);
        cr_assert_str_eq(name, names[i]);
        cr_assert_eq(ttl_ms, ttls_ms[i]);
    }
    cr_assert_eq(number(run, "version"), 1);
    cr_assert_eq(number(run, "seed"), 9);
    cr_assert_eq(number(run, "seats"), 500);
    cr_assert_eq(number(run, "buyers"), 3000);
}

Test(command, a_seed_repeats_its_run_and_another_does_not)
{
    const char *all = "--party-sizes 1,2,4 --bots 3 --buyer-limit 6 --room-rate 5 --room-cap 300";
    const json_t *first = json_object_get(sim_json("%s --seed 7", all), "policies");
    cr_assert(json_equal(first, json_object_get(sim_json("%s --seed 7", all), "policies")));
    cr_assert_not(json_equal(first, json_object_get(sim_json("%s --seed 8", all), "policies")));
}

/* These are the figures of release 0.1.0. */
Test(command, a_seed_gives_the_same_run_in_every_release)
{
    const json_t *run = sim_json("--seed 7");
    cr_assert_eq(figure(run, "none", "failed_at_payment"), 623);
    cr_assert_eq(figure(run, "short", "failed_at_payment"), 125);
    cr_assert_eq(figure(run, "long", "sold"), 423);
}

Test(command, a_run_large_enough_for_threads_gets_the_same_figures_from_each)
{
    const json_t *run = sim_json("--buyers 10000 --room-rate 20 --seeds 1 --sweep 4m,4m,4m,4m,4m");
    const json_t *sweep = json_object_get(run, "sweep");
    cr_assert_eq(json_array_size(sweep), 5);
    for (size_t i = 0; i < 5; i++) {
        const json_t *fixed = json_array_get(sweep, i);
        cr_assert(json_equal(fixed, json_array_get(sweep, 0)));
        cr_assert_eq(number(fixed, "failed_at_payment"), figure(run, "short", "failed_at_payment"));
    }
}

Test(command, the_table_gives_the_mean_and_range_of_the_seeds)
{
    const double a = figure(sim_json("--seed 4"), "none", "failed_at_payment");
    const double b = figure(sim_json("--seed 5"), "none", "failed_at_payment");
    char cell[64];
    (void)snprintf(cell, sizeof cell, "%.1f (%.0f-%.0f)", (a + b) / 2, fmin(a, b), fmax(a, b));
    const result r = sim("--seed 4 --seeds 2");
    cr_assert_eq(r.status, 0);
    cr_assert(strstr(r.text, cell), "no %s in %s", cell, r.text);
    cr_assert(strstr(r.text, "exponential") && strstr(r.text, "log-normal"));
}

Test(command, a_room_with_only_a_cap_is_described_without_a_rate)
{
    const result r = sim("--buyers 50 --seeds 1 --room-cap 5");
    cr_assert(strstr(r.text, "At most 5 are admitted") && !strstr(r.text, "a second"), "%s",
              r.text);
}

/* Seed 1 alone advises 12 minutes, and four seeds 10. */
Test(command, the_table_and_the_json_give_the_same_advice)
{
    cr_assert_eq(number(sim_json("--sweep 10m,12m --seeds 1"), "best_ttl_ms"), 720000);
    const json_t *run = sim_json("--sweep 10m,12m --seeds 4");
    cr_assert_eq(number(run, "best_ttl_ms"), 600000);
    cr_assert_eq(number(run, "sweep_seeds"), 4);
    char advice[64];
    (void)snprintf(advice, sizeof advice, "10 min sells most.\nIt fails %g%% of them.",
                   number(first_of(run, "sweep_means"), "failed_percent"));
    const result table = sim("--sweep 10m,12m --seeds 4");
    cr_assert(strstr(table.text, advice), "no %s in %s", advice, table.text);
    /* By default, too, both use the same seeds. */
    cr_assert_eq(number(sim_json("--sweep 4m --buyers 9"), "sweep_seeds"), 20);
    cr_assert(strstr(sim("--sweep 4m --buyers 9").text, "over seeds 1 to 20."));
}

Test(command, the_failure_rate_is_over_the_payments_of_all_seeds)
{
    double failed = 0, bought = 0, sold = 0;
    for (int seed = 4; seed <= 5; seed++) {
        const json_t *one = sim_json("--seed %d", seed);
        failed += figure(one, "short", "failed_at_payment");
        bought += figure(one, "short", "bought");
        sold += figure(one, "short", "sold");
    }
    const json_t *means = first_of(sim_json("--seed 4 --seeds 2 --sweep 4m"), "sweep_means");
    const double excess = number(means, "failed_percent") - 100 * failed / (failed + bought);
    cr_assert(excess >= 0 && excess < 0.01, "off by %g", excess);
    cr_assert_eq(number(means, "sold"), sold / 2);
    const json_t *nobody_pays = sim_json("--abandon 1 --buyers 9 --sweep 4m");
    cr_assert_eq(number(first_of(nobody_pays, "sweep_means"), "failed_percent"), 0);
}

Test(command, a_venue_file_sells_its_seats_pools_and_areas_on_request)
{
    const json_t *run = sim_json("--abandon 0 --venue /dev/stdin <<END\n"
                                 "section,row,seat,capacity,on_request\n"
                                 "Stalls,A,1,,\nStalls,A,2,,\nBox,A,1,,yes\nFloor,,,40,\nEND");
    cr_assert_eq(number(run, "seats"), 43);
    cr_assert_eq(figure(run, "none", "sold"), 43);
    cr_assert_eq(figure(run, "renewed", "sold"), 43);
}

Test(command, the_smallest_and_oddest_sales_balance)
{
    (void)sim_json("--seats 1 --buyers 1 --duration 1s --seed 0");
    (void)sim_json("--seats 3 --party-sizes 20 --seed 9007199254740991");
    (void)sim_json("--checkout-sigma 3 --checkout-median 24h --arrival-mean 24h");
    (void)sim_json("--seats 30 --buyers 99 --renewed-ttl 1s --heartbeat 2s --bots 2 --room-cap 3");
}

Test(command, a_bad_option_is_named_and_exits_with_2)
{
    const char *cases[][2] = {
        {"--seats", "0"},           {"--seats", "4000001"},
        {"--seats", "12x"},         {"--seats", ""},
        {"--buyers", "-1"},         {"--buyers", "''"},
        {"--abandon", "1.01"},      {"--abandon", "nan"},
        {"--abandon", "-0.1"},      {"--abandon", "1/0"},
        {"--duration", "30"},       {"--duration", "25h"},
        {"--long-ttl", "0s"},       {"--seed", "99999999999999999999"},
        {"--party-sizes", "0"},     {"--party-sizes", "2,"},
        {"--party-sizes", "2:0"},   {"--sweep", "1m,,2m"},
        {"--room-rate", "0"},       {"--bot-seats", "257"},
        {"--frobnicate", ""},       {"stray", ""},
        {"--json", "--seeds 2"},    {"--venue", "/dev/null"},
        {"--venue", "/dev/null/x"}, {"--html", "/dev/null/x"},
        {"--seats", "5 --venue x"}, {"--buyer-limit", "2 --party-sizes 3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const result r = sim("%s %s", cases[i][0], cases[i][1]);
        cr_assert_eq(r.status, 2, "%s %s", cases[i][0], cases[i][1]);
        cr_assert(strstr(r.text, cases[i][0]), "%s", r.text);
    }
    const result help = sim("--help");
    cr_assert(help.status == 0 && strstr(help.text, "--abandon FRACTION"));
}

Test(command, output_that_cannot_be_written_is_an_error)
{
    cr_assert_eq(sim("--json >/dev/full").status, 1);
    cr_assert_eq(sim("--seeds 1 --buyers 10 --html /dev/full").status, 1);
}
