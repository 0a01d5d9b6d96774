/* The comparisons that Holdfast sets itself targets for, and those that it loses. */
#include "driver/machine.h"
#include "report/report.h"
#include "report/spread.h"

#include <math.h>
#include <stdio.h>

/* Calls a second of `variant` (NULL: Holdfast), over those of a cell that differs in the `other`
 * fields that are set. */
typedef struct target {
    const char *workload;
    uint32_t threads; /* 0: each count that ran */
    float at_least;
    const char *other_variant;
    const char *other_workload;
    const char *variant;
    uint32_t other_threads;
} target;

static const target targets[] = {
    {"churn", 1, 0.9F, .other_variant = "bare-cas"},
    {"churn", 2, 0.9F, .other_variant = "bare-cas"},
    {"churn", 2, 8, .other_variant = "global-mutex"},
    {"churn", 2, 1.1F, .other_variant = "seat-mutex"},
    {"refusals", 1, 0.9F, .other_variant = "bare-cas"},
    {"refusals", 2, 0.9F, .other_variant = "bare-cas"},
    {"refusals", 2, 8, .other_variant = "global-mutex"},
    {"refusals", 2, 2.3F, .other_variant = "seat-mutex"},
    {"cart-1", 1, 0.6F, .other_variant = "engine-mutex"},
    {"cart-1", 2, 4, .other_variant = "engine-mutex"},
    {"cart-1", 8, 4, .other_variant = "engine-mutex"},
    {"cart-2", 1, 0.6F, .other_variant = "engine-mutex"},
    {"cart-2", 2, 4, .other_variant = "engine-mutex"},
    {"cart-2", 8, 4, .other_variant = "engine-mutex"},
    {"cart-6", 1, 0.6F, .other_variant = "engine-mutex"},
    {"cart-6", 2, 4, .other_variant = "engine-mutex"},
    {"cart-6", 8, 4, .other_variant = "engine-mutex"},
    {"cart-2", 1, 0.6F, .other_variant = "least-mutex"},
    {"cart-2", 2, 4, .other_variant = "least-mutex"},
    {"cart-2", 8, 4, .other_variant = "least-mutex"},
    {"sale-refusals", 2, 5, .other_variant = "least-mutex"},
    {"sale-refusals", 2, 1.8F, .other_threads = 1},
    {"hot-pool", 2, 2, .other_variant = "holdfast-mutex"},
    {"hot-pool", 8, 2, .other_variant = "holdfast-mutex"},
    {"sale-rush", 0, 50, .other_variant = "sqlite"},
    {"cart-2", 0, 50, .other_variant = "sqlite"},
    {"best-80k-empty", 0, 0.8F, .other_workload = "best-8k-empty"},
    {"best-80k-half", 0, 0.8F, .other_workload = "best-8k-half"},
    {"best-80k-fragmented", 0, 0.8F, .other_workload = "best-8k-fragmented"},
    {"named-seats", 0, 0.85F, .other_variant = HOLDFAST_VARIANT, .variant = "holdfast-indexed"},
    {"poll-1m", 0, 0.8F, .other_workload = "poll-100k"},
    {"poll-1m-cached", 0, 0.8F, .other_workload = "poll-100k-cached"},
};

/* Where Holdfast's p99.9 is to be below that of every lock. */
static const char tail_workloads[] = "churn,cart-2";
enum {
    TAIL_THREADS = 8
};

typedef struct section {
    const char *title;
    bool started;
} section;

/* With `at_least` 0 there is no target. */
static void print_ratio(section *s, const cell *c, const char *versus, spread ratio,
                        double at_least)
{
    if (isnan(ratio.median))
        return;
    if (!s->started)
        printf("\n%s\n%-20s threads  %-36s %6s  %s\n", s->title, "workload", "ratio of", "median",
               "range");
    s->started = true;
    char range[64];
    (void)snprintf(range, sizeof range, "%.2f-%.2f", ratio.low, ratio.high);
    printf("%-20s %6u%c  %-36s %6.2f  ", c->workload->name, c->threads,
           c->threads > machine_cores() ? '*' : ' ', versus, ratio.median);
    if (at_least > 0)
        printf("%-12s target %-4g %s\n", range, at_least,
               ratio.median >= at_least ? "met" : "MISSED");
    else
        printf("%s\n", range);
}

