/* The hot-entry experiment. A call is one finished update; every other attempt is a retry. */
#include "driver/expected.h"
#include "entry/calls.h"

#include <inttypes.h>

enum {
    RUN_MS = 120,
    PAUSES_A_WORK = 50,
    CLOCK_SLACK_MS = 1,
};

typedef struct entry_shape {
    bool computes;     /* the work uses a core; otherwise it waits, as for another service */
    uint32_t slowness; /* thread 0's work, as a multiple of the others' */
    bool expires;
} entry_shape;

typedef struct experiment {
    uint32_t ttl_ms;
    _Atomic uint32_t working;
    _Atomic uint64_t overlaps, refused_writes;
} experiment;

static void prepare(trial *t)
{
    const entry_shape *shape = t->workload->shape;
    const settings *s = t->settings;
    experiment *state = t->state = bench_allocate(1, sizeof *state);
    const uint32_t twice_the_work_ms = s->work_us > 500 ? s->work_us / 500 : 1;
    state->ttl_ms = !shape->expires ? LONG_TTL_MS : s->ttl_ms ? s->ttl_ms : twice_the_work_ms;
    trial_create_store(t, &(entry_options){state->ttl_ms}, 0);
}

static void do_work(const entry_shape *shape, uint64_t work_ns)
{
    if (!work_ns)
        return;
    if (!shape->computes) {
        sleep_ns(work_ns);
        return;
    }
    const uint64_t end_ns = system_ns(CLOCK_THREAD_CPUTIME_ID) + work_ns;
    while (system_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
    }
}

/* Works under a short TTL, and watches for holders that overlap and for stale ones that write. */
static bool update_watched(worker *w, uint64_t work_ns)
{
    const entry_calls *calls = w->trial->variant->calls;
    experiment *state = w->trial->state;
    entry *e = w->handle;
    const uint64_t start_ns = stopwatch_ns(), seen = atomic_load(&e->value);
    if (atomic_fetch_add(&state->working, 1))
        atomic_fetch_add(&state->overlaps, 1);
    do_work(w->trial->workload->shape, work_ns);
    atomic_fetch_sub(&state->working, 1);

    const bool stale = stopwatch_ns() - start_ns > (state->ttl_ms + CLOCK_SLACK_MS) * NS_PER_MS;
    const bool written = calls->write(e, holder_of(w), seen);
    if (!written)
        atomic_fetch_add(&state->refused_writes, 1);
    else if (stale)
        bench_fail("mismatch: holder %u confirmed after its claim had lapsed", holder_of(w));
    return written;
}

static bool attempt(worker *w, uint64_t work_ns)
{
    const entry_shape *shape = w->trial->workload->shape;
    const entry_calls *calls = w->trial->variant->calls;
    entry *e = w->handle;
    if (calls->admit && !calls->admit(e, holder_of(w)))
        return false;
    if (shape->expires)
        return update_watched(w, work_ns);
    const uint64_t seen = atomic_load(&e->value);
    do_work(shape, work_ns);
    return calls->write(e, holder_of(w), seen);
}

static bool update(worker *w, uint32_t count)
{
    const entry_shape *shape = w->trial->workload->shape;
    const uint64_t work_ns = w->trial->settings->work_us * NS_PER_US;
    for (; count; count--) {
        if (attempt(w, w->index ? work_ns : work_ns * shape->slowness))
            w->counts.grants++;
        else
            w->counts.retries++;
        /* Without a pause, whoever gave a claim back would always be first to take it again. */
        if (work_ns / PAUSES_A_WORK >= NS_PER_US)
            sleep_ns(work_ns / PAUSES_A_WORK);
    }
    return true;
}

static void check(trial *t)
{
    const entry_shape *shape = t->workload->shape;
    const experiment *state = t->state;
    const uint64_t value = atomic_load(&((entry *)t->store)->value);
    const uint64_t updates = trial_total(t).grants;
    if (value != updates)
        bench_fail("mismatch: the entry is %" PRIu64 " after %" PRIu64 " updates", value, updates);
    if (shape->expires) {
        trial_add_figure(t, "overlapping_holders", (double)atomic_load(&state->overlaps));
        trial_add_figure(t, "stale_confirms_refused", (double)atomic_load(&state->refused_writes));
    }
    if (shape->slowness > 1)
        trial_add_figure(t, "slow_caller_updates", (double)t->workers[0].timed.grants);
}

static const workload_hooks hooks = {prepare, NULL, check};

static const workload workloads[] = {
    {"hot-entry", "read one entry, compute for --work-us, write it", &hooks, update,
     &(const entry_shape){.computes = true, .slowness = 1}, .min_ms = RUN_MS, .batch = 1},
    {"hot-entry-slow", "the work is a wait, and one caller takes three times as long", &hooks,
     update, &(const entry_shape){.slowness = 3}, .min_threads = 2, .min_ms = RUN_MS, .batch = 1,
     .extra = true},
    {"hot-entry-stale", "one caller's work outlasts the TTL of its claim", &hooks, update,
     &(const entry_shape){.slowness = 3, .expires = true}, FEATURE_EXPIRY, .min_threads = 2,
     .min_ms = RUN_MS, .batch = 1, .extra = true},
};

const suite entry_suite = {"entry", FAMILY_ENTRY, workloads, COUNT_OF(workloads)};
