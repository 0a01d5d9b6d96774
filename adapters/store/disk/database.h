/* A connection to the file, as four tables of numbered blobs. SQLite does not notice a changed
 * byte, so each row has a checksum of its table, its number and its blob.
 *
 * One thread at a time uses a connection. Calls answer HF_CORRUPT, HF_IO or HF_NO_MEMORY. */
#ifndef STORE_DISK_DATABASE_H
#define STORE_DISK_DATABASE_H

#include "format/head.h"

#include <holdfast/status.h>

#include <sqlite3.h>

typedef enum table {
    HEAD_TABLE,
    SALES_TABLE, /* a name, and the image of the sale while it was empty */
    PARTS_TABLE, /* the lists that make up a checkpoint */
    BATCHES_TABLE,
    TABLE_COUNT,
} table;

typedef enum verb {
    PUT_ROW,
    READ_ROWS,
    MEASURE_ROWS,
    DELETE_ROWS,
    VERB_COUNT,
} verb;

typedef struct database {
    sqlite3 *handle;
    sqlite3_stmt *begin, *commit, *statements[TABLE_COUNT][VERB_COUNT]; /* prepared at first use */
} database;

/* The rows from `first` to `end` - 1. */
typedef struct row_range {
    uint64_t first, end;
} row_range;

#define END_OF_ROWS ((uint64_t)INT64_MAX)
#define ALL_ROWS ((row_range){0, END_OF_ROWS})

/* Opens a file that exists, and reads nothing. Until hfi_store_db_start_writing, closing it changes
 * nothing either. Close it also after a failure. */
hf_status hfi_store_db_open(database *db, const char *path, hf_error *error);
void hfi_store_db_close(database *db);

/* Opens a file that is not yet in place, so its writes need no journal and no sync. */
hf_status hfi_store_db_open_new(database *db, const char *path, hf_error *error);
hf_status hfi_store_db_make_tables(database *db, hf_error *error);

/* Checks that the file is a store, of this version, and that SQLite's structure is sound. */
hf_status hfi_store_db_check(database *db, hf_error *error);
hf_status hfi_store_db_start_writing(database *db, hf_error *error);

hf_status hfi_store_db_begin(database *db, hf_error *error);
hf_status hfi_store_db_commit(database *db, hf_error *error);
void hfi_store_db_roll_back(database *db);

/* Replaces any row of that number. */
hf_status hfi_store_db_put(database *db, table t, uint64_t number, scanner blob, hf_error *error);
hf_status hfi_store_db_delete(database *db, table t, row_range rows, hf_error *error);

/* Visits the rows in order, until `visit` answers anything but HF_OK, and passes that on. The blob
 * lasts only for the visit. With no `visit`, it only checks the rows. */
typedef hf_status row_visitor(void *context, uint64_t number, scanner blob, hf_error *error);
hf_status hfi_store_db_read(database *db, table t, row_range rows, row_visitor *visit,
                            void *context, hf_error *error);

/* Visits the sizes of the blobs in order, without reading them, until `visit` is false. */
typedef bool size_visitor(void *context, uint64_t number, uint64_t size);
hf_status hfi_store_db_measure(database *db, table t, row_range rows, size_visitor *visit,
                               void *context, hf_error *error);

hf_status hfi_store_db_put_head(database *db, const head *h, hf_error *error);
hf_status hfi_store_db_read_head(database *db, head *h, hf_error *error);

/* Gives the file system all free pages but `spare_bytes` of them. */
hf_status hfi_store_db_shrink(database *db, uint64_t spare_bytes, hf_error *error);

/* Copies one snapshot of the database into an empty file. */
hf_status hfi_store_db_copy(database *db, const char *path, hf_error *error);

/* How a message calls one of the table's rows. */
const char *hfi_store_db_row_name(table t);

#endif
