/* Finding a CSV file's header line, its separator, and what each column says. */
#ifndef HOLDFAST_FORMATS_CSV_HEADER_H
#define HOLDFAST_FORMATS_CSV_HEADER_H

#include "csv/columns.h"

/* On success `file` is open, and its next record is the first seat or standing area. Its current
 * record is the header, unless that is absent. */
bool hfi_find_header(reading *job, text content, records *file, column_layout *found);

#endif
