#include "driver/trial.h"

#include "driver/crew.h"

#include <math.h>
#include <stdlib.h>

bool worker_connect(worker *w)
{
    const variant *v = w->trial->variant;
    w->handle = v->open ? v->open(w->trial->store) : w->trial->store;
    return w->handle || bench_fail("cannot connect");
}

void worker_disconnect(worker *w)
{
    if (w->handle && w->trial->variant->close)
        w->trial->variant->close(w->handle);
    w->handle = NULL;
}

bool trial_create_store(trial *t, const void *options, uint32_t seats)
{
    t->seats = seats;
    for (uint32_t i = 0; i <= t->threads; i++) {
        t->workers[i].held = bench_allocate(seats / 64 + 1, sizeof(uint64_t));
        t->workers[i].sold = bench_allocate(seats / 64 + 1, sizeof(uint64_t));
    }
    t->store = t->variant->create(options);
    return t->store ? worker_connect(t->house) : bench_fail("cannot create the store");
}

void trial_add_figure(trial *t, const char *name, double value)
{
    for (size_t i = 0; i < MAX_FIGURES; i++)
        if (!t->figures[i].name) {
            t->figures[i] = (figure){name, value};
            return;
        }
    bench_fail("more than %d figures", MAX_FIGURES);
}

double trial_seconds(const trial *t)
{
    uint64_t start_ns = UINT64_MAX, end_ns = 0;
    for (const worker *w = t->workers; w < t->house; w++) {
        start_ns = w->start_ns < start_ns ? w->start_ns : start_ns;
        end_ns = w->end_ns > end_ns ? w->end_ns : end_ns;
    }
    return (double)(end_ns - start_ns) / NS_PER_S;
}

tally trial_total(const trial *t)
{
    tally total = {0};
    for (const worker *w = t->workers; w < t->house; w++) {
        total.grants += w->timed.grants;
        total.refusals += w->timed.refusals;
        total.others += w->timed.others;
        total.retries += w->timed.retries;
    }
    return total;
}

static double calls_in(tally counted)
{
    return (double)(counted.grants + counted.refusals + counted.others);
}

static void measure_rates(const trial *t, double *metrics)
{
    const tally total = trial_total(t);
    const double seconds = trial_seconds(t), calls = calls_in(total);
    const uint64_t inner_retries = t->variant->retries ? t->variant->retries(t->store) : 0;
    const uint64_t attempts = total.grants + total.refusals + total.retries + inner_retries;
    double fewest_calls = calls;
    for (const worker *w = t->workers; w < t->house; w++)
        fewest_calls = fmin(fewest_calls, calls_in(w->timed));

    metrics[METRIC_CALLS] = calls / seconds;
    metrics[METRIC_GRANTS] = (double)total.grants / seconds;
    metrics[METRIC_REFUSALS] = (double)total.refusals / seconds;
    metrics[METRIC_ATTEMPTS] = total.grants ? (double)attempts / (double)total.grants : NAN;
    metrics[METRIC_FAIRNESS] = calls > 0 ? fewest_calls * t->threads / calls : NAN;
}

static void measure_latencies(const trial *t, double *metrics)
{
    histogram *all = t->house->latencies;
    for (const worker *w = t->workers; w < t->house; w++)
        histogram_merge(all, w->latencies);
    if (!all->total)
        return;
    metrics[METRIC_PACED_RATE] = t->paced_rate;
    metrics[METRIC_P50] = (double)histogram_quantile_ns(all, 0.5);
    metrics[METRIC_P99] = (double)histogram_quantile_ns(all, 0.99);
    metrics[METRIC_P999] = (double)histogram_quantile_ns(all, 0.999);
    metrics[METRIC_MAX] = (double)all->max_ns;
}

static void hire_workers(trial *t)
{
    t->workers = bench_allocate(t->threads + 1, sizeof *t->workers);
    t->house = &t->workers[t->threads];
    for (uint32_t i = 0; i <= t->threads; i++)
        t->workers[i] = (worker){
            .trial = t,
            .index = i,
            .random = scramble(t->seed + i + 1),
            .latencies = t->paced_rate ? bench_allocate(1, sizeof(histogram)) : NULL,
        };
}

static void clean_up(trial *t)
{
    worker_disconnect(t->house);
    if (t->store)
        t->variant->destroy(t->store);
    for (worker *w = t->workers; w <= t->house; w++) {
        free(w->held);
        free(w->sold);
        free(w->latencies);
    }
    free(t->workers);
    free(t->state);
}

bool trial_run(trial *t, double metrics[METRIC_COUNT])
{
    const workload *load = t->workload;
    hire_workers(t);
    clock_update_tick();
    load->hooks->prepare(t);
    if (!bench_has_failed() && load->steps)
        crew_run(t);
    if (!bench_has_failed() && load->steps)
        (t->paced_rate ? measure_latencies : measure_rates)(t, metrics);
    if (!bench_has_failed() && load->hooks->check)
        load->hooks->check(t);
    for (size_t i = 0; i < MAX_FIGURES && t->figures[i].name && !t->paced_rate; i++)
        metrics[METRIC_FIGURE + i] = t->figures[i].value;
    clean_up(t);
    return !bench_has_failed();
}
