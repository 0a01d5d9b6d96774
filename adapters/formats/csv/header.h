/* Finding a CSV file's header line, its separator, and what each column says. */
#ifndef HOLDFAST_FORMATS_CSV_HEADER_H
#define HOLDFAST_FORMATS_CSV_HEADER_H

#include "csv/records.h"
#include "text/report.h"

#define COLUMNS (HF_COLUMN_NEW_ROW + 1)
#define NO_CELL SIZE_MAX

typedef struct header {
    size_t cell_of[COLUMNS]; /* or NO_CELL */
    size_t bare_aisle;       /* or NO_CELL: says "aisle", and nothing says on which side */
    size_t width;
} header;

/* On success `file` is open, and its current record is the header. */
bool hfi_find_header(reading *job, text content, records *file, header *found);

#endif
