/* A trial: one run of one workload on a fresh store of one variant. */
#ifndef BENCH_DRIVER_TRIAL_H
#define BENCH_DRIVER_TRIAL_H

#include "driver/histogram.h"
#include "driver/options.h"
#include "driver/workload.h"

/* Longer than any run, so that such a hold never lapses. */
#define LONG_TTL_MS 86400000u

enum {
    MAX_FIGURES = 4
};

typedef struct tally {
    uint64_t grants;   /* requests for stock that got it */
    uint64_t refusals; /* requests for stock that did not */
    uint64_t others;   /* confirms, releases, cancels and reads */
    uint64_t retries;  /* calls that lost a race and were made again */
} tally;

struct worker {
    alignas(CACHE_LINE) trial *trial;
    void *handle;   /* the store, or this thread's connection to it */
    uint32_t index; /* the house comes after the threads */
    uint64_t random;
    uint64_t position; /* the workload's own */
    tally tally;
    tally timed; /* the tally when the timed part ended */
    uint64_t start_ns, end_ns;
    histogram *latencies;

    /* The ledger: what this thread was told that it has. */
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
    uint32_t paced_rate; /* 0: as fast as they can */

    void *store;
    uint32_t seats;
    void *state;     /* the workload's own, freed with the trial */
    worker *workers; /* the threads, then the house */
    worker *house;   /* prepares and checks */
    figure figures[MAX_FIGURES];
};

typedef enum metric {
    METRIC_CALLS,
    METRIC_GRANTS,
    METRIC_REFUSALS,
    METRIC_ATTEMPTS,
    METRIC_FAIRNESS,
    METRIC_PACED_RATE,
    METRIC_P50,
    METRIC_P99,
    METRIC_P999,
    METRIC_MAX,
    METRIC_FIGURE, /* the first of MAX_FIGURES */
    METRIC_COUNT = METRIC_FIGURE + MAX_FIGURES,
} metric;

/* Runs and checks a trial whose fields down to paced_rate are set. It stores the metrics that it
 * measured and leaves the others. */
bool trial_run(trial *t, double metrics[METRIC_COUNT]);

/* For `prepare`: makes the store, the house's connection, and ledgers of `seats` seats. */
bool trial_create_store(trial *t, const void *options, uint32_t seats);

/* Reports a figure that only this workload has. Every run gives the same names in one order. */
void trial_add_figure(trial *t, const char *name, double value);

/* From the first thread's start to the last one's end. */
double trial_seconds(const trial *t);

/* Over all threads, in the timed part. */
tally trial_total(const trial *t);

/* Open and close the worker's handle, on the thread that uses it. */
bool worker_connect(worker *w);
void worker_disconnect(worker *w);

#endif
