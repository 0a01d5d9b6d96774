/* One CSV line a cell. Columns are only ever added at the end. */
#include "driver/machine.h"
#include "report/report.h"
#include "report/spread.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char header[] =
    "workload,variant,threads,calls_per_second,calls_per_second_low,calls_per_second_high,"
    "grants_per_second,refusals_per_second,attempts_per_success,fairness,"
    "paced_steps_per_second,p50_ns,p99_ns,p999_ns,max_ns,figures,"
    "suite,oversubscribed,placement,durability,clock,repeats,seed,cpu,compiler\n";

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

static void put_cell(FILE *file, const matrix *p, const cell *c, const char *cpu)
{
    const spread calls = spread_of(p, c, METRIC_CALLS);
    (void)fprintf(file, "%s,%s,%u", c->workload->name, c->variant->name, c->threads);
    put_number(file, calls.median);
    put_number(file, calls.low);
    put_number(file, calls.high);
    for (metric m = METRIC_GRANTS; m <= METRIC_MAX; m++)
        put_number(file, spread_of(p, c, m).median);
    (void)fputc(',', file);
    for (uint32_t i = 0; i < MAX_FIGURES && c->figure_names[i]; i++)
        (void)fprintf(file, "%s%s=%g", i ? " " : "", c->figure_names[i],
                      spread_of(p, c, (metric)(METRIC_FIGURE + i)).median);
    (void)fprintf(file, ",%s,%d,%s", c->suite->name, c->threads > machine_cores(),
                  c->variant->networked ? "network" : "in-process");
    put_text(file, c->variant->durability ? c->variant->durability : "none");
    (void)fprintf(file, ",%s,%u,%" PRIu64, clock_name(p->settings->clock), p->settings->repeats,
                  p->settings->seed);
    put_text(file, cpu);
    put_text(file, machine_build());
    (void)fputc('\n', file);
}

static bool cannot_write(const char *path)
{
    return complain("--csv %s: %s", path, strerror(errno));
}

bool csv_prepare(const char *path)
{
    FILE *file = fopen(path, "a");
    return (file && fclose(file) == 0) || cannot_write(path);
}

bool csv_write(const matrix *p, const char *path)
{
    char cpu[128];
    machine_cpu_name(cpu, sizeof cpu);
    FILE *file = fopen(path, "w");
    if (!file)
        return cannot_write(path);
    (void)fputs(header, file);
    for (size_t i = 0; i < p->cell_count; i++)
        put_cell(file, p, &p->cells[i], cpu);
    const bool damaged = ferror(file);
    return (fclose(file) == 0 && !damaged) || cannot_write(path);
}
