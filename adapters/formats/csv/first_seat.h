/* Where the seats begin in a file whose columns the caller names by number.
 *
 * Such a file may have a header of any words, or none at all, so its first line has to be told from
 * a seat by comparing it with the lines below. */
#ifndef HOLDFAST_FORMATS_CSV_FIRST_SEAT_H
#define HOLDFAST_FORMATS_CSV_FIRST_SEAT_H

#include "text/report.h"
#include "text/slice.h"

typedef struct first_seat {
    bool found;
    text from; /* the file from that line on */
    uint32_t line;
    uint32_t lines_above; /* that are not blank */
    char separator;
    size_t width, filled; /* its cells, and those up to the last that is not empty */
    size_t widest;        /* the most cells on any of the lines looked at */
} first_seat;

/* Looks at the first LINES_SEARCHED lines that are not blank. Finds nothing if one of them is
 * clearly a header, or if none looks like a seat. Either cell may be NO_CELL. False if memory ran
 * out. */
bool hfi_find_first_seat(reading *job, text content, size_t seat_cell, size_t capacity_cell,
                         first_seat *first);

#endif