static void print_target(const plan *p, section *s, const target *goal, uint32_t threads)
{
    const char *name = goal->variant ? goal->variant : HOLDFAST_VARIANT;
    const cell *above = plan_find(p, goal->workload, name, threads);
    const cell *below = plan_find(p, goal->other_workload ? goal->other_workload : goal->workload,
                                  goal->other_variant ? goal->other_variant : name,
                                  goal->other_threads ? goal->other_threads : threads);
    if (!above || !below)
        return;
    char versus[96];
    if (goal->other_threads)
        (void)snprintf(versus, sizeof versus, "%s / itself at %u", name, goal->other_threads);
    else
        (void)snprintf(versus, sizeof versus, "%s / %s", name,
                       goal->other_workload ? goal->other_workload : goal->other_variant);
    print_ratio(s, above, versus, spread_of_ratio(p, above, below, METRIC_CALLS), goal->at_least);
}

/* Holdfast's cell under the same conditions as a lock's; NULL for any other cell. */
static const cell *opponent_of_lock(const plan *p, const cell *c)
{
    return c->variant->locks ? plan_find(p, c->workload->name, HOLDFAST_VARIANT, c->threads) : NULL;
}

static void print_tails(const plan *p)
{
    section s = {.title = "Targets for p99.9 latency at a fixed rate (above 1: Holdfast is lower)"};
    for (const cell *c = p->cells; c < p->cells + p->cell_count; c++) {
        const cell *ours = opponent_of_lock(p, c);
        if (!ours || c->threads != TAIL_THREADS || !list_has(tail_workloads, c->workload->name))
            continue;
        char versus[96];
        (void)snprintf(versus, sizeof versus, "%s / %s", c->variant->name, HOLDFAST_VARIANT);
        print_ratio(&s, c, versus, spread_of_ratio(p, c, ours, METRIC_P999), 1);
    }
}

static void print_losses(const plan *p)
{
    section s = {.title = "Where a lock made more calls a second than Holdfast"};
    bool compared = false;
    for (const cell *c = p->cells; c < p->cells + p->cell_count; c++) {
        const cell *ours = opponent_of_lock(p, c);
        if (!ours)
            continue;
        compared = true;
        const spread ratio = spread_of_ratio(p, ours, c, METRIC_CALLS);
        char versus[96];
        (void)snprintf(versus, sizeof versus, "%s / %s", HOLDFAST_VARIANT, c->variant->name);
        if (ratio.median < 1)
            print_ratio(&s, c, versus, ratio, 0);
    }
    if (compared && !s.started)
        printf("\nNo lock made more calls a second than Holdfast.\n");
}

static void print_network(const plan *p)
{
    static const char ours[] = "holdfast-module,holdfast-server";
    section s = {.title = "Calls a second over a socket (above 1: Holdfast made more)"};
    for (const cell *c = p->cells; c < p->cells + p->cell_count; c++) {
        if (!list_has(ours, c->variant->name))
            continue;
        for (const cell *other = p->cells; other < p->cells + p->cell_count; other++) {
            if (other->workload != c->workload || other->threads != c->threads ||
                !other->variant->networked || list_has(ours, other->variant->name))
                continue;
            char versus[96];
            (void)snprintf(versus, sizeof versus, "%s / %s", c->variant->name,
                           other->variant->name);
            print_ratio(&s, c, versus, spread_of_ratio(p, c, other, METRIC_CALLS), 0);
        }
    }
}

void print_ratios(const plan *p)
{
    print_network(p);
    print_losses(p);
    print_tails(p);
    section s = {.title = "Targets for calls a second (each ratio is taken within a round)"};
    for (const target *goal = targets; goal < targets + COUNT_OF(targets); goal++)
        for (uint32_t i = 0; i < p->settings->thread_counts; i++)
            if (!goal->threads || goal->threads == p->settings->threads[i])
                print_target(p, &s, goal, p->settings->threads[i]);
}
