#include "report/csv.h"

#include "driver/machine.h"
#include "report/phrases.h"
#include "run/axes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define RATE_AND_LATENCY_COLUMNS                                                                   \
    "grants_per_second,refusals_per_second,attempts_per_success,fairness,"                         \
    "paced_steps_per_second,p50_ns,p99_ns,p999_ns,max_ns,"
#define EVENT_COLUMNS "context_switches_per_second,cycles_per_call,cache_misses_per_call,"
#define CONDITION_COLUMNS "sweep,seats_in_play,skew,host_ns,run_ms,steps,pinning,kernel,commit\n"

static const char medians_header[] =
    "workload,variant,threads,calls_per_second,calls_per_second_low,calls_per_second_"
    "high," RATE_AND_LATENCY_COLUMNS
    "figures,suite,oversubscribed,placement,durability,clock,repeats,seed,cpu,compiler,"
    "useful_per_second,useful_ci_low,useful_ci_high,holdfast_ratio,holdfast_ratio_ci_low,"
    "holdfast_ratio_ci_high,confidence,holdfast_verdict,latency_rounds,saturated_"
    "rounds," EVENT_COLUMNS CONDITION_COLUMNS;

static const char samples_header[] =
    "workload,variant,threads,round,calls_per_second," RATE_AND_LATENCY_COLUMNS
    "saturated,useful_per_second," EVENT_COLUMNS
    "figures,clock,seed,cpu,compiler," CONDITION_COLUMNS;

static void put_number(FILE *file, double value)
{
    if (isnan(value))
        (void)fputc(',', file);
    else
        (void)fprintf(file, value < 1000 ? ",%.3f" : ",%.0f", value);
}

static void put_text(FILE *file, const char *text)
{
    (void)fputs(",\"", file);
    for (; *text; text++) {
        if (*text == '"')
            (void)fputc('"', file);
        (void)fputc(*text, file);
    }
    (void)fputc('"', file);
}

static void put_metrics(FILE *file, const double *metrics, metric first, metric last)
{
    for (metric m = first; m <= last; m++)
        put_number(file, metrics[m]);
}

static void put_figures(FILE *file, const cell *c, const double *metrics)
{
    (void)fputc(',', file);
    for (uint32_t i = 0; i < MAX_FIGURES && c->figure_names[i]; i++)
        (void)fprintf(file, "%s%s=%g", i ? " " : "", c->figure_names[i],
                      metrics[METRIC_FIGURE + i]);
}

static void put_seed_and_build(FILE *file, const settings *s)
{
    (void)fprintf(file, ",%" PRIu64, s->seed);
    put_text(file, machine_cpu_name());
    put_text(file, machine_build());
}

/* Ends the line. */
static void put_conditions(FILE *file, const settings *s, const cell *c)
{
    (void)fprintf(file, ",%s", c->swept == AXIS_NONE ? "" : axis_infos[c->swept].name);
    for (axis a = 0; a < AXIS_COUNT; a++)
        (void)fprintf(file, ",%s",
                      isnan(c->point.at[a]) ? "" : phrase_of("%.7g", c->point.at[a]).text);
    if (s->steps)
        (void)fprintf(file, ",,%u", s->steps);
    else
        (void)fprintf(file, ",%u,",
                      s->run_ms > c->workload->min_ms ? s->run_ms : c->workload->min_ms);
    (void)fprintf(file, ",%s", pinning_name());
    put_text(file, machine_kernel());
    put_text(file, machine_commit());
    (void)fputc('\n', file);
}

static void put_median_and_interval(FILE *file, spread of)
{
    put_number(file, of.median);
    put_number(file, of.rounds > 1 ? of.low : NAN);
    put_number(file, of.rounds > 1 ? of.high : NAN);
}

static void put_comparison(FILE *file, const matrix *m, const cell *c)
{
    const cell *ours = best_of(contest_of(m, c), FIELD_OURS, METRIC_USEFUL);
    const comparison result =
        ours && ours != c ? compare(ours, c, METRIC_USEFUL) : (comparison){.ratio.median = NAN};
    put_median_and_interval(file, spread_of(c, METRIC_USEFUL));
    put_median_and_interval(file, result.ratio);
    put_number(file, c->round_count > 1 ? confidence_of(c->round_count) : NAN);
    (void)fprintf(file, ",%s", verdict_name(result.verdict));
}

static void put_medians(FILE *file, const matrix *m, const cell *c)
{
    double medians[METRIC_COUNT];
    for (metric each = 0; each < METRIC_COUNT; each++)
        medians[each] = spread_of(c, each).median;
    (void)fprintf(file, "%s,%s,%u", c->workload->name, c->variant->name, c->threads);
    put_number(file, medians[METRIC_CALLS]);
    put_number(file, spread_of(c, METRIC_CALLS).min);
    put_number(file, spread_of(c, METRIC_CALLS).max);
    put_metrics(file, medians, METRIC_GRANTS, METRIC_MAX);
    put_figures(file, c, medians);
    (void)fprintf(file, ",%s,%d,%s", c->suite->name, is_oversubscribed(c),
                  c->variant->networked ? "network" : "in-process");
    put_text(file, c->variant->durability ? c->variant->durability : "none");
    (void)fprintf(file, ",%s,%u", clock_name(m->settings->clock), m->settings->repeats);
    put_seed_and_build(file, m->settings);
    put_comparison(file, m, c);
    (void)fprintf(file, ",%u,%u", spread_of(c, METRIC_P50).rounds, saturated_rounds(c));
    put_metrics(file, medians, METRIC_CONTEXT_SWITCHES, METRIC_CACHE_MISSES);
    put_conditions(file, m->settings, c);
}

static void put_samples(FILE *file, const matrix *m, const cell *c)
{
    for (uint32_t round = 0; round < c->round_count; round++) {
        (void)fprintf(file, "%s,%s,%u,%u", c->workload->name, c->variant->name, c->threads,
                      round + 1);
        put_metrics(file, c->rounds[round], METRIC_CALLS, METRIC_CACHE_MISSES);
        put_figures(file, c, c->rounds[round]);
        (void)fprintf(file, ",%s", clock_name(m->settings->clock));
        put_seed_and_build(file, m->settings);
        put_conditions(file, m->settings, c);
    }
}

static bool cannot_write(const char *option, const char *path)
{
    return complain("--%s %s: %s", option, path, strerror(errno));
}

bool csv_prepare(const char *option, const char *path)
{
    FILE *file = fopen(path, "a");
    return (file && fclose(file) == 0) || cannot_write(option, path);
}

static bool write_file(const matrix *m, const char *option, const char *path, const char *header,
                       void (*put_cell)(FILE *, const matrix *, const cell *))
{
    FILE *file = fopen(path, "w");
    if (!file)
        return cannot_write(option, path);
    (void)fputs(header, file);
    for (size_t i = 0; i < m->cell_count; i++)
        put_cell(file, m, &m->cells[i]);
    const bool damaged = ferror(file);
    return (fclose(file) == 0 && !damaged) || cannot_write(option, path);
}

bool csv_write_medians(const matrix *m, const char *path)
{
    return write_file(m, "csv", path, medians_header, put_medians);
}

bool csv_write_samples(const matrix *m, const char *path)
{
    return write_file(m, "samples", path, samples_header, put_samples);
}
