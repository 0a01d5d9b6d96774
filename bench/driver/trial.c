#include "driver/trial.h"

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
    return t->store ? worker_connect(t->main_worker) : bench_fail("cannot create the store");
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

const worker *trial_first_measured(const trial *t)
{
    return t->workload->stalls || t->workload->has_neighbour ? t->workers + 1 : t->workers;
}

double trial_seconds(const trial *t)
{
    uint64_t start_ns = UINT64_MAX, end_ns = 0;
    for (const worker *w = trial_first_measured(t); w < t->main_worker; w++) {
        start_ns = w->start_ns < start_ns ? w->start_ns : start_ns;
        end_ns = w->end_ns > end_ns ? w->end_ns : end_ns;
    }
    return (double)(end_ns - start_ns) / NS_PER_S;
}

call_counts trial_total(const trial *t)
{
    call_counts total = {0};
    for (const worker *w = trial_first_measured(t); w < t->main_worker; w++) {
        total.grants += w->timed.grants;
        total.refusals += w->timed.refusals;
        total.others += w->timed.others;
        total.retries += w->timed.retries;
    }
    return total;
}
