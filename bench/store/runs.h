/* The timed runs of the store's benchmark. Each makes its files in the current folder and removes
 * them, checks what it has stored, and reports trouble with bench_fail. */
#ifndef BENCH_STORE_RUNS_H
#define BENCH_STORE_RUNS_H

#include "driver/variant.h"

/* Commits a second: one thread overwrites a page and calls fdatasync. */
double run_bare_disk(uint32_t ms);

/* Sales a second. Each thread holds a seat of its own, confirms it, and waits for the disk.
 * `rival` is a peer, or NULL for the store. */
double run_sync_each(const variant *rival, uint32_t threads, uint32_t ms);

typedef struct bulk_times {
    double selling_s; /* the sales and their syncs */
    double making_s;  /* those, and building the venue and the sale */
    double opening_s;
} bulk_times;

/* One thread sells `seats` seats with a sync every 8,192, closes the store, and opens it again.
 * A sale is one buy if `outright`, and otherwise a hold and a confirm. */
bulk_times run_bulk(uint32_t seats, bool outright);

#endif
