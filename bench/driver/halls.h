/* The venues that workloads sell. They are made on first use and last until halls_destroy. */
#ifndef BENCH_DRIVER_HALLS_H
#define BENCH_DRIVER_HALLS_H

#include "driver/base.h"

enum {
    HALL_ROW_SEATS = 50,
    HALL_SECTION_SEATS = 1000,
    HALL_POOL_UNITS = 1000,
    STADIUM_SEATS = 80000,
};

typedef struct hall {
    hf_venue *venue;
    uint32_t seats;
    uint32_t pool;        /* a generated hall's standing area */
    uint32_t *best_first; /* every seat, by rank */
    struct hall *next;
} hall;

/* Sections of 20 rows with no aisles, and one standing area. `seats` is whole sections. */
const hall *hall_generated(uint32_t seats);

/* The one given with --venue, or else a generated one. */
const hall *hall_chosen(void);

/* Reads the file for hall_chosen. */
bool hall_choose(const char *path, hf_error *error);

void halls_destroy(void);

#endif
