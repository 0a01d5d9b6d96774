#include "run/matrix.h"

#include "common/random.h"
#include "run/options.h"
#include "run/suites.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SLOW_PACED_RATE = 2000
};

static bool is_selected(const settings *s, const suite *group, const workload *load)
{
    if (!s->suites && !s->workloads)
        return !load->extra;
    return list_has(s->suites, "all") || list_has(s->suites, group->name) ||
           list_has(s->workloads, load->name);
}

static void add_cell(matrix *p, cell added)
{
    if (p->cells) {
        added.rounds = bench_allocate(p->settings->repeats, sizeof *added.rounds);
        for (uint32_t round = 0; round < p->settings->repeats; round++)
            for (size_t m = 0; m < METRIC_COUNT; m++)
                added.rounds[round][m] = NAN;
        p->cells[p->cell_count] = added;
    }
    p->cell_count++;
}

static void add_workload(matrix *p, const suite *group, const workload *load, const bool *wanted)
{
    const settings *s = p->settings;
    for (uint32_t i = 0; i < (load->steps ? s->thread_counts : 1); i++) {
        const uint32_t threads = load->steps ? s->threads[i] : 1;
        for (size_t k = 0; variant_at(k) && threads >= load->min_threads; k++)
            if (wanted[k] && workload_suits(group, load, variant_at(k)))
                add_cell(p, (cell){.suite = group,
                                   .workload = load,
                                   .variant = variant_at(k),
                                   .threads = threads});
    }
}

/* With no array yet, it only counts. */
static void add_cells(matrix *p, const bool *wanted)
{
    p->cell_count = 0;
    for (size_t i = 0; suite_at(i); i++)
        for (size_t k = 0; k < suite_at(i)->workload_count; k++)
            if (is_selected(p->settings, suite_at(i), &suite_at(i)->workloads[k]))
                add_workload(p, suite_at(i), &suite_at(i)->workloads[k], wanted);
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
        return complain("no selected workload runs on these variants and threads; see --list");
    out->cells = bench_allocate(out->cell_count, sizeof *out->cells);
    add_cells(out, wanted);
    return true;
}

void matrix_destroy(matrix *p)
{
    for (size_t i = 0; i < p->cell_count; i++)
        free(p->cells[i].rounds);
    free(p->cells);
}

static uint32_t paced_rate(const settings *s, const cell *c, uint32_t round)
{
    const workload *load = c->workload;
    if (!load->paced_rate || s->no_latency || s->steps || (round && !load->paced_every_round))
        return 0;
    if (s->rate)
        return s->rate;
    return c->variant->slow ? SLOW_PACED_RATE : load->paced_rate;
}

static bool run_once(const settings *s, cell *c, uint32_t round, uint32_t rate)
{
    /* Every variant meets the same buyers in a round. */
    trial t = {.settings = s,
               .workload = c->workload,
               .variant = c->variant,
               .threads = c->threads,
               .seed = random_mix(random_mix(s->seed) + round),
               .host_ns = s->host_ns == WORKLOAD_DEFAULT ? c->workload->host_ns : s->host_ns,
               .paced_rate = rate};
    const bool passed = trial_run(&t, c->rounds[round]);
    for (size_t i = 0; i < MAX_FIGURES; i++)
        c->figure_names[i] = t.figures[i].name;
    return passed;
}

static void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        (void)fputs("\r\033[K", stderr);
}

static bool run_cell(const matrix *p, cell *c, uint32_t round, size_t done)
{
    const settings *s = p->settings;
    clear_progress();
    if (isatty(STDERR_FILENO))
        (void)fprintf(stderr, "%3zu%%  round %u of %u: %s, %s, threads %u",
                      100 * done / (p->cell_count * s->repeats), round + 1, s->repeats,
                      c->workload->name, c->variant->name, c->threads);
    const uint32_t rate = paced_rate(s, c, round);
    if (run_once(s, c, round, 0) && (!rate || run_once(s, c, round, rate)))
        return true;
    clear_progress();
    return complain("%s, %s, threads %u: %s", c->workload->name, c->variant->name, c->threads,
                    bench_failure());
}

static size_t count_rivals(const matrix *p, size_t first)
{
    size_t end = first;
    while (end < p->cell_count && p->cells[end].workload == p->cells[first].workload &&
           p->cells[end].threads == p->cells[first].threads)
        end++;
    return end - first;
}

/* Rivals run back to back, so they meet the same machine, and take turns at going first. */
bool matrix_run(const matrix *p)
{
    size_t done = 0;
    for (uint32_t round = 0; round < p->settings->repeats; round++)
        for (size_t first = 0, count; first < p->cell_count; first += count) {
            count = count_rivals(p, first);
            for (size_t i = 0; i < count; i++)
                if (!run_cell(p, &p->cells[first + (i + round) % count], round, done++))
                    return false;
        }
    clear_progress();
    return true;
}

const cell *matrix_workload_end(const matrix *p, const cell *first)
{
    const cell *end = first;
    while (end < p->cells + p->cell_count && end->workload == first->workload)
        end++;
    return end;
}

const cell *matrix_find(const matrix *p, const char *workload_name, const char *variant_name,
                        uint32_t threads)
{
    for (const cell *c = p->cells; c < p->cells + p->cell_count; c++)
        if (c->threads == threads && strcmp(c->workload->name, workload_name) == 0 &&
            strcmp(c->variant->name, variant_name) == 0)
            return c;
    return NULL;
}
