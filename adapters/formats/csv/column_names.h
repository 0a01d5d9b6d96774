/* The names that people give to columns. */
#ifndef HOLDFAST_FORMATS_COLUMN_NAMES_H
#define HOLDFAST_FORMATS_COLUMN_NAMES_H

#include "text/slice.h"

#include <holdfast/formats.h>

/* A header cell in lower case, without spaces or punctuation. Empty if it is very long. */
typedef struct plain_name {
    char letters[96];
} plain_name;

plain_name hfi_plain_name(text cell);
plain_name hfi_without_digits(plain_name name);

/* How well a header cell matches a column. Two cells that match equally well make a file
 * ambiguous. */
typedef enum name_match {
    MATCH_NONE,
    MATCH_LOOSE, /* "No." is the seat only if nothing else is */
    MATCH_USUAL,
    MATCH_NAMED, /* by the caller */
} name_match;

/* Finds the column that a name usually stands for. *column means nothing after MATCH_NONE. */
name_match hfi_recognise_column(plain_name name, hf_column *column);

#endif
