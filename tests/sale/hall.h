/* A venue as plain arrays, and best available by brute force. */
#ifndef TESTS_SALE_HALL_H
#define TESTS_SALE_HALL_H

#include <holdfast/sale.h>

#ifndef HALL_SEATS
#define HALL_SEATS 2048 /* a multiple of 64 */
#endif

enum {
    HALL_AREAS = 16,
    HALL_CATEGORIES = 3
};

typedef struct hall_area {
    uint32_t category, units;
    bool pooled, on_request;
} hall_area;

typedef struct hall_seat {
    uint32_t area, row, offset, row_length, rank;
    bool starts_run; /* first in its row, or after an aisle */
} hall_seat;

typedef struct hall {
    hf_venue *venue;
    uint32_t area_count, row_count, seat_count, category_count;
    hall_area areas[HALL_AREAS];
    hall_seat seats[HALL_SEATS];
} hall;

void hall_open(hall *h);
void hall_close(hall *h);
/* Categories must first appear in order. */
void hall_add_area(hall *h, hall_area area);
void hall_add_row(hall *h, uint32_t area, uint32_t length, const hf_place *places);

/* Opens a hall with seated areas, pools, aisles and ranks of several kinds. */
void hall_open_random(hall *h, uint64_t *random, uint32_t most_rows, uint32_t longest_row,
                      uint32_t largest_pool);

/* Whether a line that leaves the choice to the sale may be given this area. */
bool hall_offers(const hall *h, const hf_line *line, uint32_t area);

/* The first seat of the best run for the party, among seats that are not `taken`. */
bool hall_best_run(const hall *h, const bool *taken, const hf_line *line, uint32_t party,
                   uint32_t *first);

/* Whether HF_PACK may give the party the seats from `first` on: an end of a run, and where each row
 * has one rank, of the shortest run among the best rows. */
bool hall_is_packed(const hall *h, const bool *taken, const hf_line *line, uint32_t party,
                    uint32_t first);

typedef struct seating {
    uint32_t runs; /* 0: the party does not fit */
    bool someone_alone;
} seating;

seating hall_best_split(const hall *h, const bool *taken, const hf_line *line, uint32_t party);
seating hall_seating_of(const hall *h, const hf_line *seats, uint32_t count);

#endif
