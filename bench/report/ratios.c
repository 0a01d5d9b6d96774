/* The comparisons over a socket, and those that Holdfast loses. */
#include "driver/machine.h"
#include "report/report.h"
#include "report/spread.h"
#include "run/options.h"

#include <math.h>
#include <stdio.h>

typedef struct section {
    const char *title;
    bool started;
} section;

static void print_ratio(section *s, const cell *c, const char *versus, spread ratio)
{
    if (isnan(ratio.median))
        return;
    if (!s->started)
        printf("\n%s\n%-20s threads  %-36s %6s  %s\n", s->title, "workload", "ratio of", "median",
               "range");
    s->started = true;
    printf("%-20s %6u%c  %-36s %6.2f  %.2f-%.2f\n", c->workload->name, c->threads,
           c->threads > machine_cores() ? '*' : ' ', versus, ratio.median, ratio.low, ratio.high);
}

/* Holdfast's cell under the same conditions as a lock's; NULL for any other cell. */
static const cell *opponent_of_lock(const matrix *p, const cell *c)
{
    return c->variant->one_guard ? matrix_find(p, c->workload->name, HOLDFAST_VARIANT, c->threads)
                                 : NULL;
}

static void print_losses(const matrix *p)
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
            print_ratio(&s, c, versus, ratio);
    }
    if (compared && !s.started)
        printf("\nNo lock made more calls a second than Holdfast.\n");
}

static void print_network(const matrix *p)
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
            print_ratio(&s, c, versus, spread_of_ratio(p, c, other, METRIC_CALLS));
        }
    }
}

void print_ratios(const matrix *p)
{
    print_network(p);
    print_losses(p);
}
