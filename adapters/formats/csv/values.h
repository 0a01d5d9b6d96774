/* Flags and numbers as people write them. Each parser returns false if the cell is not of its
 * kind. */
#ifndef HOLDFAST_FORMATS_CSV_VALUES_H
#define HOLDFAST_FORMATS_CSV_VALUES_H

#include "text/slice.h"

#include <locale.h>

bool hfi_parse_flag(text cell, bool *flag);

/* 1200, 1,200, 1.200, 1 200 or 1200.0. */
bool hfi_parse_whole(text cell, uint32_t *number);

typedef struct decimal {
    float value;
    char mark;        /* the point or comma read as the decimal mark; 0 if there is none */
    bool could_group; /* the mark could separate thousands instead, as in 1,234 */
} decimal;

bool hfi_parse_decimal(text cell, locale_t c_locale, decimal *number);

#endif
