/* The written races on bundles, in the notation of race.h. Bundles that a race does not mean
 * to lapse outlast a frozen thread's stall. */
#include "sale_bundles/race.h"
#include "schedule/schedule.h"

#include <stdlib.h>
#include <string.h>

#define LASTING "01:hold A s0 p1 ttl=5000"
#define LAPSING "01:hold A s0 p1"

static const race races[] = {
    /* All or nothing. */
    {"a bundle meets a rival", "", {LASTING, "1:hold B s0 ttl=5000; 0:hold C p2"}},
    {"a bundle is watched as it is made",
     "",
     {LASTING, "0:holder A s0; 1:holder A s0; 0:holder A s0"}},
    {"a bundle is sold as it is made", "", {LASTING, "1:holder A s0; 1:confirm A; 0:holder A s0"}},
    {"a bundle is released as it is made",
     "",
     {LASTING, "0:holder A s0; 0:release A; 1:hold B s0"}},
    {"bundles in opposite orders", "", {LASTING, "10:hold B s0 p1 ttl=5000"}},
    {"three bundles in a ring", "", {"01:hold A s0", "12:hold B s0", "20:hold C s0"}},
    {"a bundle stalls and is overtaken", "", {LASTING, "wait 1000; 0:hold B s0 ttl=5000"}},
    {"a bundle outlasts its own ttl",
     "",
     {LAPSING "; 1:confirm A", "wait 100; 0:sweep 9; 1:hold B s0"}},
    {"a bundle of pairs meets a rival",
     "",
     {"01:hold A s0 s1 ttl=5000; 0:release A", "1:hold B s1 s2 ttl=5000"}},
    {"a bundle of limited pairs meets a rival",
     "",
     {"01:hold A s0 s1 ttl=5000; 0:release A", "1:hold B s1 s2 ttl=5000"},
     .buyer_limit = 2},
    {"a repeated bundle", "", {LASTING " key=1", LASTING " key=1"}},
    {"a repeat meets the sale", LASTING " key=1", {LASTING " key=1", "1:confirm A"}},
    {"the same seats meet a rival",
     "0:block s3",
     {"01=hold A b2 ttl=5000", "1:hold B s1 ttl=5000"}},
    {"two bundles of the same seats", "", {"01=hold A b2 ttl=5000", "10=hold B b2 ttl=5000"}},

    /* One decision and one deadline. */
    {"a part is confirmed and a part released",
     LASTING,
     {"0:confirm A", "1:release A; 0:hold B s0"}},
    {"two parts are confirmed", LASTING, {"0:confirm A; 1:inspect A", "1:confirm A; 0:cancel A"}},
    {"two parts are released",
     LASTING,
     {"0:release A; 1:inspect A", "1:release A; 0:hold B s0 p2"}},
    {"a confirm is watched",
     "012:hold A s0 ttl=5000",
     {"1:confirm A", "0:inspect A; 2:inspect A; 1:amend A s1; 0:inspect A"}},
    {"a release is watched",
     "012:hold A s0 ttl=5000",
     {"1:release A", "0:holder A s0; 2:renew A; 1:hold B s0; 0:inspect A"}},
    {"a confirm meets the other part's expiry",
     LAPSING,
     {"0:confirm A", "wait 100; 1:hold B s0; 0:inspect A"}},
    {"a renewal meets the other part's expiry",
     LAPSING,
     {"0:renew A ttl=5000", "wait 100; 1:sweep 9; 0:inspect A; 1:hold B s0"}},
    {"two parts are renewed", LAPSING, {"0:renew A ttl=5000", "1:renew A ttl=3000"}},
    {"a renewal meets the shortest lifetime",
     LAPSING "; wait 50",
     {"0:renew A", "wait 70; 0:confirm A"},
     .max_lifetime_ms = 120},
    {"two parts are expired", LAPSING "; wait 100", {"0:hold B p2", "1:hold C s0 p2"}},

    /* Records and bundles that are reused while a call stalls. */
    {"a stalled confirm meets the next bundle",
     LASTING,
     {"1:confirm A", "0:release A; 10:hold B s0 ttl=5000"},
     .max_holds = 1},
    {"a stalled release meets the next bundle",
     LASTING,
     {"1:release A", "0:release A; 10:hold B s0 ttl=5000"},
     .max_holds = 1},
    {"a stalled renewal meets the next bundle",
     LASTING,
     {"1:renew A ttl=9000", "0:release A; 10:hold B s0"},
     .max_holds = 1},
    {"a stalled confirm meets a stranger",
     LASTING,
     {"1:confirm A", "0:confirm A; 0:cancel A; 0:hold B s1 ttl=5000"},
     .max_holds = 1},

    /* A sale is destroyed. That call is never frozen. */
    {"a destroy meets a confirm", LASTING, {"1:destroy", "0:confirm A"}},
    {"a destroy meets a release", LASTING, {"1:destroy", "0:release A; 0:hold B s0"}},
    {"a destroy meets a renewal", LASTING, {"1:destroy; 0:inspect A", "0:renew A ttl=9000"}},
    {"a destroy meets expiry", "10:hold A s0 p1; wait 100", {"1:destroy", "0:hold B s0 p2"}},
    {"two destroys meet a confirm",
     "012:hold A s0; 02:hold B s1",
     {"1:destroy; 2:destroy", "0:confirm A; 0:release B"}},
    {NULL},
};

static bool passes(const race *r)
{
    const unsigned most = getenv("HOLDFAST_THOROUGH") && !r->threads[2] ? 2 : 1;
    const race_search searches[] = {
        {.threads = WARM_THREADS, .preemptions = most, .random_runs = 200},
        {.threads = OVERFLOW_THREADS, .only_random = true, .random_runs = 100},
        {.threads = WARM_THREADS, .only_random = true, .stale_reads = 1, .random_runs = 200},
        {.threads = WARM_THREADS, .freeze = true, .random_runs = 100},
    };
    for (size_t i = 0; i < sizeof searches / sizeof *searches; i++)
        if (!(searches[i].freeze && strstr(r->name, "destroy")) &&
            !bundle_race_passes(r, searches[i]))
            return false;
    return true;
}

int main(void)
{
    bool passed = true;
    /* The usual run repeats itself; a deeper one also tries new schedules. */
    if (!getenv("HOLDFAST_DEPTH"))
        (void)setenv("HOLDFAST_SEED", "1", 0);
    for (const race *r = races; r->name; r++)
        passed &= passes(r);
    schedule_print_totals();
    return !passed;
}
