/* Runs scripted callers (sale/script.h) and a reader of the feed under the scheduler.
 *
 * Afterwards the batches are applied to a replica one by one. After each, the replica must be an
 * allowed state, replay into a new sale, and cover every call that had returned when that read
 * began. After a last read it must equal the sale, even if a caller is frozen.
 *
 * With several sales, a call is made in the first, or after "@1" in the second, and so on. A hold
 * after "all" is a bundle of those lines in every sale. */
#ifndef TESTS_FEED_RACE_H
#define TESTS_FEED_RACE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    FEED_CALLERS = 3,
    FEED_SALES = 3,
};

/* How the callers' logs stand when they start. */
typedef enum feed_room {
    ROOMY,        /* no call may answer HF_BEHIND */
    AT_BLOCK_END, /* the next entry needs a new block, and there are only `blocks` more */
    FULL,
} feed_room;

typedef struct feed_race {
    const char *name;
    const char *before; /* calls that are made, and read, before the threads start */
    const char *callers[FEED_CALLERS];
    feed_room room;
    uint32_t max_holds;   /* up to 6; 0: 4 */
    uint32_t max_expired; /* 0: 4 */
    uint32_t capacity, buyer_limit;
    unsigned blocks; /* of a feed that is not roomy; 0: 1 */
    unsigned sales;  /* 0: 1 */
    bool rules;      /* a waiting list, and the tariffs with channels */
    bool destroys;   /* the reader starts by destroying the last sale */
    unsigned reads;  /* 0: 1 */
    bool stops;      /* the reader ends by destroying the group */
} feed_race;

typedef struct feed_search {
    unsigned preemptions, stale_reads, random_runs;
    bool only_random, freeze;
    bool unnumbered; /* the threads have no numbers, and so borrow their logs */
} feed_search;

bool feed_race_passes(const feed_race *race, feed_search search);

/* Each ends with a race that has no name. */
extern const feed_race feed_races[], feed_races_of_steps[];

#endif
