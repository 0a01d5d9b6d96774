/* The venues that workloads sell. They are made on first use and last until venues_destroy. */
#ifndef BENCH_DRIVER_VENUES_H
#define BENCH_DRIVER_VENUES_H

#include "driver/base.h"

enum {
    VENUE_ROW_SEATS = 50,
    VENUE_SECTION_SEATS = 1000,
    VENUE_POOL_UNITS = 1000,
    STADIUM_SEATS = 80000,
};

typedef struct bench_venue {
    hf_venue *venue;
    uint32_t seats;
    uint32_t pool;        /* a generated venue's standing area */
    uint32_t *best_first; /* every seat, by rank */
    struct bench_venue *next;
} bench_venue;

/* Sections of 20 rows with no aisles, and one standing area. `seats` must be a multiple of
 * VENUE_SECTION_SEATS. */
const bench_venue *venue_generated(uint32_t seats);

/* The one given with --venue, or else a generated one. */
const bench_venue *venue_chosen(void);

/* Reads the file for venue_chosen. */
bool venue_choose(const char *path, hf_error *error);

void venues_destroy(void);

#endif
