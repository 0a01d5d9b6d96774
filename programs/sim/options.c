#include "options.h"

#include "values.h"

#include <holdfast/room.h>

#define DEFAULT_SWEEP "1m,2m,3m,4m,6m,8m,10m,12m,15m,20m"
#define MAX_SEED ((UINT64_C(1) << 53) - 1) /* the most that every JSON reader keeps exact */

enum {
    MAX_BUYERS = 5000000,
    MAX_BOTS = 100000,
    MAX_SEEDS = 100000,
    DEFAULT_SEEDS = 20,
    DEFAULT_WORK = 200000, /* by default, seeds times buyers is at most this */
};

static const char usage[] =
    "Usage: holdfast-sim [OPTION]...\n"
    "Plays a flash sale on the Holdfast engine with a simulated clock, and compares four hold\n"
    "policies on the same buyers. A TIME has a unit: 90s, 4m, 1.5h.\n"
    "\nThe sale\n"
    "  --seats N               a hall in rows of 25 (500)\n"
    "  --venue FILE            a CSV or pretix seat map instead\n"
    "  --duration TIME         (30m)\n"
    "  --buyer-limit N         seats held or bought per buyer (no limit)\n"
    "  --room-rate N           a waiting room that admits N a second (no room)\n"
    "  --room-cap N            a waiting room that has at most N inside (no cap)\n"
    "\nThe buyers\n"
    "  --buyers N              (3000)\n"
    "  --abandon FRACTION      the share who walk away during checkout (1/3)\n"
    "  --arrival-mean TIME     arrivals are exponential with this mean (5m)\n"
    "  --checkout-median TIME  checkout is log-normal with this median (150s)\n"
    "  --checkout-sigma X      and this sigma; more is a slower tail (0.6)\n"
    "  --party-sizes LIST      SIZE[:WEIGHT],... such as 1:20,2:55,4:25 (1)\n"
    "  --bots N                hoarders who hold seats and never pay (0)\n"
    "  --bot-seats N           the seats that each bot wants (50)\n"
    "\nThe policies (the fourth, none, takes the seat at payment)\n"
    "  --long-ttl TIME         (15m)\n"
    "  --short-ttl TIME        (4m)\n"
    "  --renewed-ttl TIME      (2m)\n"
    "  --heartbeat TIME        between renewals (a quarter of --renewed-ttl)\n"
    "  --sweep [TIME,...]      also try these fixed holds (" DEFAULT_SWEEP ")\n"
    "\nOutput\n"
    "  --seed N                the first seed (1)\n"
    "  --seeds N               seeds behind the table and the advice (20; fewer above 10,000\n"
    "                          buyers)\n"
    "  --json                  one seed's run as JSON, in place of the table\n"
    "  --html FILE             also write a report, with charts and advice on the hold time\n"
    "  --help\n";

static const scenario default_scenario = {
    .seed = 1,
    .buyers = 3000,
    .duration_ms = 30 * MINUTE_MS,
    .abandon = 1.0 / 3,
    .arrival_mean_ms = 5 * MINUTE_MS,
    .checkout_median_ms = 150000,
    .checkout_sigma = 0.6,
    .party_weights = {[1] = 1},
    .bot_seats = 50,
    .policies = {[POLICY_NONE] = {.name = "none"},
                 [POLICY_LONG] = {.name = "long", .ttl_ms = 15 * MINUTE_MS},
                 [POLICY_SHORT] = {.name = "short", .ttl_ms = 4 * MINUTE_MS},
                 [POLICY_RENEWED] = {.name = "renewed", .ttl_ms = 2 * MINUTE_MS}},
};

/* Advice on the hold time always rests on all the seeds, whatever the form of the output. */
static bool gives_advice(const options *o)
{
    return o->study.sweep.count || o->html_path;
}

static void check_conflicts(const options *o)
{
    const scenario *s = &o->study.scenario;
    if (o->seats && o->venue_path)
        cli_refuse("give --seats or --venue, not both");
    if (o->json && !gives_advice(o) && o->study.seeds > 1)
        cli_refuse("--json reports one seed: choose it with --seed, and drop --seeds");
    if (s->buyer_limit && s->buyer_limit < scenario_largest_party(s))
        cli_refuse("--buyer-limit %u would refuse every party of %u", s->buyer_limit,
                   scenario_largest_party(s));
}

static void fill_defaults(options *o)
{
    scenario *s = &o->study.scenario;
    policy *renewed = &s->policies[POLICY_RENEWED];
    if (!renewed->heartbeat_ms)
        renewed->heartbeat_ms = renewed->ttl_ms / 4;
    if (s->room_cap && !s->room_rate)
        s->room_rate = HF_ROOM_MAX_RATE;
    if (!o->seats)
        o->seats = 500;
    o->report_sweep = o->study.sweep;
    if (!o->report_sweep.count)
        read_sweep((cli_value){"sweep", DEFAULT_SWEEP}, &o->report_sweep);
    if (o->json && !gives_advice(o))
        o->study.seeds = 1;
    if (!o->study.seeds) {
        const uint32_t affordable = DEFAULT_WORK / s->buyers;
        o->study.seeds = affordable > DEFAULT_SEEDS ? DEFAULT_SEEDS : affordable ? affordable : 1;
    }
}

options options_parse(int argc, char **argv)
{
    options o = {.study.scenario = default_scenario};
    scenario *s = &o.study.scenario;
    const cli_option known[] = {
        {"seats", .u32 = &o.seats, .least = 1, .most = MAX_SEATS},
        {"venue", .text = &o.venue_path},
        {"duration", .read = read_time, .target = &s->duration_ms},
        {"buyer-limit", .u32 = &s->buyer_limit, .most = MAX_SEATS},
        {"room-rate", .u32 = &s->room_rate, .least = 1, .most = HF_ROOM_MAX_RATE},
        {"room-cap", .u32 = &s->room_cap, .least = 1, .most = HF_ROOM_MAX_VISITORS},
        {"buyers", .u32 = &s->buyers, .least = 1, .most = MAX_BUYERS},
        {"abandon", .read = read_fraction, .target = &s->abandon},
        {"arrival-mean", .read = read_time, .target = &s->arrival_mean_ms},
        {"checkout-median", .read = read_time, .target = &s->checkout_median_ms},
        {"checkout-sigma", .read = read_sigma, .target = &s->checkout_sigma},
        {"party-sizes", .read = read_parties, .target = s->party_weights},
        {"bots", .u32 = &s->bots, .most = MAX_BOTS},
        {"bot-seats", .u32 = &s->bot_seats, .least = 1, .most = MAX_BOT_SEATS},
        {"long-ttl", .read = read_time, .target = &s->policies[POLICY_LONG].ttl_ms},
        {"short-ttl", .read = read_time, .target = &s->policies[POLICY_SHORT].ttl_ms},
        {"renewed-ttl", .read = read_time, .target = &s->policies[POLICY_RENEWED].ttl_ms},
        {"heartbeat", .read = read_time, .target = &s->policies[POLICY_RENEWED].heartbeat_ms},
        {"sweep", .read = read_sweep, .target = &o.study.sweep, .implied = DEFAULT_SWEEP},
        {"seed", .u64 = &s->seed, .most = MAX_SEED},
        {"seeds", .u32 = &o.study.seeds, .least = 1, .most = MAX_SEEDS},
        {"json", .flag = &o.json},
        {"html", .text = &o.html_path},
        {0},
    };
    cli_parse(&(cli_program){.name = "holdfast-sim", .usage = usage, .options = known}, argc, argv);
    check_conflicts(&o);
    fill_defaults(&o);
    return o;
}
