#include "model/study.h"

#include "model/run.h"
#include "support/fail.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_THREADS = 4,              /* few, because each thread keeps a whole sale in memory */
    THREADED_FROM_BUYERS = 40000, /* summed over one seed's trials */
};

static void summary_add(summary *s, double value)
{
    if (isnan(value))
        return;
    s->least = s->count ? fmin(s->least, value) : value;
    s->most = fmax(s->most, value);
    s->total += value;
    s->count++;
}

/* One seed's trials. Each has its own sale, so no figure depends on which thread plays it. */
typedef struct round_of_trials {
    study *study;
    const scenario *scenario;
    const inventory *inventory;
    const buyer *buyers;
    _Atomic uint32_t next;
} round_of_trials;

static void *play_trials(void *context)
{
    round_of_trials *r = context;
    for (uint32_t i; (i = r->next++) < r->study->count;) {
        trial *t = &r->study->trials[i];
        outcome result;
        run_sale(r->scenario, r->inventory, r->buyers, t->policy, &result);
        if (r->study->seeds == 0)
            t->first = result;
        for (figure f = 0; f < FIGURE_COUNT; f++)
            summary_add(&t->summaries[f], result.figures[f]);
    }
    return NULL;
}

static void add_seed(study *s, const scenario *seeded, const inventory *stock)
{
    buyer *buyers = buyers_draw(seeded);
    round_of_trials r = {.study = s, .scenario = seeded, .inventory = stock, .buyers = buyers};
    const bool small = seeded->buyers * s->count < THREADED_FROM_BUYERS;
    const long threads = small ? 1 : sysconf(_SC_NPROCESSORS_ONLN);
    pthread_t others[MAX_THREADS - 1];
    int started = 0;
    while (started + 1 < threads && started + 1 < MAX_THREADS &&
           pthread_create(&others[started], NULL, play_trials, &r) == 0)
        started++;
    play_trials(&r);
    while (started)
        (void)pthread_join(others[--started], NULL);
    free(buyers);
    s->seeds++;
}

study *study_run(const study_settings *settings, const inventory *stock)
{
    const uint32_t count = POLICY_COUNT + settings->sweep.count;
    study *s = require_memory(calloc(1, sizeof *s + count * sizeof *s->trials));
    s->count = count;
    for (uint32_t i = 0; i < POLICY_COUNT; i++)
        s->trials[i].policy = settings->scenario.policies[i];
    for (uint32_t i = 0; i < settings->sweep.count; i++)
        s->trials[POLICY_COUNT + i].policy =
            (policy){.name = "fixed", .ttl_ms = settings->sweep.ttl_ms[i]};
    for (scenario seeded = settings->scenario; s->seeds < settings->seeds; seeded.seed++)
        add_seed(s, &seeded, stock);
    return s;
}

double trial_failed_percent(const trial *t)
{
    const double failed = t->summaries[FAILED_AT_PAYMENT].total;
    return failed > 0 ? ceil(failed * 10000 / (failed + t->summaries[BOUGHT].total)) / 100 : 0;
}

static bool is_better(const trial *a, const trial *b)
{
    const double more_sold = a->summaries[SOLD].total - b->summaries[SOLD].total;
    return more_sold != 0 ? more_sold > 0 : a->policy.ttl_ms < b->policy.ttl_ms;
}

const trial *study_best_hold(const study *s)
{
    const trial *best = NULL;
    for (const trial *t = s->trials + POLICY_COUNT; t < s->trials + s->count; t++)
        if (trial_failed_percent(t) <= TOLERATED_FAILURE_PERCENT && (!best || is_better(t, best)))
            best = t;
    return best;
}
