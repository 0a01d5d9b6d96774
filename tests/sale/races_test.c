/* The written races, each searched several ways, and then races made up at random. */
#include "sale/cases.h"
#include "schedule/schedule.h"
#include "support/random.h"

#include <string.h>

enum {
    MADE_UP_RACES = 1200,
    MADE_UP_WITH_RULES = 300,
    SCRIPT_BYTES = 256
};

/* HOLDFAST_PART runs just one of these, so that several processes can share the work. */
static bool part_is_wanted(const char *part)
{
    const char *only = getenv("HOLDFAST_PART");
    return !only || !strcmp(only, part);
}

static bool written_race_passes(const race *r)
{
    const unsigned most = r->preemptions ? r->preemptions : r->threads[2] ? 1 : 2;
    const unsigned on_overflow = r->preemptions || getenv("HOLDFAST_THOROUGH") ? most : 1;
    const struct {
        const char *part;
        race_search search;
    } searches[] = {
        {"private", {.threads = WARM_THREADS, .preemptions = most, .random_runs = 200}},
        {"private", {.threads = NEW_THREADS, .preemptions = 1, .random_runs = 100}},
        {"overflow", {.threads = OVERFLOW_THREADS, .preemptions = on_overflow, .random_runs = 100}},
        {"frozen", {.threads = WARM_THREADS, .freeze = true, .random_runs = 100}},
        {"frozen", {.threads = OVERFLOW_THREADS, .freeze = true, .random_runs = 50}},
        {"weak", {.threads = WARM_THREADS, .preemptions = 1, .stale_reads = 2, .random_runs = 500}},
        {"weak", {.threads = NEW_THREADS, .preemptions = 1, .stale_reads = 1, .random_runs = 200}},
        {"weak",
         {.threads = OVERFLOW_THREADS, .preemptions = 1, .stale_reads = 1, .random_runs = 200}},
    };
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        if (part_is_wanted(searches[i].part) && !race_passes(r, searches[i].search))
            return false;
    return true;
}

/* Moves and offers take several times the steps of a hold. So CI gives the races on those, and on
 * the other rules, this shorter search. */
static bool passes_briefly(const race *r)
{
    const struct {
        const char *part;
        race_search search;
    } searches[] = {
        {"private", {.threads = WARM_THREADS, .preemptions = 1, .random_runs = 150}},
        {"private", {.threads = NEW_THREADS, .only_random = true, .random_runs = 50}},
        {"overflow", {.threads = OVERFLOW_THREADS, .only_random = true, .random_runs = 100}},
        {"frozen", {.threads = WARM_THREADS, .freeze = true, .random_runs = 50}},
        {"weak",
         {.threads = WARM_THREADS, .only_random = true, .stale_reads = 1, .random_runs = 300}},
    };
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        if (part_is_wanted(searches[i].part) && !race_passes(r, searches[i].search))
            return false;
    return true;
}

#define ONE_OF(random, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[random_below(random, sizeof(const char *[]){__VA_ARGS__} /     \
                                                             sizeof(const char *))]

typedef struct sale_kind {
    bool roomy;
    /* Then there is no renew, clear or limit. Beside a move or a consume, the contract lets those
     * act in an order that the model has not. */
    bool rules;
    bool consumes; /* then no limit is lowered, for the same reason */
    bool waiting;
} sale_kind;

/* Holds A and B exist before the threads start; C, D and E are the threads' own. */
static void add_call(char *script, uint64_t *random, char own_name, bool must_take,
                     sale_kind kind_of_sale)
{
    const char *lines = ONE_OF(random, "s0", "s1", "s0 s1", "s1 s2", "s2/1 p1", "p1", "p2",
                               "p1/2 q1", "c1", "b2", "b2/1", "b4", "s0/3 s3/2");
    const bool roomy = kind_of_sale.roomy;
    if (roomy && random_below(random, 2))
        lines = ONE_OF(random, "p1", "p20", "p100/1", "p199", "p200", "q198/2", "c100", "c200",
                       "s0/1 s1/1");
    const char *key = ONE_OF(random, "", "", "key=1", "key=2", "buyer=2", "ttl=3000");
    const char name =
        (char)(random_below(random, 3) ? 'A' + (int)random_below(random, 2) : own_name);
    const uint32_t kind = must_take ? 0 : random_below(random, 12);
    char *end = script + strlen(script);
    const size_t room = SCRIPT_BYTES - strlen(script);
    if (kind < 4)
        (void)snprintf(end, room, "%s %c %s %s; ", ONE_OF(random, "hold", "hold", "buy"), own_name,
                       lines, key);
    else if (kind < 6)
        (void)snprintf(end, room, "%s %c %s; ",
                       ONE_OF(random, "amend", "amend", "exchange", "confirm_part"), name, lines);
    else if (kind < 9)
        (void)snprintf(end, room, "%s %c %s; ",
                       ONE_OF(random, kind_of_sale.rules ? "place" : "renew", "confirm", "release",
                              "cancel", "inspect"),
                       name, ONE_OF(random, "", "", "rev=1 ttl=200"));
    else if (kind < 10)
        (void)snprintf(end, room, "wait %s; ", ONE_OF(random, "50", "100", "100", "1000"));
    else if (kind_of_sale.rules)
        (void)snprintf(end, room, "%s; ",
                       ONE_OF(random, "sweep 9", "notice", "count sale", "block s1", "unblock s1",
                              kind_of_sale.consumes ? "add pool 1" : "add pool -1", "add quota0 1",
                              "wait 100"));
    else
        (void)snprintf(end, room, "%s; ",
                       ONE_OF(random, "sweep 9", "notice", "count sale", "block s1", "unblock s1",
                              "limit sale 3", "limit pool 1", "wait 100", "clear pool",
                              "clear pool", roomy ? "limit pool 200" : "limit pool 3",
                              "limit quota0 1"));
}

