#include "options.h"

#include "fail.h"
#include "values.h"

#include <holdfast/room.h>

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_SWEEP "1m,2m,3m,4m,6m,8m,10m,12m,15m,20m"
#define MAX_SEED ((UINT64_C(1) << 53) - 1) /* what every JSON reader keeps exact */

enum {
    MAX_BUYERS = 5000000,
    MAX_BOTS = 100000,
    MAX_SEEDS = 100000,
    DEFAULT_SEEDS = 20,
    DEFAULT_WORK = 200000, /* seeds times buyers */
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
    "\nThe crowd\n"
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
    "  --seeds N               seeds in the table (20; fewer above 10,000 buyers)\n"
    "  --json                  one seed's run as JSON, in place of the table\n"
    "  --html FILE             also write one seed's report, with charts\n"
    "  --help\n";

static const struct option known[] = {
    {"seats", required_argument, NULL, 's'},
    {"venue", required_argument, NULL, 'v'},
    {"duration", required_argument, NULL, 'd'},
    {"buyer-limit", required_argument, NULL, 'l'},
    {"room-rate", required_argument, NULL, 'r'},
    {"room-cap", required_argument, NULL, 'c'},
    {"buyers", required_argument, NULL, 'b'},
    {"abandon", required_argument, NULL, 'a'},
    {"arrival-mean", required_argument, NULL, 'A'},
    {"checkout-median", required_argument, NULL, 'C'},
    {"checkout-sigma", required_argument, NULL, 'G'},
    {"party-sizes", required_argument, NULL, 'p'},
    {"bots", required_argument, NULL, 'B'},
    {"bot-seats", required_argument, NULL, 'W'},
    {"long-ttl", required_argument, NULL, 'L'},
    {"short-ttl", required_argument, NULL, 'S'},
    {"renewed-ttl", required_argument, NULL, 'R'},
    {"heartbeat", required_argument, NULL, 'H'},
    {"sweep", optional_argument, NULL, 'w'},
    {"seed", required_argument, NULL, 'e'},
    {"seeds", required_argument, NULL, 'E'},
    {"json", no_argument, NULL, 'j'},
    {"html", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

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

/* One case a line reads as the table that it is. */
/* clang-format off */
static void apply(options *o, int code, argument a)
{
    scenario *s = &o->scenario;
    switch (code) {
    case 's': o->seats = read_count(a, 1, MAX_SEATS); break;
    case 'v': o->venue_path = a.text; break;
    case 'd': s->duration_ms = read_time_ms(a); break;
    case 'l': s->buyer_limit = read_count(a, 0, MAX_SEATS); break;
    case 'r': s->room_rate = read_count(a, 1, HF_ROOM_MAX_RATE); break;
    case 'c': s->room_cap = read_count(a, 1, HF_ROOM_MAX_VISITORS); break;
    case 'b': s->buyers = read_count(a, 1, MAX_BUYERS); break;
    case 'a': s->abandon = read_real(a, 1); break;
    case 'A': s->arrival_mean_ms = read_time_ms(a); break;
    case 'C': s->checkout_median_ms = read_time_ms(a); break;
    case 'G': s->checkout_sigma = read_real(a, 3); break;
    case 'p': read_parties(a, s->party_weights); break;
    case 'B': s->bots = read_count(a, 0, MAX_BOTS); break;
    case 'W': s->bot_seats = read_count(a, 1, MAX_BOT_SEATS); break;
    case 'L': s->policies[POLICY_LONG].ttl_ms = read_time_ms(a); break;
    case 'S': s->policies[POLICY_SHORT].ttl_ms = read_time_ms(a); break;
    case 'R': s->policies[POLICY_RENEWED].ttl_ms = read_time_ms(a); break;
    case 'H': s->policies[POLICY_RENEWED].heartbeat_ms = read_time_ms(a); break;
    case 'w': o->sweep_count = read_time_list(a, o->sweep_ms); break;
    case 'e': s->seed = read_whole(a, 0, MAX_SEED); break;
    case 'E': o->seeds = read_count(a, 1, MAX_SEEDS); break;
    case 'j': o->json = true; break;
    case 'o': o->html_path = a.text; break;
    case 'h': exit(fputs(usage, stdout) < 0);
    default: fail(EXIT_USAGE, "see --help"); /* getopt has named the fault */
    }
}
/* clang-format on */

static void check_conflicts(const options *o)
{
    const scenario *s = &o->scenario;
    if (o->seats && o->venue_path)
        fail(EXIT_USAGE, "give --seats or --venue, not both");
    if (o->json && o->seeds > 1)
        fail(EXIT_USAGE, "--json reports one seed: choose it with --seed, and drop --seeds");
    if (s->buyer_limit && s->buyer_limit < scenario_largest_party(s))
        fail(EXIT_USAGE, "--buyer-limit %u would refuse every party of %u", s->buyer_limit,
             scenario_largest_party(s));
}

static void fill_defaults(options *o)
{
    scenario *s = &o->scenario;
    policy *renewed = &s->policies[POLICY_RENEWED];
    if (!renewed->heartbeat_ms)
        renewed->heartbeat_ms = renewed->ttl_ms / 4;
    if (s->room_cap && !s->room_rate)
        s->room_rate = HF_ROOM_MAX_RATE;
    if (!o->seats)
        o->seats = 500;
    if (o->json)
        o->seeds = 1;
    if (!o->seeds) {
        const uint32_t affordable = DEFAULT_WORK / s->buyers;
        o->seeds = affordable > DEFAULT_SEEDS ? DEFAULT_SEEDS : affordable ? affordable : 1;
    }
}

options options_parse(int argc, char **argv)
{
    options o = {.scenario = default_scenario};
    int index = 0;
    for (int code; (code = getopt_long(argc, argv, "+h", known, &index)) != -1;) {
        const char *text = optarg;
        /* getopt finds an optional value only after an equals sign. */
        if (code == 'w' && !text)
            text = optind < argc && argv[optind][0] != '-' ? argv[optind++] : DEFAULT_SWEEP;
        apply(&o, code, (argument){known[index].name, text});
    }
    if (optind < argc)
        fail(EXIT_USAGE, "unexpected argument '%s'; see --help", argv[optind]);
    check_conflicts(&o);
    fill_defaults(&o);
    return o;
}
