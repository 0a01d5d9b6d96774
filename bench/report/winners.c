/* Who won each workload at each thread count, in one grid. */
#include "driver/machine.h"
#include "report/report.h"
#include "report/spread.h"

#include <stdio.h>

/* NULL unless at least two competed. */
static const cell *winner(const matrix *p, const cell *first, uint32_t threads, bool networked)
{
    const cell *best = NULL, *end = matrix_workload_end(p, first);
    size_t entrants = 0;
    for (const cell *c = first; c < end; c++) {
        if (c->threads != threads || c->variant->networked != networked || c->variant->baseline)
            continue;
        entrants++;
        if (!best || spread_of(p, c, METRIC_CALLS).median > spread_of(p, best, METRIC_CALLS).median)
            best = c;
    }
    return entrants > 1 ? best : NULL;
}

static void print_heading(const settings *s, bool networked)
{
    printf("\nWho made the most calls a second %s\n%-20s",
           networked ? "over a socket" : "in process", "threads");
    for (uint32_t i = 0; i < s->thread_counts; i++)
        printf("%15u%c", s->threads[i], s->threads[i] > machine_cores() ? '*' : ' ');
    printf("\n");
}

void print_winners(const matrix *p, bool networked)
{
    const settings *s = p->settings;
    bool headed = false;
    for (const cell *c = p->cells; c < p->cells + p->cell_count; c = matrix_workload_end(p, c)) {
        const cell *winners[MAX_THREAD_COUNTS];
        bool contested = false;
        for (uint32_t i = 0; i < s->thread_counts; i++) {
            winners[i] = winner(p, c, s->threads[i], networked);
            contested |= winners[i] != NULL;
        }
        if (!contested)
            continue;
        if (!headed)
            print_heading(s, networked);
        headed = true;
        printf("%-20s", c->workload->name);
        for (uint32_t i = 0; i < s->thread_counts; i++)
            printf("%15s ", winners[i] ? winners[i]->variant->name : "-");
        printf("\n");
    }
}
