#include "model/process/options.h"

#include "common/cli.h"
#include "model/process/limits.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: holdfast-server --venue FILE --db FILE [options]\n"
    "Sells the venue's seats over HTTP as the event \"default\".\n"
    "\n"
    "  --venue FILE            the seat map: CSV or a pretix plan\n"
    "  --db FILE               the SQLite database of sales, created if missing\n"
    "  --backup FILE           where POST /backup writes; the database's name and .backup\n"
    "  --feed-mib N            how much of the feed is kept for GET /feed; 64\n"
    "  --port N                8080; 0 picks a free one\n"
    "  --host ADDRESS          127.0.0.1\n"
    "  --threads N             event loops; one for each processor, up to 16\n"
    "  --venues DIR            seat maps that further events may name\n"
    "  --hold-ttl-ms N         how long a hold lasts unless renewed; 120000\n"
    "  --max-lifetime-ms N     how long it can be kept by renewing; 1800000\n"
    "  --buyer-limit N         the most tickets for one buyer; 0 is no limit. Without it,\n"
    "                          one browser may have 50 in its carts\n"
    "  --absence-ms N          how long a closed page keeps its admission; 40000\n"
    "  --guesses N             wrong access codes that an event takes in one window; 600\n"
    "  --guess-window-ms N     60000\n"
    "  --webhook URL           receives notices of lapses, offers and claimed passes\n"
    "  --webhook-per-minute N  the most notices to send; 0 is no limit\n"
    "  --webhook-timeout-ms N  10000\n"
    "  --max-connections N     10000; viewers may take three quarters\n"
    "  --idle-ms N             closes idle and slow connections; 30000\n"
    "  --secure-cookies        when browsers come through an HTTPS proxy\n"
    "  --private-metrics       /metrics needs a token\n"
    "  --request-log FILE      appends a line of JSON for each answer; - is standard output\n"
    "  --demo                  lets browsers pretend to pay\n"
    "  --help, --version\n"
    "\n"
    "HOLDFAST_TOKEN is the back end's bearer token. If unset, one is made up and printed.\n"
    "HOLDFAST_READ_TOKEN is a second one, which may only read.\n"
    "HOLDFAST_WEBHOOK_SECRET is the key with which notices to the webhook are signed.\n";

static void check(const struct options *options)
{
    const char *url = options->webhook;
    if (!options->venue || !options->db || !options->db[0])
        cli_refuse("--venue and --db are required");
    if (url && strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
        cli_refuse("--webhook takes an http:// or https:// address");
    if (options->token && !options->token[0])
        cli_refuse("HOLDFAST_TOKEN is empty: give it a value or unset it");
    if (options->read_token && !options->read_token[0])
        cli_refuse("HOLDFAST_READ_TOKEN is empty: give it a value or unset it");
    if (options->read_token && options->token && strcmp(options->read_token, options->token) == 0)
        cli_refuse("HOLDFAST_READ_TOKEN must differ from HOLDFAST_TOKEN");
    if (options->hold_ttl_ms > options->max_lifetime_ms)
        cli_refuse("--hold-ttl-ms is longer than --max-lifetime-ms");
}

static struct options defaults(void)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    return (struct options){
        .host = "127.0.0.1",
        .port = 8080,
        .token = getenv("HOLDFAST_TOKEN"),
        .read_token = getenv("HOLDFAST_READ_TOKEN"),
        .webhook_secret = getenv("HOLDFAST_WEBHOOK_SECRET"),
        .threads = processors < 1 ? 1 : (uint32_t)(processors > 16 ? 16 : processors),
        .max_connections = 10000,
        .idle_ms = 30000,
        .guesses = 600,
        .guess_window_ms = 60000,
        .feed_mib = 64,
        .absence_ms = 40000,
        .webhook_timeout_ms = 10000,
        .hold_ttl_ms = 120000,
        .max_lifetime_ms = 1800000,
        .buyer_limit = OPTION_NOT_GIVEN,
    };
}

struct options options_parse(int argc, char **argv)
{
    struct options options = defaults();
    const cli_option known[] = {
        {"venue", .text = &options.venue},
        {"venues", .text = &options.venues},
        {"db", .text = &options.db},
        {"backup", .text = &options.backup},
        {"feed-mib", .u32 = &options.feed_mib, .least = 0, .most = 1 << 20},
        {"host", .text = &options.host},
        {"webhook", .text = &options.webhook},
        {"port", .u32 = &options.port, .least = 0, .most = 65535},
        {"threads", .u32 = &options.threads, .least = 1, .most = 256},
        {"hold-ttl-ms", .u32 = &options.hold_ttl_ms, .least = 1, .most = MAX_LIFETIME_MS},
        {"max-lifetime-ms", .u32 = &options.max_lifetime_ms, .least = 1, .most = MAX_LIFETIME_MS},
        {"buyer-limit", .u32 = &options.buyer_limit, .least = 0, .most = INT32_MAX},
        {"webhook-per-minute", .u32 = &options.webhook_per_minute, .least = 0, .most = 60000},
        {"webhook-timeout-ms", .u32 = &options.webhook_timeout_ms, .least = 1, .most = 600000},
        {"max-connections", .u32 = &options.max_connections, .least = 2, .most = 1000000},
        {"idle-ms", .u32 = &options.idle_ms, .least = 100, .most = 3600000},
        {"absence-ms", .u32 = &options.absence_ms, .least = 1000, .most = 300000},
        {"guesses", .u32 = &options.guesses, .least = 1, .most = 1000000},
        {"guess-window-ms", .u32 = &options.guess_window_ms, .least = 1, .most = 86400000},
        {"secure-cookies", .flag = &options.secure_cookies},
        {"private-metrics", .flag = &options.private_metrics},
        {"request-log", .text = &options.request_log},
        {"demo", .flag = &options.demo},
        {0},
    };
    const cli_program program = {
        .name = "holdfast-server", .usage = usage, .version = SERVER_VERSION, .options = known};
    cli_parse(&program, argc, argv);
    check(&options);
    return options;
}
