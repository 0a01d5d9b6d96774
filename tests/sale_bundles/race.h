/* Races over the three sales of a group, under the scheduler. The model knows only one sale, so
 * these are judged by what must hold of any bundle: see verdict.c.
 *
 * A call is one of sale/script.h, after the digits of the sales that it is made in and a colon:
 *
 *   10:hold A s0 p1     a bundle with those lines in sale 1 and in sale 0
 *   01=hold A b2        the same, with HF_SAME_SEATS
 *   1:confirm A         a call on that part
 *   1:holder A s0       asks who has the seat, and takes the answer for a part of A
 *   1:destroy
 *
 * Each name has a buyer of its own. Each sale has seats 0-3 in a row, and a pool of 2 units. */
#ifndef TESTS_SALE_BUNDLES_RACE_H
#define TESTS_SALE_BUNDLES_RACE_H

#include "sale/race.h"
#include "sale/script.h"

enum {
    BUNDLE_SALES = 3,
    BUNDLE_EVENTS = 64
};

typedef struct bundle_event {
    operation call;
    unsigned name, sale_count, sales[BUNDLE_SALES];
    bool same_seats, destroys;
    char thread;
    bool begun, returned;
    uint64_t after; /* a bit for each event that had returned when this one began */
    int64_t first_ms, last_ms;
    answer answers[BUNDLE_SALES]; /* for each part; the status is in the first */
} bundle_event;

/* Of `r` it reads the scripts, max_holds, max_lifetime_ms (for sale 1) and buyer_limit. */
bool bundle_race_passes(const race *r, race_search search);

/* NULL, or what is wrong with the events. */
const char *bundle_verdict(const bundle_event *events, unsigned count, uint32_t max_lifetime_ms);

#endif
