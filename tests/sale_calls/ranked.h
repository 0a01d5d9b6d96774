/* Halls whose ranks vary from seat to seat, and the best place in them by brute force. */
#ifndef TESTS_SALE_CALLS_RANKED_H
#define TESTS_SALE_CALLS_RANKED_H

#include "sale_calls/fixture.h"
#include "support/random.h"

#include <string.h>

typedef enum ranking {
    BY_COLUMN,   /* every row has a best seat */
    BY_DIAMOND,  /* rows and columns count alike */
    BY_DISTANCE, /* from the middle of the stage */
    BY_LOT,      /* few ranks, at random */
    BY_HUGE_LOT,
    RANKINGS,
} ranking;

enum {
    WIDEST_ROW = 200
};

/* Rows go to two areas in turn. */
typedef struct ranked_hall {
    uint32_t rows, width;
    uint32_t aisle; /* the column that has one before it, or 0 */
    ranking ranking;
} ranked_hall;

static inline uint32_t rank_at(const ranked_hall *hall, uint32_t seat)
{
    const uint32_t row = seat / hall->width;
    const uint32_t off = (uint32_t)abs((int)(2 * (seat % hall->width) + 1) - (int)hall->width) / 2;
    uint64_t state = seat;
    const uint32_t lot = (uint32_t)random_next(&state);
    const uint32_t ranks[RANKINGS] = {off, row + off, row * row + off * off, lot % 7, lot};
    return ranks[hall->ranking];
}

static inline hf_venue *ranked_venue(const ranked_hall *hall)
{
    hf_venue *venue;
    CHECK(hf_venue_create(&venue) == HF_OK);
    CHECK(hf_venue_add_area(venue, &(hf_area){"Even", "A"}, NULL) == HF_OK);
    CHECK(hf_venue_add_area(venue, &(hf_area){"Odd", "A"}, NULL) == HF_OK);
    for (uint32_t row = 0; row < hall->rows; row++) {
        hf_place places[WIDEST_ROW];
        for (uint32_t i = 0; i < hall->width; i++)
            places[i] = (hf_place){.rank = rank_at(hall, row * hall->width + i),
                                   .aisle_before = i && i == hall->aisle};
        CHECK(hf_venue_add_row(venue, &(hf_row){row % 2, "", hall->width, places}, NULL) == HF_OK);
    }
    return venue;
}

/* Free seats from `column` on in one direction, up to an aisle or the row's end. */
static inline uint32_t free_from(const ranked_hall *hall, const uint8_t *row, uint32_t column,
                                 int step)
{
    const bool right = hall->aisle && column >= hall->aisle;
    const uint32_t first = right ? hall->aisle : 0;
    const uint32_t end = right || !hall->aisle ? hall->width : hall->aisle;
    uint32_t count = 0;
    for (; column >= first && column < end && row[column] == HF_SEAT_FREE; column += (uint32_t)step)
        count++;
    return count;
}

/* The first seat of the best place, or UINT32_MAX. */
static inline uint32_t best_by_brute_force(const ranked_hall *hall, const uint8_t *states,
                                           uint32_t area, uint32_t size)
{
    uint32_t found = UINT32_MAX;
    uint64_t best[4] = {2};
    for (uint32_t seat = 0; seat < hall->rows * hall->width; seat++) {
        const uint32_t row = seat / hall->width, column = seat % hall->width;
        const uint32_t room = free_from(hall, states + seat - column, column, 1);
        if (room < size || (area != HF_ANY_AREA && area != row % 2))
            continue;
        const bool strands =
            room == size + 1 || free_from(hall, states + seat - column, column, -1) == 2;
        uint64_t here[4] = {strands, 0, row, abs((int)(2 * column + size) - (int)hall->width)};
        for (uint32_t i = 0; i < size; i++)
            here[1] += rank_at(hall, seat + i);
        int at = 0;
        while (at < 3 && here[at] == best[at])
            at++;
        if (here[at] < best[at]) {
            memcpy(best, here, sizeof best);
            found = seat;
        }
    }
    return found;
}

#endif
