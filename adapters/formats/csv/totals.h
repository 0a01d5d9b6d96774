/* Lines that add up other lines, such as "Total,,961", which must not be sold as seats.
 *
 * A word such as "total" is not proof, since a stand may bear a sponsor's name. So lines with such
 * a word are collected while the file is read, and judged at its end. */
#ifndef HOLDFAST_FORMATS_CSV_TOTALS_H
#define HOLDFAST_FORMATS_CSV_TOTALS_H

#include "csv/columns.h"
#include "map/seat_map.h"

/* Zeroed, it has seen no line. A caption is a cell that starts or ends with a word for a total. */
typedef struct total_finder {
    uint64_t seats, standing; /* on the lines so far */
    array suspects;           /* the lines to judge */
    dictionary captions;      /* without their digits */
    array caption_repeats;    /* bool, by caption: more than one line has it */
} total_finder;

/* Whether the current line's first cell or its section is nothing but a word such as "Total". That
 * is enough to refuse a standing area. */
bool hfi_is_called_total(const records *file, const column_layout *columns);

/* Takes in the current line, which has just been added to the map. False if memory ran out. */
bool hfi_totals_add_line(total_finder *finder, const seat_map *map, const records *file,
                         const column_layout *columns);

/* Refuses the first line that is a total, and notes a last line that may be one. */
bool hfi_totals_check(const total_finder *finder, const seat_map *map);

void hfi_totals_free(total_finder *finder);

#endif
