#include "run/measure.h"

#include "common/random.h"
#include "run/workers.h"

#include <math.h>
#include <stdlib.h>

static double calls_in(call_counts counted)
{
    return (double)(counted.grants + counted.refusals + counted.others);
}

static void measure_rates(const trial *t, double *metrics)
{
    const call_counts total = trial_total(t);
    const double seconds = trial_seconds(t), calls = calls_in(total);
    const uint64_t inner_retries = t->variant->retries ? t->variant->retries(t->store) : 0;
    const uint64_t attempts = total.grants + total.refusals + total.retries + inner_retries;
    double fewest_calls = calls;
    event_counts events = {0};
    for (const worker *w = trial_first_measured(t); w < t->main_worker; w++) {
        fewest_calls = fmin(fewest_calls, calls_in(w->timed));
        for (event_kind e = 0; e < EVENT_COUNT; e++)
            events.of[e] += w->events.of[e];
    }
    const double threads = (double)(t->main_worker - trial_first_measured(t));

    metrics[METRIC_CALLS] = calls / seconds;
    metrics[METRIC_GRANTS] = (double)total.grants / seconds;
    metrics[METRIC_REFUSALS] = (double)total.refusals / seconds;
    metrics[METRIC_ATTEMPTS] = total.grants ? (double)attempts / (double)total.grants : NAN;
    metrics[METRIC_FAIRNESS] = calls > 0 ? fewest_calls * threads / calls : NAN;
    metrics[METRIC_USEFUL] =
        metrics[t->workload->every_call_is_useful ? METRIC_CALLS : METRIC_GRANTS];
    metrics[METRIC_CONTEXT_SWITCHES] = events.of[EVENT_CONTEXT_SWITCHES] / seconds;
    metrics[METRIC_CYCLES] = calls > 0 ? events.of[EVENT_CYCLES] / calls : NAN;
    metrics[METRIC_CACHE_MISSES] = calls > 0 ? events.of[EVENT_CACHE_MISSES] / calls : NAN;
}

static void measure_latencies(const trial *t, double *metrics)
{
    histogram *all = t->main_worker->latencies;
    bool saturated = false;
    for (const worker *w = trial_first_measured(t); w < t->main_worker; w++) {
        histogram_merge(all, w->latencies);
        saturated |= w->fell_behind;
    }
    if (!all->total)
        return;
    metrics[METRIC_PACED_RATE] = t->paced_rate;
    metrics[METRIC_SATURATED] = saturated;
    metrics[METRIC_P50] = (double)histogram_quantile_ns(all, 0.5);
    metrics[METRIC_P99] = (double)histogram_quantile_ns(all, 0.99);
    metrics[METRIC_P999] = (double)histogram_quantile_ns(all, 0.999);
    metrics[METRIC_MAX] = (double)all->max_ns;
}

static void create_workers(trial *t)
{
    t->workers = bench_allocate(t->threads + 1, sizeof *t->workers);
    t->main_worker = &t->workers[t->threads];
    for (uint32_t i = 0; i <= t->threads; i++)
        t->workers[i] = (worker){
            .trial = t,
            .index = i,
            .random = random_mix(t->seed + i + 1),
            .latencies = t->paced_rate ? bench_allocate(1, sizeof(histogram)) : NULL,
        };
}

static void clean_up(trial *t)
{
    worker_disconnect(t->main_worker);
    if (t->store)
        t->variant->destroy(t->store);
    for (worker *w = t->workers; w <= t->main_worker; w++) {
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
    create_workers(t);
    clock_update_tick();
    load->hooks->prepare(t);
    if (!bench_has_failed() && load->steps)
        workers_run(t);
    if (!bench_has_failed() && load->steps)
        (t->paced_rate ? measure_latencies : measure_rates)(t, metrics);
    if (!bench_has_failed() && load->hooks->check)
        load->hooks->check(t);
    for (size_t i = 0; i < MAX_FIGURES && t->figures[i].name && !t->paced_rate; i++)
        metrics[METRIC_FIGURE + i] = t->figures[i].value;
    clean_up(t);
    return !bench_has_failed();
}
