/* Notes on which columns of a CSV file were read, and as what. */
#ifndef HOLDFAST_FORMATS_CSV_COLUMN_NOTES_H
#define HOLDFAST_FORMATS_CSV_COLUMN_NOTES_H

#include "csv/columns.h"

/* Names each column that is ignored, or is read under another name than its own. The current
 * record of `file` is the header. */
void hfi_note_columns(const reading *job, const records *file, const column_layout *columns);

#endif
