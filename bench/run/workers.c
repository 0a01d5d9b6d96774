#include "run/workers.h"

#include "driver/host_work.h"
#include "driver/machine.h"
#include "run/server_cpu.h"
#include "run/stall.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_STEPS = 256,  /* between looks at the stop flag */
    LEAD_IN_MS = 2,     /* lets the wake-ups of the start pass before a fixed-rate run */
    LATE_FRACTION = 10, /* a fixed-rate run is saturated if it ends a tenth of its length late */
};

/* What starts and stops the threads of one trial. */
typedef struct control {
    /* All that the threads read while they are timed. */
    alignas(CACHE_LINE) atomic_bool stop;
    _Atomic uint64_t start_ns; /* 0 until the last thread is ready */
    uint64_t length_ns;
    uint32_t host_loops;

    alignas(CACHE_LINE) pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t unready, unfinished;
    cpu_times cpu_at_start;
    atomic_bool measured; /* no thread is being timed any more */
} control;

typedef struct worker_thread {
    pthread_t thread;
    control *control;
    worker *worker;
} worker_thread;

/* A variant's own threads get the last cores. */
static uint32_t cores_for_callers(const trial *t)
{
    return machine_cores() > t->variant->own_threads ? machine_cores() - t->variant->own_threads
                                                     : 1;
}

static bool must_stop(const control *c)
{
    return atomic_load_explicit(&c->stop, memory_order_relaxed) || bench_has_failed();
}

static uint32_t batch_steps(const trial *t)
{
    return t->variant->slow ? 1 : t->workload->batch ? t->workload->batch : BATCH_STEPS;
}

static void run_flat_out(const control *c, worker *w)
{
    const trial *t = w->trial;
    const uint32_t batch = batch_steps(t);
    uint64_t left = t->settings->steps ? t->settings->steps : UINT64_MAX;
    bool more;
    do {
        const uint32_t count = left < batch ? (uint32_t)left : batch;
        left -= count;
        more = t->workload->steps(w, count);
    } while (more && left && !must_stop(c));
}

static uint64_t paced_start_ns(const control *c)
{
    return atomic_load(&c->start_ns) + LEAD_IN_MS * NS_PER_MS;
}

/* Each step is timed from when it was due, so a hold-up is charged to every step that it delays.
 * Steps that are still waiting at twice the run's length count with their wait so far. */
static void run_paced(const control *c, worker *w)
{
    const trial *t = w->trial;
    const uint64_t start_ns = paced_start_ns(c);
    const bool shares_core = t->threads > cores_for_callers(t) || t->variant->networked;
    const uint64_t first_step = (uint64_t)(w - trial_first_measured(t));
    const uint64_t stride = (uint64_t)(t->main_worker - trial_first_measured(t));
    uint64_t now_ns = stopwatch_ns();
    for (uint64_t step = first_step; !bench_has_failed(); step += stride) {
        const uint64_t due_ns = start_ns + (uint64_t)((double)step * NS_PER_S / t->paced_rate);
        if (due_ns >= start_ns + c->length_ns)
            break;
        for (; now_ns < due_ns; now_ns = stopwatch_ns())
            if (shares_core)
                sched_yield();
        if (now_ns < start_ns + 2 * c->length_ns || step == first_step) {
            if (!t->workload->steps(w, 1))
                break;
            now_ns = stopwatch_ns();
        }
        histogram_add(w->latencies, now_ns - due_ns);
    }
    w->fell_behind = now_ns > start_ns + c->length_ns + c->length_ns / LATE_FRACTION;
}

/* The thread that is stopped is never paced. If it were, the signal would nearly always find it
 * waiting for its next step, and hardly ever inside a call. */
static void run_stalled(const control *c, worker *w)
{
    const trial *t = w->trial;
    timer_t timer;
    if (!stalls_start(&timer))
        return;
    if (!t->paced_rate)
        run_flat_out(c, w);
    else
        while (stopwatch_ns() < paced_start_ns(c) + c->length_ns && !bench_has_failed())
            t->workload->steps(w, batch_steps(t));
    timer_delete(timer);
}

static void run_timed_part(const control *c, worker *w, event_counters counters)
{
    const trial *t = w->trial;
    const event_counts before = events_read(counters);
    w->host_loops = c->host_loops;
    w->start_ns = stopwatch_ns();
    if (t->workload->stalls && w < trial_first_measured(t))
        run_stalled(c, w);
    else if (t->paced_rate)
        run_paced(c, w);
    else
        run_flat_out(c, w);
    w->end_ns = stopwatch_ns();
    w->host_loops = 0;
    w->timed = w->counts;
    w->events = events_read(counters);
    for (event_kind e = 0; e < EVENT_COUNT; e++)
        w->events.of[e] -= before.of[e];
}

