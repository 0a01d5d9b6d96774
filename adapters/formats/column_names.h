/* The names that people give to columns. */
#ifndef HOLDFAST_FORMATS_COLUMN_NAMES_H
#define HOLDFAST_FORMATS_COLUMN_NAMES_H

#include "text.h"

/* A header cell in lower case, without spaces or punctuation. Empty if it is very long. */
typedef struct plain_name {
    char letters[96];
} plain_name;

plain_name hfi_plain_name(text cell);

/* How well a cell fits a column. Two cells that fit equally well make a file ambiguous. */
typedef enum fit {
    FIT_NONE,
    FIT_LOOSE, /* "No." is the seat only if nothing else is */
    FIT_USUAL,
    FIT_NAMED, /* by the caller */
} fit;

/* Sets *column unless the answer is FIT_NONE. */
fit hfi_recognise_column(plain_name name, hf_column *column);

#endif
