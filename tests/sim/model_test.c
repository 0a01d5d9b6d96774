/* What the simulation finds. Statistical bounds lie at least six standard deviations out. */
#include "program.h"
#include "support/check.h"
#include "support/random.h"

#include <criterion/criterion.h>
#include <math.h>

#define FAILED "failed_at_payment"
#define WASTED "wasted_seat_minutes"
#define HOARDED "hoarded_seat_minutes"

static unsigned seed(const char *test)
{
    uint64_t random = test_seed(test);
    return random_below(&random, 1000000000);
}

Test(model, the_pattern_holds_on_any_seed)
{
    const unsigned first = seed("pattern");
    for (unsigned s = first; s < first + 40 / FEWER; s++) {
        const json_t *run = sim_json("--seed %u", s);
        cr_assert_gt(figure(run, "none", FAILED), figure(run, "short", FAILED), "seed %u", s);
        cr_assert_gt(figure(run, "short", FAILED), figure(run, "long", FAILED), "seed %u", s);
        cr_assert_eq(figure(run, "renewed", FAILED), 0, "seed %u", s);
        cr_assert_gt(figure(run, "long", "unsold"), figure(run, "renewed", "unsold"), "seed %u", s);
        cr_assert_gt(figure(run, "long", WASTED), figure(run, "renewed", WASTED), "seed %u", s);
    }
}

Test(model, policies_differ_only_by_their_settings)
{
    const json_t *run = sim_json(
        "--seed %u --long-ttl 3m --short-ttl 3m --renewed-ttl 3m --heartbeat 24h", seed("same"));
    const char *keys[] = {"sold", FAILED, WASTED, "turned_away", "walked_away"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        cr_assert_gt(figure(run, "long", keys[i]), 0);
        cr_assert_eq(figure(run, "short", keys[i]), figure(run, "long", keys[i]));
        cr_assert_eq(figure(run, "renewed", keys[i]), figure(run, "long", keys[i]));
    }
}

Test(model, draws_follow_the_stated_distributions)
{
    const unsigned s = seed("distributions");
    /* With seats for all, the late payers are those whose checkout took over 4 minutes. */
    const json_t *run = sim_json("--seed %u --seats 20000 --buyers 20000 --duration 4h", s);
    cr_assert_float_eq(figure(run, "short", "walked_away") / 20000, 1.0 / 3, 0.021);
    const double failed = figure(run, "short", FAILED);
    const double late = failed + figure(run, "short", "bought_late");
    cr_assert_float_eq(late / (failed + figure(run, "short", "bought")),
                       erfc(log(240.0 / 150) / 0.6 / M_SQRT2) / 2, 0.022);

    /* The median arrival is at ln 2 times the mean. */
    run = sim_json("--seed %u --seats 10000 --buyers 20000 --duration 4h --abandon 0 "
                   "--checkout-median 1s --checkout-sigma 0",
                   s);
    cr_assert_float_eq(figure(run, "none", "sold_out_minute"), 5 * M_LN2 + 1.0 / 60, 0.22);
}

Test(model, waste_runs_from_leaving_to_the_deadline_or_the_close)
{
    const char *all_leave = "--seats 100 --buyers 100 --abandon 1 --arrival-mean 1s "
                            "--checkout-median 1s --checkout-sigma 0";
    const json_t *run = sim_json("%s", all_leave);
    cr_assert_eq(figure(run, "none", WASTED), 0);
    cr_assert_float_eq(figure(run, "long", WASTED), 1499, 1);
    cr_assert_float_eq(figure(run, "renewed", WASTED), 199, 1);
    run = sim_json("%s --duration 10m", all_leave);
    cr_assert_float_eq(figure(run, "long", WASTED), 997, 3);
    cr_assert_eq(figure(run, "long", "held_at_close"), 100);
    cr_assert_eq(figure(run, "short", "held_at_close"), 0);
}

Test(model, a_late_payer_keeps_seats_that_nobody_took)
{
    const json_t *run = sim_json("--seats 50 --buyers 50 --abandon 0 --arrival-mean 1s "
                                 "--checkout-median 5m --checkout-sigma 0");
    cr_assert_eq(figure(run, "short", "bought_late"), 50);
    cr_assert_eq(figure(run, "short", "sold"), 50);
    cr_assert_eq(figure(run, "renewed", "bought_late"), 0);
}

Test(model, parties_buy_all_their_seats_or_none)
{
    const json_t *run = sim_json("--seats 100 --party-sizes 3 --abandon 0");
    cr_assert_eq(figure(run, "renewed", "sold"), 99);
    cr_assert_eq(figure(run, "renewed", "bought"), 33);
    run = sim_json("--seed %u --seats 9000 --party-sizes 1:3,4:1", seed("parties"));
    cr_assert_float_eq(figure(run, "renewed", "sold") / figure(run, "renewed", "bought"), 1.75,
                       0.2);
}

Test(model, the_buyer_limit_curbs_hoarding_bots)
{
    const json_t *unlimited = sim_json("--bots 10");
    const json_t *limited = sim_json("--bots 10 --buyer-limit 4");
    const char *policies[] = {"long", "short", "renewed"};
    for (size_t i = 0; i < sizeof policies / sizeof *policies; i++) {
        cr_assert_eq(figure(unlimited, policies[i], "sold"), 0);
        cr_assert_eq(figure(unlimited, policies[i], HOARDED), 500 * 30);
        cr_assert_eq(figure(limited, policies[i], HOARDED), 10 * 4 * 30);
        cr_assert_gt(figure(limited, policies[i], "bot_limit_refusals"), 0);
        cr_assert_gt(figure(limited, policies[i], "sold"), 300);
    }
    cr_assert_eq(figure(unlimited, "none", "sold"), 500);
}

Test(model, a_waiting_room_limits_the_rate_and_those_inside)
{
    const unsigned s = seed("room");
    const json_t *run = sim_json("--seed %u --room-rate 1", s);
    cr_assert_float_eq(figure(run, "none", "never_admitted"), 3000 - 1800, 60);
    cr_assert_lt(figure(run, "none", FAILED), figure(sim_json("--seed %u", s), "none", FAILED));
    run = sim_json("--seed %u --room-cap 80", s);
    cr_assert_eq(figure(run, "none", "sold"), 500);
    cr_assert_lt(figure(run, "none", FAILED), 80);
}

Test(model, the_sweep_advises_the_hold_that_sells_most_without_failing_payers)
{
    const json_t *run = sim_json("--checkout-sigma 0 --seeds 2 --sweep 25m,1m,3m,4m");
    const json_t *sweep = json_object_get(run, "sweep");
    cr_assert_eq(json_array_size(sweep), 4);
    cr_assert_gt(number(json_array_get(sweep, 1), FAILED), 0);
    cr_assert_eq(number(json_array_get(sweep, 3), WASTED), figure(run, "short", WASTED));
    cr_assert_eq(number(run, "best_ttl_ms"), 180000);
    cr_assert(json_is_null(json_object_get(sim_json("--sweep=30s,1m --seeds 2"), "best_ttl_ms")));
    cr_assert_eq(json_array_size(json_object_get(sim_json("--sweep --seeds 1"), "sweep")), 10);
}
