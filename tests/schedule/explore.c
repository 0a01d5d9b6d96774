/* The three strategies: every schedule within a bound, random ones, and a given one. */
#include "schedule/run.h"
#include "schedule/weak_memory.h"

#include "support/random.h"

#include <string.h>

enum {
    MAX_FORKS = 1 << 18,
    VISIT_BITS = 20
};

static unsigned total_cases;

static unsigned lowest(unsigned threads)
{
    return (unsigned)__builtin_ctz(threads);
}

/* ---- depth-first search: each run repeats the last one up to its deepest open fork ---- */

static struct {
    uint16_t untried[MAX_FORKS]; /* a bit a choice */
    uint8_t taken[MAX_FORKS];
    uint32_t forks, at;
    unsigned preemptions_left, stale_reads_left;
    bool may_cut;  /* not on weak memory, where a state does not say what a load may return */
    uint64_t salt; /* makes the visits of earlier cases count for nothing */
} search;

/* A state in the high bits, the preemptions that were left in the low byte. A collision of slots
 * forgets a state, which only costs time. */
static uint64_t visits[1 << VISIT_BITS];

static bool visited_before(uint64_t state)
{
    state ^= search.salt;
    uint64_t *slot = &visits[state >> (64 - VISIT_BITS)];
    if (*slot >> 8 == state >> 8 && (*slot & 0xff) >= search.preemptions_left)
        return true;
    *slot = state >> 8 << 8 | search.preemptions_left;
    return false;
}

static unsigned choose_next_untried(const choice_point *point)
{
    const bool idle = point->running == NO_THREAD;
    unsigned open = idle || search.preemptions_left ? point->runnable : 1U << point->running;
    open |= (unsigned)point->may_freeze << CHOOSE_FREEZE;
    open |= (unsigned)(point->is_load && search.stale_reads_left) << CHOOSE_STALE;
    if (!(open & (open - 1)))
        return lowest(open);
    if (search.at == search.forks) {
        if (search.may_cut && visited_before(point->state))
            return CHOOSE_CUT;
        if (search.forks == MAX_FORKS)
            schedule_fail("the run is too long to search");
        const unsigned first = idle ? lowest(open) : point->running;
        search.taken[search.forks] = (uint8_t)first;
        search.untried[search.forks++] = (uint16_t)(open & ~(1U << first));
    }
    const unsigned choice = search.taken[search.at++];
    if (!(open >> choice & 1))
        schedule_fail("the case did not repeat itself under the same schedule");
    search.preemptions_left -= !idle && choice != point->running && choice < CHOOSE_FREEZE;
    search.stale_reads_left -= choice == CHOOSE_STALE;
    return choice;
}

static bool backtrack(void)
{
    while (search.forks && !search.untried[search.forks - 1])
        search.forks--;
    if (!search.forks)
        return false;
    uint16_t *untried = &search.untried[search.forks - 1];
    search.taken[search.forks - 1] = (uint8_t)lowest(*untried);
    *untried &= (uint16_t)(*untried - 1);
    return true;
}

static bool explore_all(const schedule_case *test, unsigned depth)
{
    const unsigned preemptions = test->preemptions + depth;
    search.may_cut = !test->stale_reads;
    search.salt = random_next(&search.salt);
    search.forks = 0;
    do {
        search.at = 0;
        search.preemptions_left = preemptions < UINT8_MAX ? preemptions : UINT8_MAX;
        search.stale_reads_left = test->stale_reads + depth;
        if (!run_once(test, choose_next_untried, false))
            return false;
    } while (backtrack());
    return true;
}

/* ---- random: each thread has its own odds of being preempted, so some fall far behind ---- */

static struct {
    uint64_t state;
    uint32_t switch_odds[SCHEDULE_MAX_THREADS], freeze_odds, stale_odds;
} dice;

static unsigned choose_at_random(const choice_point *point)
{
    if (point->is_load)
        return random_below(&dice.state, dice.stale_odds) ? point->running : CHOOSE_STALE;
    if (point->may_freeze && !random_below(&dice.state, dice.freeze_odds))
        return CHOOSE_FREEZE;
    if (point->running != NO_THREAD && random_below(&dice.state, dice.switch_odds[point->running]))
        return point->running;
    unsigned threads = point->runnable;
    for (uint32_t n = random_below(&dice.state, (uint32_t)__builtin_popcount(threads)); n; n--)
        threads &= threads - 1;
    return lowest(threads);
}

static bool explore_randomly(const schedule_case *test, uint64_t runs)
{
    if (runs && !dice.state)
        dice.state = test_seed("random schedules");
    for (uint64_t i = 0; i < runs; i++) {
        for (unsigned t = 0; t < test->threads; t++)
            dice.switch_odds[t] = 2U << random_below(&dice.state, 7);
        dice.stale_odds = test->stale_reads ? 2U << random_below(&dice.state, 3) : 0;
        dice.freeze_odds = 16U << random_below(&dice.state, 10);
        if (!run_once(test, choose_at_random, false))
            return false;
    }
    return true;
}

/* ---- replay: past the end of the text, threads run to their ends in order ---- */

static struct {
    const char *text;
    unsigned thread;
    unsigned long left;
} script;

static unsigned choose_as_written(const choice_point *point)
{
    if (!script.left && !*script.text)
        return point->running == NO_THREAD ? lowest(point->runnable) : point->running;
    if (!script.left && *script.text == '.' && point->may_freeze) {
        script.text++;
        return CHOOSE_FREEZE;
    }
    if (!script.left && *script.text == '~' && point->is_load) {
        script.text++;
        return CHOOSE_STALE;
    }
    if (!script.left) {
        char *end;
        script.thread = (unsigned)(*script.text - 'a');
        script.left = strtoul(script.text + 1, &end, 10);
        script.text = end;
    }
    if (!script.left-- || script.thread >= SCHEDULE_MAX_THREADS ||
        !(point->runnable >> script.thread & 1))
        schedule_fail("HOLDFAST_SCHEDULE does not fit this case");
    return script.thread;
}

static bool replay_if_named(const schedule_case *test, const char *text)
{
    const size_t length = strlen(test->name);
    if (strncmp(text, test->name, length) != 0 || text[length] != ':')
        return true;
    total_cases++;
    script.text = text + length + 1;
    script.left = 0;
    return run_once(test, choose_as_written, true);
}

bool schedule_is_wanted(const char *name)
{
    const char *only = getenv("HOLDFAST_CASE");
    return !getenv("HOLDFAST_SCHEDULE") && (!only || strstr(name, only));
}

bool schedule_explore(const schedule_case *test)
{
    const char *replay = getenv("HOLDFAST_SCHEDULE");
    const char *deeper = getenv("HOLDFAST_DEPTH");
    if (!test->threads ||
        test->threads > (test->stale_reads ? WEAK_MAX_THREADS : SCHEDULE_MAX_THREADS))
        schedule_fail("%s has %u threads", test->name, test->threads);
    if (replay)
        return replay_if_named(test, replay);
    if (!schedule_is_wanted(test->name))
        return true;
    total_cases++;
    const unsigned depth = deeper ? (unsigned)strtoul(deeper, NULL, 10) : 0;
    uint64_t random_runs = test->random_runs;
    for (unsigned i = 0; i < depth; i++)
        random_runs *= 10;
    return (test->only_random || explore_all(test, depth)) && explore_randomly(test, random_runs);
}

void schedule_print_totals(void)
{
    (void)printf("%u cases, %" PRIu64 " runs, %" PRIu64 " steps\n", total_cases, total_runs,
                 total_steps);
}
