/* The written races, each searched several ways, and then races made up at random. */
#include "feed/race.h"
#include "schedule/schedule.h"
#include "support/random.h"

#include <string.h>

enum {
    MADE_UP_RACES = 600,
    SCRIPT_BYTES = 256
};

static bool written_race_passes(const feed_race *r)
{
    /* Trying every second preemption takes several times as long as all the rest. */
    const feed_search searches[] = {
        {.preemptions = getenv("HOLDFAST_THOROUGH") ? 2 : 1, .random_runs = 1000},
        {.freeze = true, .random_runs = 200},
        {.unnumbered = true, .preemptions = 1, .random_runs = 100},
        {.unnumbered = true, .freeze = true, .random_runs = 100},
        {.stale_reads = 2, .preemptions = 1, .random_runs = 300},
    };
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        if (!feed_race_passes(r, searches[i]))
            return false;
    return true;
}

/* Each ? stands for a hold, each ! for a new one, and each % for some lines. Holds A and B exist
 * before the threads start; C, D and E are the threads' own. */
static void add_text(char *script, uint64_t *random, char own_name, const char *call)
{
    static const char *const lines[] = {"s0", "s1", "s0 s1", "s1 s2", "s2/1 p1", "p1", "p2", "b2"};
    char *end = script + strlen(script);
    for (; *call; call++)
        if (*call == '%')
            end = stpcpy(end, lines[random_below(random, sizeof lines / sizeof *lines)]);
        else if (*call == '?' && random_below(random, 3))
            *end++ = (char)('A' + random_below(random, 2));
        else
            *end++ = (char)(*call == '?' || *call == '!' ? own_name : *call);
    (void)stpcpy(end, "; ");
}

/* Only one thread sets limits, so that each is reported. */
static const char *plain_call(uint64_t *random, char own_name)
{
    static const char *const calls[] = {
        "hold ! %",        "hold ! % key=1",  "buy ! %",      "hold ! % ttl=3000",
        "amend ? %",       "amend ? %",       "exchange ? %", "confirm_part ? %",
        "renew ? ttl=200", "renew ? ttl=400", "confirm ?",    "confirm ?",
        "release ?",       "release ?",       "cancel ?",     "inspect ?",
        "wait 100",        "wait 1000",       "sweep 9",      "notice",
        "block s1",        "unblock s1",      "clear pool",   "count pool",
        "limit pool 1",    "limit pool 3",    "limit sale 3"};
    const uint32_t all = sizeof calls / sizeof *calls, taking = 4, limits = 3;
    return calls[random_below(random, own_name < 'C'    ? taking
                                      : own_name == 'C' ? all
                                                        : all - limits)];
}

static const char *step_call(uint64_t *random, char own_name)
{
    static const char *const calls[] = {
        "buy ! %",     "hold ! %",          "all hold ! %",     "all hold ! % ttl=300",
        "join ! p1",   "join ! b2 buyer=2", "move ?>! buyer=2", "move ?>! %",
        "move ?+?",    "move A+B % B+A",    "offer !",          "offer !",
        "consume ?",   "consume ?",         "confirm ?",        "add pool 1",
        "unblock s1",  "@1 confirm ?",      "@1 release ?",     "@1 renew ? ttl=500",
        "@1 hold ! %", "@1 sweep 9",        "@1 notice",        "assign s1 1",
        "assign s1 0", "merge ch1 0 ttl=50"};
    const uint32_t all = sizeof calls / sizeof *calls, taking = 5;
    return calls[random_below(random, own_name < 'C' ? taking : all)];
}

/* One in three has two sales, and mostly steps. */
static bool made_up_race_passes(uint64_t seed)
{
    uint64_t random = seed;
    const bool steps = seed % 3 == 0;
    char name[40], before[SCRIPT_BYTES] = "", scripts[FEED_CALLERS][SCRIPT_BYTES] = {""};
    (void)snprintf(name, sizeof name, "made up %" PRIu64, seed);
    for (int i = -2; i < 3 * FEED_CALLERS; i++) {
        const char own_name = (char)('C' + (i < 0 ? i : i % FEED_CALLERS));
        const char *call =
            (steps && random_below(&random, 4) ? step_call : plain_call)(&random, own_name);
        add_text(i < 0 ? before : scripts[i % FEED_CALLERS], &random, own_name, call);
    }
    feed_race r = {name, before, {scripts[0], scripts[1], scripts[2]}, .reads = 6};
    r.sales = r.blocks = 1 + steps;
    r.rules = steps;
    r.room = (feed_room)random_below(&random, 3);
    r.max_holds = 2 + random_below(&random, 4);
    r.max_expired = 1 + random_below(&random, 2);
    r.capacity = random_below(&random, 4) ? 0 : 4;
    r.buyer_limit = random_below(&random, 3) ? 0 : 4;
    feed_search search = {.random_runs = 100, .only_random = true};
    search.unnumbered = !random_below(&random, 4);
    search.freeze = !random_below(&random, 3);
    search.stale_reads = !random_below(&random, 3);
    return feed_race_passes(&r, search);
}

static bool made_up_races_pass(void)
{
    const char *replay = getenv("HOLDFAST_SCHEDULE");
    if (replay)
        return strncmp(replay, "made up ", 8) != 0 ||
               made_up_race_passes(strtoull(replay + 8, NULL, 10));
    const uint64_t seed = test_seed("made-up races");
    for (uint64_t i = 0; i < MADE_UP_RACES; i++)
        if (!made_up_race_passes(seed * 1000 + i))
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
    const feed_race *const lists[] = {feed_races, feed_races_of_steps};
    for (size_t i = 0; i < 2; i++)
        for (const feed_race *r = lists[i]; r->name && (passed || !stop_at_first); r++)
            passed &= written_race_passes(r);
    passed = (passed || !stop_at_first) && made_up_races_pass() && passed;
    schedule_print_totals();
    return !passed;
}
