#include "model/options.h"

#include "base/support.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: holdfast-server --venue FILE --db FILE [options]\n"
    "Sells the venue's seats over HTTP as the event \"default\".\n"
    "\n"
    "  --venue FILE            the seat map: CSV or a pretix plan\n"
    "  --db FILE               the SQLite record of sales, created if missing\n"
    "  --port N                8080; 0 picks a free one\n"
    "  --host ADDRESS          127.0.0.1\n"
    "  --threads N             event loops; one for each processor, up to 16\n"
    "  --venues DIR            seat maps that further events may name\n"
    "  --hold-ttl-ms N         how long a hold lasts unless renewed; 120000\n"
    "  --max-lifetime-ms N     how long it can be kept by renewing; 1800000\n"
    "  --buyer-limit N         the most tickets for one buyer; 0 is no limit\n"
    "  --webhook URL           receives expiry notices\n"
    "  --webhook-per-minute N  the most notices to send; 0 is no limit\n"
    "  --webhook-timeout-ms N  10000\n"
    "  --max-connections N     10000; viewers may take three quarters\n"
    "  --idle-ms N             closes idle and slow connections; 30000\n"
    "  --secure-cookies        when browsers come through an HTTPS proxy\n"
    "  --demo                  lets browsers pretend to pay\n"
    "  --help, --version\n"
    "\n"
    "HOLDFAST_TOKEN is the back end's bearer token. If unset, one is made up and printed.\n";

static _Noreturn void refuse(void)
{
    fputs("Try holdfast-server --help\n", stderr);
    exit(2);
}

static uint32_t number(const char *name, uint32_t least, uint32_t most)
{
    uint64_t value;
    if (!parse_decimal(optarg, most, &value) || value < least) {
        report("--%s takes a number from %u to %u, not \"%s\"", name, least, most, optarg);
        refuse();
    }
    return (uint32_t)value;
}

static void check(const struct options *options)
{
    const char *url = options->webhook;
    if (!options->venue || !options->db || !options->db[0])
        report("--venue and --db are required");
    else if (url && strncmp(url, "http://", 7) != 0 && strncmp(url, "https://", 8) != 0)
        report("--webhook takes an http:// or https:// address");
    else if (options->token && !options->token[0])
        report("HOLDFAST_TOKEN is empty: give it a value or unset it");
    else if (options->hold_ttl_ms > options->max_lifetime_ms)
        report("--hold-ttl-ms is longer than --max-lifetime-ms");
    else
        return;
    refuse();
}

static struct options defaults(void)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    return (struct options){
        .host = "127.0.0.1",
        .port = 8080,
        .token = getenv("HOLDFAST_TOKEN"),
        .threads = processors < 1 ? 1 : (uint32_t)(processors > 16 ? 16 : processors),
        .max_connections = 10000,
        .idle_ms = 30000,
        .webhook_timeout_ms = 10000,
        .hold_ttl_ms = 120000,
        .max_lifetime_ms = 1800000,
    };
}

struct options options_parse(int argc, char **argv)
{
    struct options options = defaults();
    bool help = false, version = false;
    const struct {
        const char *name;
        const char **text;
        bool *flag;
        uint32_t *number, least, most;
    } known[] = {
        {"venue", .text = &options.venue},
        {"venues", .text = &options.venues},
        {"db", .text = &options.db},
        {"host", .text = &options.host},
        {"webhook", .text = &options.webhook},
        {"port", .number = &options.port, 0, 65535},
        {"threads", .number = &options.threads, 1, 256},
        {"hold-ttl-ms", .number = &options.hold_ttl_ms, 1, MAX_LIFETIME_MS},
        {"max-lifetime-ms", .number = &options.max_lifetime_ms, 1, MAX_LIFETIME_MS},
        {"buyer-limit", .number = &options.buyer_limit, 0, INT32_MAX},
        {"webhook-per-minute", .number = &options.webhook_per_minute, 0, 60000},
        {"webhook-timeout-ms", .number = &options.webhook_timeout_ms, 1, 600000},
        {"max-connections", .number = &options.max_connections, 2, 1000000},
        {"idle-ms", .number = &options.idle_ms, 100, 3600000},
        {"secure-cookies", .flag = &options.secure_cookies},
        {"demo", .flag = &options.demo},
        {"help", .flag = &help},
        {"version", .flag = &version},
    };
    enum {
        COUNT = sizeof known / sizeof *known
    };
    struct option spec[COUNT + 1] = {{0}};
    for (int i = 0; i < COUNT; i++)
        spec[i] = (struct option){known[i].name, !known[i].flag, NULL, i};

    for (int i; (i = getopt_long(argc, argv, "", spec, NULL)) != -1;) {
        if (i >= COUNT)
            refuse();
        if (known[i].text)
            *known[i].text = optarg;
        else if (known[i].flag)
            *known[i].flag = true;
        else
            *known[i].number = number(known[i].name, known[i].least, known[i].most);
    }
    if (help || version) {
        fputs(help ? usage : "holdfast-server " SERVER_VERSION "\n", stdout);
        exit(0);
    }
    if (optind < argc) {
        report("unexpected argument \"%s\"", argv[optind]);
        refuse();
    }
    check(&options);
    return options;
}
