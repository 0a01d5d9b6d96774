#include "run/matrix.h"

#include "driver/machine.h"
#include "run/axes.h"
#include "run/options.h"
#include "run/suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SWEPT_BY_DEFAULT "on-sale,churn"

static bool is_selected(const settings *s, const suite *group, const workload *load)
{
    if (!s->suites && !s->workloads)
        return is_sweeping(s) ? list_has(SWEPT_BY_DEFAULT, load->name) : !load->extra;
    return list_has(s->suites, "all") || list_has(s->suites, group->name) ||
           list_has(s->workloads, load->name);
}

/* With no array yet, it only counts. */
static void add_cell(matrix *m, cell added)
{
    if (m->cells) {
        added.round_count = m->settings->repeats;
        added.rounds = bench_allocate(added.round_count, sizeof *added.rounds);
        for (uint32_t round = 0; round < added.round_count; round++)
            for (metric each = 0; each < METRIC_COUNT; each++)
                added.rounds[round][each] = NAN;
        m->cells[m->cell_count] = added;
    }
    m->cell_count++;
}

static void add_contest(matrix *m, cell model, const bool *wanted, bool networked)
{
    model.contest = m->cell_count;
    for (size_t i = 0; (model.variant = variant_at(i)); i++)
        if (wanted[i] && model.variant->networked == networked &&
            workload_suits(model.suite, model.workload, model.variant))
            add_cell(m, model);
}

static void add_series(matrix *m, cell model, const bool *wanted, bool networked)
{
    const settings *s = m->settings;
    const bool has_threads = model.workload->steps;
    const uint32_t values = model.swept == AXIS_NONE ? 1 : s->axes[model.swept].count;
    model.series = m->cell_count;
    for (uint32_t i = 0; i < (has_threads ? s->thread_counts : 1); i++) {
        model.threads = has_threads ? s->threads[i] : 1;
        for (uint32_t k = 0; k < values && model.threads >= model.workload->min_threads; k++) {
            if (model.swept != AXIS_NONE)
                model.point.at[model.swept] = s->axes[model.swept].values[k];
            add_contest(m, model, wanted, networked);
        }
    }
}

/* Axes are swept one at a time. A workload that has no setting for a swept axis sits it out. */
static void add_workload(matrix *m, const suite *group, const workload *load, const bool *wanted)
{
    const settings *s = m->settings;
    cell model = {.suite = group, .workload = load, .point = workload_own_point(group, load)};
    for (axis a = 0; a < AXIS_COUNT; a++)
        if (s->axes[a].count == 1 && !isnan(model.point.at[a]))
            model.point.at[a] = s->axes[a].values[0];
    for (axis a = 0; a <= AXIS_NONE; a++) {
        if (a == AXIS_NONE ? is_sweeping(s) : s->axes[a].count < 2 || isnan(model.point.at[a]))
            continue;
        model.swept = a;
        add_series(m, model, wanted, false);
        add_series(m, model, wanted, true);
    }
}

static void add_cells(matrix *m, const bool *wanted)
{
    m->cell_count = 0;
    for (size_t i = 0; suite_at(i); i++)
        for (size_t k = 0; k < suite_at(i)->workload_count; k++)
            if (is_selected(m->settings, suite_at(i), &suite_at(i)->workloads[k]))
                add_workload(m, suite_at(i), &suite_at(i)->workloads[k], wanted);
}

bool matrix_make(const settings *s, matrix *out)
{
    *out = (matrix){.settings = s};
    bool wanted[MAX_VARIANTS] = {0};
    for (size_t i = 0; variant_at(i); i++) {
        const variant *v = variant_at(i);
        wanted[i] = s->variants ? list_has(s->variants, v->name) : !v->on_request;
        const char *obstacle = wanted[i] && v->unavailable ? v->unavailable() : NULL;
        if (obstacle && s->variants)
            return complain("%s cannot run: %s", v->name, obstacle);
        if (obstacle)
            wanted[i] = complain("skipping %s: %s", v->name, obstacle);
    }
    add_cells(out, wanted);
    if (!out->cell_count)
        return complain("no selected workload runs on these variants and threads%s; see --list",
                        is_sweeping(s) ? " and has the setting that is swept" : "");
    out->cells = bench_allocate(out->cell_count, sizeof *out->cells);
    add_cells(out, wanted);
    return true;
}

void matrix_destroy(matrix *m)
{
    for (size_t i = 0; i < m->cell_count; i++)
        free(m->cells[i].rounds);
    free(m->cells);
}

cell_range matrix_cells(const matrix *m)
{
    return (cell_range){m->cells, m->cells + m->cell_count};
}

cell_range series_of(const matrix *m, const cell *c)
{
    cell_range range = {m->cells + c->series, c};
    while (range.end < matrix_cells(m).end && range.end->series == c->series)
        range.end++;
    return range;
}

cell_range contest_of(const matrix *m, const cell *c)
{
    cell_range range = {m->cells + c->contest, c};
    while (range.end < matrix_cells(m).end && range.end->contest == c->contest)
        range.end++;
    return range;
}

const cell *matrix_find_like(const matrix *m, const cell *c, const workload *load, uint32_t threads)
{
    for (const cell *other = m->cells; other < matrix_cells(m).end; other++)
        if (other->workload == load && other->threads == threads &&
            strcmp(other->variant->name, c->variant->name) == 0 && other->swept == c->swept &&
            (c->swept == AXIS_NONE || other->point.at[c->swept] == c->point.at[c->swept]))
            return other;
    return NULL;
}

bool is_oversubscribed(const cell *c)
{
    return c->threads + c->variant->own_threads > machine_cores();
}