static void report_ready(control *c, const trial *t)
{
    pthread_mutex_lock(&c->lock);
    if (--c->unready == 0) {
        c->cpu_at_start = cpu_times_read(t->variant);
        atomic_store(&c->start_ns, stopwatch_ns());
        pthread_cond_signal(&c->changed);
    }
    pthread_mutex_unlock(&c->lock);
}

static void report_finished(control *c)
{
    pthread_mutex_lock(&c->lock);
    if (--c->unfinished == 0)
        pthread_cond_signal(&c->changed);
    pthread_mutex_unlock(&c->lock);
}

static void *work(void *argument)
{
    control *c = ((worker_thread *)argument)->control;
    worker *w = ((worker_thread *)argument)->worker;
    const trial *t = w->trial;
    machine_pin(w->index % cores_for_callers(t));
    const bool connected = worker_connect(w);
    const event_counters counters = events_open();
    report_ready(c, t);
    while (!atomic_load(&c->start_ns))
        sched_yield();

    if (connected)
        run_timed_part(c, w, counters);
    events_close(counters);
    report_finished(c);

    /* `finish` takes stock and keeps it, which would change the workload of threads that are
     * still being timed. */
    while (!atomic_load(&c->measured))
        sleep_ns(NS_PER_MS / 4);
    if (!bench_has_failed() && t->workload->hooks->finish)
        t->workload->hooks->finish(w);
    worker_disconnect(w);
    return NULL;
}

/* Wakes only when it has something to do, since each waking takes a core from a worker. */
static void supervise(control *c, const trial *t)
{
    const bool timed = !t->paced_rate && !t->settings->steps && !t->workload->to_the_end;
    const bool sets_tick = t->settings->clock == TICK_CLOCK;
    pthread_mutex_lock(&c->lock);
    while (c->unready)
        pthread_cond_wait(&c->changed, &c->lock);
    const uint64_t end_ns = timed ? atomic_load(&c->start_ns) + c->length_ns : UINT64_MAX;
    for (uint64_t now_ns; c->unfinished && (now_ns = stopwatch_ns()) < end_ns;) {
        const uint64_t wake_ns = now_ns + (sets_tick ? NS_PER_MS : NS_PER_S);
        const struct timespec until = timespec_from_ns(wake_ns < end_ns ? wake_ns : end_ns);
        pthread_cond_timedwait(&c->changed, &c->lock, &until);
        clock_update_tick();
    }
    pthread_mutex_unlock(&c->lock);
}

/* While the connections are open, since a server may have a process for each. */
static void measure_cpu(control *c, trial *t)
{
    pthread_mutex_lock(&c->lock);
    while (c->unfinished)
        pthread_cond_wait(&c->changed, &c->lock);
    pthread_mutex_unlock(&c->lock);
    const cpu_times end = cpu_times_read(t->variant);
    const call_counts total = trial_total(t);
    const double calls = (double)(total.grants + total.refusals + total.others);
    if (!end.known || t->paced_rate)
        return;
    trial_add_figure(t, "server_cpu_us", (end.server_us - c->cpu_at_start.server_us) / calls);
    trial_add_figure(t, "client_cpu_us", (end.client_us - c->cpu_at_start.client_us) / calls);
}

static void control_init(control *c, const trial *t)
{
    const uint32_t min_ms = t->workload->min_ms, run_ms = t->settings->run_ms;
    const double host_ns = t->point.at[AXIS_HOST_NS];
    c->length_ns = (run_ms > min_ms ? run_ms : min_ms) * NS_PER_MS;
    c->host_loops = isnan(host_ns) ? 0 : host_work_loops((uint32_t)host_ns);
    c->unready = c->unfinished = t->threads;
    pthread_mutex_init(&c->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&c->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void workers_run(trial *t)
{
    control c = {0};
    control_init(&c, t);

    worker_thread *threads = bench_allocate(t->threads, sizeof *threads);
    uint32_t started = 0;
    for (; started < t->threads; started++) {
        threads[started] = (worker_thread){.control = &c, .worker = &t->workers[started]};
        const int error = pthread_create(&threads[started].thread, NULL, work, &threads[started]);
        if (error) {
            bench_fail("cannot start thread %u: %s", started + 1, strerror(error));
            break;
        }
    }
    if (started == t->threads)
        supervise(&c, t);
    else
        atomic_store(&c.start_ns, stopwatch_ns());
    atomic_store(&c.stop, true);
    if (started == t->threads && t->variant->pid_setting)
        measure_cpu(&c, t);
    atomic_store(&c.measured, true);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(threads[i].thread, NULL);
    free(threads);
    pthread_cond_destroy(&c.changed);
    pthread_mutex_destroy(&c.lock);
}
