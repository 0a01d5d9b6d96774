/* Which cell of a line holds which column. */
#ifndef HOLDFAST_FORMATS_CSV_COLUMNS_H
#define HOLDFAST_FORMATS_CSV_COLUMNS_H

#include "csv/records.h"
#include "text/report.h"

#define COLUMNS (HF_COLUMN_NEW_ROW + 1)

/* How every file from hf_venue_write_csv begins. */
#define CLEAN_HEADER "section,category,row,seat,aisle_before"

typedef struct column_layout {
    size_t cell_of[COLUMNS]; /* the position of each column in a line, or NO_CELL */
    size_t bare_aisle;       /* a column called "aisle", with no word on which side; or NO_CELL */
    size_t width;            /* the most cells that a line may fill */
    bool no_header;          /* the file has no header line, and the caller numbered the columns */
} column_layout;

#endif