/* A move, or a call on the waiting list, channels, look-ups or a shop. */
static void add_rule_call(char *script, uint64_t *random, char own_name, sale_kind kind_of_sale)
{
    const char from = (char)('A' + random_below(random, 2)), other = (char)('A' + 'B' - from);
    const char *lines = ONE_OF(random, "", "", "s0", "s1", "p1");
    const uint32_t kind = random_below(random, kind_of_sale.waiting ? 16 : 8);
    char *end = script + strlen(script);
    const size_t room = SCRIPT_BYTES - strlen(script);
    if (kind < 2)
        (void)snprintf(end, room, "move %c>%c %s %s; ", from, own_name, lines,
                       ONE_OF(random, "", "buyer=2", "buyer=2 key=1"));
    else if (kind < 4)
        (void)snprintf(end, room, "move %c+%c %s %s; ", from, other, lines,
                       ONE_OF(random, "", "", from == 'A' ? "B+A" : "A+B"));
    else if (kind < 6)
        (void)snprintf(
            end, room, "%s %c; ",
            kind_of_sale.consumes ? ONE_OF(random, "consume", "consume", "holds") : "holds", from);
    else if (kind < 8)
        (void)snprintf(end, room, "%s; ", ONE_OF(random, "holder s0", "holder s1", "add pool 1"));
    else if (kind < 12)
        (void)snprintf(end, room, "join %c %s %s; ", own_name,
                       ONE_OF(random, "p1", "p1", "p2", "c1", "b2", "b4", "q1/1"),
                       ONE_OF(random, "", "ttl=5000", "ttl=5000"));
    else
        (void)snprintf(end, room, "offer %c; ", own_name);
}

static bool made_up_race_passes(uint64_t seed, bool rules)
{
    uint64_t random = seed;
    char name[40], before[SCRIPT_BYTES] = "", scripts[3][SCRIPT_BYTES] = {""};
    (void)snprintf(name, sizeof name, "made up %" PRIu64 "%s", seed, rules ? " with rules" : "");
    const bool waiting = rules && random_below(&random, 2);
    const bool roomy = !random_below(&random, 3);
    const sale_kind kind = {
        .roomy = roomy, .rules = rules, .consumes = seed % 3 != 0, .waiting = waiting};
    add_call(before, &random, 'A', true, kind);
    add_call(before, &random, 'B', true, kind);
    add_call(before, &random, 'B', false, kind);
    if (rules)
        add_rule_call(before, &random, 'F', kind);
    for (int i = 0; i < 9; i++)
        if (rules && random_below(&random, 2))
            add_rule_call(scripts[i % 3], &random, (char)('C' + i % 3), kind);
        else
            add_call(scripts[i % 3], &random, (char)('C' + i % 3), false, kind);
    race r = {
        name, before, {scripts[0], scripts[1], scripts[2]}, .roomy = roomy, .rules_may_lag = true};
    r.max_holds = random_below(&random, 2) ? 2 + random_below(&random, 3) : 0;
    const uint32_t limit = roomy ? ROOMY_UNITS : 4;
    r.capacity = random_below(&random, 4) ? 0 : limit;
    r.buyer_limit = random_below(&random, 3) ? 0 : limit;
    r.waiting_lists = waiting ? 2 : 0;
    r.strict = waiting && !random_below(&random, 3);
    r.index_buyers = rules && random_below(&random, 2);
    race_search search = {.random_runs = rules ? 100 : 200, .only_random = true};
    search.threads = (race_threads)random_below(&random, THREAD_KINDS);
    search.freeze = !random_below(&random, 3);
    search.stale_reads = !random_below(&random, 3);
    const bool passed = race_passes(&r, search);
    if (!passed)
        (void)fprintf(stderr, "  with max_holds %u, capacity %u, buyer_limit %u\n", r.max_holds,
                      r.capacity, r.buyer_limit);
    return passed;
}

static bool made_up_races_pass(void)
{
    const char *replay = getenv("HOLDFAST_SCHEDULE");
    if (replay)
        return strncmp(replay, "made up ", 8) != 0 ||
               made_up_race_passes(strtoull(replay + 8, NULL, 10), strstr(replay, "rules"));
    if (!part_is_wanted("made_up"))
        return true;
    const uint64_t seed = test_seed("made-up races");
    for (uint64_t i = 0; i < MADE_UP_RACES + MADE_UP_WITH_RULES; i++)
        if (!made_up_race_passes(seed * 1000 + i, i >= MADE_UP_RACES))
            return false;
    return true;
}

int main(int argc, char **argv)
{
    const bool stop_at_first = argc > 1 && !strcmp(argv[1], "--stop-at-first");
    bool passed = true;
    /* The usual run repeats itself; a deeper one also tries new cases and schedules. */
    if (!getenv("HOLDFAST_DEPTH"))
        (void)setenv("HOLDFAST_SEED", "1", 0);
    const bool brief = !getenv("HOLDFAST_THOROUGH");
    const struct {
        const race *races;
        bool brief;
    } lists[] = {{written_races},     {lease_races},          {buyer_races},      {pool_races},
                 {rule_races, brief}, {waiting_races, brief}, {move_races, brief}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const race *r = lists[i].races; r->name && (passed || !stop_at_first); r++)
            passed &= lists[i].brief ? passes_briefly(r) : written_race_passes(r);
    passed = (passed || !stop_at_first) && made_up_races_pass() && passed;
    schedule_print_totals();
    return !passed;
}
