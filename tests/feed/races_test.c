/* The written races, each searched several ways, and then races made up at random. */
#include "feed/race.h"
#include "schedule/schedule.h"
#include "support/random.h"

#include <string.h>

enum {
    MADE_UP_RACES = 400,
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

/* Each ? stands for a hold, and each % for some lines. Holds A and B exist before the threads
 * start; C, D and E are the threads' own. Only one thread sets limits, so that each is reported. */
static void add_call(char *script, uint64_t *random, char own_name, bool must_take)
{
    static const char *const calls[] = {
        "hold ! %",        "hold ! % key=1",  "buy ! %",      "hold ! % ttl=3000",
        "amend ? %",       "amend ? %",       "exchange ? %", "confirm_part ? %",
        "renew ? ttl=200", "renew ? ttl=400", "confirm ?",    "confirm ?",
        "release ?",       "release ?",       "cancel ?",     "inspect ?",
        "wait 100",        "wait 1000",       "sweep 9",      "notice",
        "block s1",        "unblock s1",      "clear pool",   "count pool",
        "limit pool 1",    "limit pool 3",    "limit sale 3"};
    static const char *const lines[] = {"s0", "s1", "s0 s1", "s1 s2", "s2/1 p1", "p1", "p2", "b2"};
    const uint32_t all = sizeof calls / sizeof *calls, taking = 4, limits = 3;
    const char *call = calls[random_below(random, must_take         ? taking
                                                  : own_name == 'C' ? all
                                                                    : all - limits)];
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

static bool made_up_race_passes(uint64_t seed)
{
    uint64_t random = seed;
    char name[40], before[SCRIPT_BYTES] = "", scripts[FEED_CALLERS][SCRIPT_BYTES] = {""};
    (void)snprintf(name, sizeof name, "made up %" PRIu64, seed);
    add_call(before, &random, 'A', true);
    add_call(before, &random, 'B', true);
    for (int i = 0; i < 3 * FEED_CALLERS; i++)
        add_call(scripts[i % FEED_CALLERS], &random, (char)('C' + i % FEED_CALLERS), false);
    feed_race r = {name, before, {scripts[0], scripts[1], scripts[2]}, .reads = 6};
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
    for (const feed_race *r = feed_races; r->name && (passed || !stop_at_first); r++)
        passed &= written_race_passes(r);
    passed = (passed || !stop_at_first) && made_up_races_pass() && passed;
    schedule_print_totals();
    return !passed;
}
