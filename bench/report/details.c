#include "report/details.h"

#include "report/phrases.h"

#include <math.h>

/* The columns that a series has anything for. */
typedef struct columns {
    bool latencies, hardware;
} columns;

static void print_heading(FILE *out, const cell *first, columns shown)
{
    (void)fprintf(out,
                  "threads %-16s calls/s spread grants/s refused/s  tries  fair switch/s%s%s  "
                  "scaling  Holdfast over it\n",
                  first->variant->networked ? "over a socket" : "in process",
                  shown.hardware ? "  cycles  misses" : "",
                  shown.latencies ? "     p50     p99   p99.9     max " : "");
}

static void print_median(FILE *out, int width, const cell *c, metric m)
{
    (void)fprintf(out, "%*s", width, count_phrase(spread_of(c, m).median).text);
}

static void print_row(FILE *out, const matrix *m, const cell *c, columns shown)
{
    const spread calls = spread_of(c, METRIC_CALLS);
    (void)fprintf(out, "%5u%c %-17s", c->threads, is_oversubscribed(c) ? '*' : ' ',
                  c->variant->name);
    print_median(out, 8, c, METRIC_CALLS);
    (void)fprintf(out, "%6.0f%%",
                  calls.median > 0 ? 100 * (calls.max - calls.min) / calls.median : 0);
    print_median(out, 9, c, METRIC_GRANTS);
    print_median(out, 10, c, METRIC_REFUSALS);
    print_median(out, 7, c, METRIC_ATTEMPTS);
    (void)fprintf(out, "%6s",
                  count_phrase(round(spread_of(c, METRIC_FAIRNESS).median * 100) / 100).text);
    print_median(out, 9, c, METRIC_CONTEXT_SWITCHES);
    for (metric each = METRIC_CYCLES; shown.hardware && each <= METRIC_CACHE_MISSES; each++)
        print_median(out, 8, c, each);
    for (metric each = METRIC_P50; shown.latencies && each <= METRIC_MAX; each++)
        (void)fprintf(out, "%8s", time_phrase(spread_of(c, each).median).text);
    if (shown.latencies)
        (void)fputc(saturated_rounds(c) ? '!' : ' ', out);

    const cell *fewest = matrix_find_like(m, c, c->workload, series_of(m, c).first->threads);
    const spread scaling = spread_of_ratio(c, fewest, METRIC_USEFUL);
    (void)fprintf(out, "%9s", count_phrase(round(scaling.median * 100) / 100).text);
    const cell *ours = best_of(contest_of(m, c), FIELD_OURS, METRIC_USEFUL);
    if (ours && ours != c) {
        const comparison result = compare(ours, c, METRIC_USEFUL);
        (void)fprintf(out, "  %s %s", ratio_phrase(result.ratio).text,
                      verdict_name(result.verdict));
        if (c->workload->stalls && spread_of(c, METRIC_P999).rounds)
            (void)fprintf(out, "; p99.9 %s",
                          ratio_phrase(compare(ours, c, METRIC_P999).ratio).text);
    }
    if (c->figure_names[0])
        (void)fprintf(out, "  %s", figures_phrase(c).text);
    if (c->variant->networked)
        (void)fprintf(out, "  durability: %s",
                      c->variant->durability ? c->variant->durability : "none");
    (void)fputc('\n', out);
}

/* The leader wins only if it beats every other variant. Those that it does not beat tie with it. */
static void print_winner(FILE *out, cell_range contest)
{
    const cell *leader = best_of(contest, FIELD_ALL, METRIC_USEFUL);
    if (!leader || contest.end - contest.first < 2)
        return;
    bool tied = false;
    (void)fprintf(out, "       most %s: %s", useful_work_name(leader->workload),
                  leader->variant->name);
    for (const cell *c = contest.first; c < contest.end; c++) {
        const verdict result = compare(leader, c, METRIC_USEFUL).verdict;
        if (c == leader || !is_in_field(c, FIELD_ALL) || result == VERDICT_WIN ||
            result == VERDICT_NONE)
            continue;
        (void)fprintf(out, "%s%s", tied ? ", " : ", tied with ", c->variant->name);
        tied = true;
    }
    (void)fputc('\n', out);
}

static void print_series(FILE *out, const matrix *m, cell_range series)
{
    const workload *load = series.first->workload;
    (void)fprintf(out, "\n%s: %s\n", load->name, load->summary);
    if (!load->steps) {
        (void)fprintf(out, "  %s\n", figures_phrase(series.first).text);
        return;
    }
    columns shown = {0};
    for (const cell *c = series.first; c < series.end; c++) {
        shown.latencies |= spread_of(c, METRIC_P50).rounds > 0;
        shown.hardware |= spread_of(c, METRIC_CYCLES).rounds > 0;
    }
    print_heading(out, series.first, shown);
    for (const cell *c = series.first; c < series.end; c++) {
        const cell_range contest = contest_of(m, c);
        if (c == contest.first && c->swept != AXIS_NONE)
            (void)fprintf(out, "%s\n", workload_phrase(c).text);
        print_row(out, m, c, shown);
        if (c + 1 == contest.end)
            print_winner(out, contest);
    }
    if (spread_of(series.first, METRIC_P50).rounds == 1)
        (void)fputs("These latencies come from one round only.\n", out);
}

void print_details(FILE *out, const matrix *m)
{
    bool has_hardware = false;
    for (const cell *c = m->cells; c < matrix_cells(m).end; c++) {
        if (c == series_of(m, c).first)
            print_series(out, m, series_of(m, c));
        has_hardware |= spread_of(c, METRIC_CYCLES).rounds > 0;
    }
    (void)fprintf(out,
                  "\nMedians of the rounds. *: more threads than cores, counting a writer thread.\n"
                  "spread: the range of calls/s over its median. tries: attempts per success.\n"
                  "fair: the slowest thread's calls over the mean. switch/s: context switches.\n"
                  "scaling: useful work over that at the fewest threads. Latencies: one step at a "
                  "fixed rate, from\n"
                  "its intended start. !: saturated, so the latencies measure a backlog. %s\n",
                  has_hardware ? "cycles, misses: for each call."
                               : "Cycles and cache misses: none counted.");
}
