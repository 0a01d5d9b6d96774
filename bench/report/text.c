/* The tables on standard output. */
#include "driver/machine.h"
#include "driver/venues.h"
#include "report/report.h"
#include "report/spread.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void print_conditions(const matrix *p)
{
    const settings *s = p->settings;
    char cpu[128];
    machine_cpu_name(cpu, sizeof cpu);
    printf("CPU       %s, %u cores, threads %s\n", cpu, machine_cores(),
           s->unpinned ? "not pinned" : "pinned");
    printf("Compiler  %s\n", machine_build());
    printf("Venue     %s, %u seats\n", s->venue_path ? s->venue_path : "a generated venue",
           venue_chosen()->seats);
    printf("Runs      %u interleaved rounds of %u %s, %s clock, seed %" PRIu64 "\n", s->repeats,
           s->steps ? s->steps : s->run_ms, s->steps ? "steps" : "ms", clock_name(s->clock),
           s->seed);
}

/* Three significant digits, in the largest of three units, each 1,000 times the last. */
static void print_scaled(int width, double value, const char *const units[3])
{
    char text[32] = "-";
    size_t unit = 0;
    for (; unit < 2 && value >= 999.5; unit++)
        value /= 1000;
    if (!isnan(value))
        (void)snprintf(text, sizeof text, value < 999.5 ? "%.3g%s" : "%.0f%s", value, units[unit]);
    printf("%*s", width, text);
}

static void print_count(int width, double value)
{
    print_scaled(width, value, (const char *const[]){"", "k", "M"});
}

static void print_figures(const matrix *p, const cell *c)
{
    for (size_t i = 0; i < MAX_FIGURES && c->figure_names[i]; i++)
        printf("  %s %.4g", c->figure_names[i],
               spread_of(p, c, (metric)(METRIC_FIGURE + i)).median);
}

static void print_row(const matrix *p, const cell *c, bool paced)
{
    const spread calls = spread_of(p, c, METRIC_CALLS);
    printf("%5u%c %-17s", c->threads, c->threads > machine_cores() ? '*' : ' ', c->variant->name);
    print_count(8, calls.median);
    printf("%6.0f%%", calls.median > 0 ? 100 * (calls.high - calls.low) / calls.median : 0);
    print_count(9, spread_of(p, c, METRIC_GRANTS).median);
    print_count(10, spread_of(p, c, METRIC_REFUSALS).median);
    print_count(7, spread_of(p, c, METRIC_ATTEMPTS).median);
    const double fairness = spread_of(p, c, METRIC_FAIRNESS).median;
    print_count(6, round(fairness * 100) / 100);
    for (metric m = METRIC_P50; paced && m <= METRIC_MAX; m++)
        print_scaled(8, spread_of(p, c, m).median, (const char *const[]){"ns", "us", "ms"});
    print_figures(p, c);
    if (c->variant->networked)
        printf("  durability: %s", c->variant->durability ? c->variant->durability : "none");
    printf("\n");
}

/* Calls that cross a socket are never set among calls that do not. */
static void print_table(const matrix *p, const cell *first, const cell *end, bool networked)
{
    bool paced = false, headed = false;
    for (const cell *c = first; c < end; c++)
        paced |= !isnan(spread_of(p, c, METRIC_P50).median);
    for (const cell *c = first; c < end; c++) {
        if (c->variant->networked != networked)
            continue;
        if (!headed)
            printf("threads %-16s calls/s spread grants/s refused/s  tries  fair%s\n",
                   networked ? "over a socket" : "in process",
                   paced ? "     p50     p99   p99.9     max" : "");
        headed = true;
        print_row(p, c, paced);
    }
}

void print_results(const matrix *p)
{
    for (const cell *first = p->cells, *end; first < p->cells + p->cell_count; first = end) {
        end = matrix_workload_end(p, first);
        printf("\n%s: %s\n", first->workload->name, first->workload->summary);
        if (first->workload->steps) {
            print_table(p, first, end, false);
            print_table(p, first, end, true);
            continue;
        }
        print_figures(p, first);
        printf("\n");
    }
    printf("\nMedians of the rounds. *: oversubscribed (more threads than cores).\n"
           "spread: the range of calls/s over its median. tries: attempts per success.\n"
           "fair: the slowest thread's calls over the mean. Latencies: one step at a fixed rate,\n"
           "from its intended start.\n"
           "After every run the inventory matched what the threads were told.\n");
}
