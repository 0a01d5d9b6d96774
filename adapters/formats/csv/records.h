/* CSV records one at a time, with their line numbers. */
#ifndef HOLDFAST_FORMATS_CSV_RECORDS_H
#define HOLDFAST_FORMATS_CSV_RECORDS_H

#include "text/array.h"
#include "text/unicode.h"

#include <csv.h>

#define NO_CELL SIZE_MAX

enum {
    MAX_RECORD_BYTES = 65536,
    MAX_CELLS = 1024,     /* in the header */
    LINES_SEARCHED = 100, /* for the header, not counting blank ones */
};

typedef enum record_result {
    RECORD_READ,
    RECORD_NONE_LEFT,
    RECORD_BAD_QUOTE,
    RECORD_OPEN_QUOTE,
    RECORD_TOO_LONG,
    RECORD_NO_MEMORY,
} record_result;

typedef struct records {
    struct csv_parser parser;
    char separator;
    padding trimmed; /* from each cell */
    text rest;
    uint32_t line, next_line; /* where this record began, and where `rest` does */
    array bytes;              /* char: this record's cells */
    array ends;               /* size_t: where each cell ends in `bytes` */
    size_t filled;            /* the number of cells, without empty ones at the end */
    bool complete, failed;
} records;

void hfi_records_open(records *file, text content, uint32_t first_line, char separator,
                      padding trimmed);
void hfi_records_close(records *file);

/* Opens `file` and reads one record, looking no further than MAX_RECORD_BYTES. The caller closes
 * it, whatever the result. */
record_result hfi_peek_record(records *file, text from, char separator, padding trimmed);

/* Skips records whose cells are all empty. */
record_result hfi_next_record(records *file);

/* A cell of the current record, trimmed. It is empty if the record has no such cell, as with
 * NO_CELL. The text is valid until the next record is read. */
text hfi_cell(const records *file, size_t index);

/* Whether a line has nothing but padding, quotes and separators of any kind. */
bool hfi_is_blank_line(text line);

#endif
