#include "run/rounds.h"

#include "common/random.h"
#include "driver/machine.h"

#include <stdio.h>
#include <unistd.h>

enum {
    SLOW_PACED_RATE = 2000
};

/* 0 if the cell has no fixed-rate run in this round. */
static uint32_t paced_rate(const settings *s, const cell *c, uint32_t round)
{
    const workload *load = c->workload;
    if (!load->paced_rate || s->no_latency || s->steps || (round && !load->paced_every_round))
        return 0;
    /* The stopped thread works flat out between stops. Whoever shared its core would wait for the
     * scheduler, whatever the variant. */
    if (load->stalls && c->threads > machine_cores())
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
               .point = c->point,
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

static bool run_cell(const matrix *m, cell *c, uint32_t round, size_t done)
{
    const settings *s = m->settings;
    clear_progress();
    if (isatty(STDERR_FILENO))
        (void)fprintf(stderr, "%3zu%%  round %u of %u: %s, %s, threads %u",
                      100 * done / (m->cell_count * s->repeats), round + 1, s->repeats,
                      c->workload->name, c->variant->name, c->threads);
    const uint32_t rate = paced_rate(s, c, round);
    if (run_once(s, c, round, 0) && (!rate || run_once(s, c, round, rate)))
        return true;
    clear_progress();
    return complain("%s, %s, threads %u: %s", c->workload->name, c->variant->name, c->threads,
                    bench_failure());
}

/* The variants of a contest run back to back, so that they meet the same machine. Each round starts
 * with a later one. */
bool run_rounds(const matrix *m)
{
    size_t done = 0;
    for (uint32_t round = 0; round < m->settings->repeats; round++)
        for (size_t first = 0, count; first < m->cell_count; first += count) {
            count = (size_t)(contest_of(m, &m->cells[first]).end - &m->cells[first]);
            for (size_t i = 0; i < count; i++)
                if (!run_cell(m, &m->cells[first + (i + round) % count], round, done++))
                    return false;
        }
    clear_progress();
    return true;
}
