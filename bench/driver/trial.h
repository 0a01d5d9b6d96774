/* A trial: one run of one workload on a fresh store of one variant. */
#ifndef BENCH_DRIVER_TRIAL_H
#define BENCH_DRIVER_TRIAL_H

#include "driver/events.h"
#include "driver/histogram.h"
#include "driver/settings.h"
#include "driver/workload.h"

/* Longer than any run, so that such a hold never lapses. */
#define LONG_TTL_MS 86400000u

enum {
    MAX_FIGURES = 4
};

typedef struct call_counts {
    uint64_t grants;   /* requests for stock that got it */
    uint64_t refusals; /* requests for stock that did not */
    uint64_t others;   /* confirms, releases, cancels and reads */
    uint64_t retries;  /* calls that lost a race and were made again */
} call_counts;

struct worker {
    alignas(CACHE_LINE) trial *trial;
    void *handle;   /* the store, or this thread's connection to it */
    uint32_t index; /* the main worker comes after the timed threads */
    uint64_t random;
    const uint32_t *picks; /* see driver/picks.h */
    uint32_t next_pick, pick_mask;
    uint32_t host_loops; /* see driver/host_work.h; 0 outside the timed part */
    uint64_t position;   /* the workload's own */
    call_counts counts;
    call_counts timed; /* `counts` as it was when the timed part ended */
    uint64_t start_ns, end_ns;
    histogram *latencies;
    bool fell_behind; /* in a fixed-rate run, it could not keep up */
    event_counts events;

    /* What this thread was told that it has, for the check after the run. */
    uint64_t *held, *sold; /* a bit a seat */
    uint64_t units;
};

typedef struct figure {
    const char *name;
    double value;
} figure;

struct trial {
    const settings *settings;
    const workload *workload;
    const variant *variant;
    uint32_t threads;
    uint64_t seed;
    point point;
    uint32_t paced_rate; /* 0: as fast as they can */

    void *store;
    uint32_t seats;
    void *state;         /* the workload's own, freed with the trial */
    worker *workers;     /* the timed threads, then the main worker */
    worker *main_worker; /* the main thread, which prepares and checks */
    figure figures[MAX_FIGURES];
};

/* For `prepare`: makes the store, the main worker's connection, and each worker's record of which
 * of `seats` seats it was granted. */
bool trial_create_store(trial *t, const void *options, uint32_t seats);

/* Reports a figure that only this workload has. Every run gives the same names in one order. */
void trial_add_figure(trial *t, const char *name, double value);

/* The measured workers run from this one up to the main worker. */
const worker *trial_first_measured(const trial *t);

/* From the first measured thread's start to the last one's end. */
double trial_seconds(const trial *t);

/* Over the measured threads, in the timed part. */
call_counts trial_total(const trial *t);

/* Open and close the worker's handle, on the thread that uses it. */
bool worker_connect(worker *w);
void worker_disconnect(worker *w);

#endif
