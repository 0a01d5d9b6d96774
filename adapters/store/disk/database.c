#include "disk/database.h"

#include "base/fail.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

enum {
    APPLICATION_ID = 0x48665374, /* "HfSt" */
    FORMAT_VERSION = 1,
    BUSY_TIMEOUT_MS = 1000, /* for another program that is writing */
    MOST_SQL_BYTES = 200,
};

static const struct {
    const char *name, *row_name;
} tables[TABLE_COUNT] = {
    [HEAD_TABLE] = {"holdfast_head", "head"},
    [SALES_TABLE] = {"holdfast_sales", "sale"},
    [PARTS_TABLE] = {"holdfast_parts", "checkpoint part"},
    [BATCHES_TABLE] = {"holdfast_batches", "batch"},
};

const char *hfi_store_db_row_name(table t)
{
    return tables[t].row_name;
}

/* Turns the result of the connection's last call into a status. */
static hf_status status_of(const database *db, int result, hf_error *error)
{
    const int cause = errno;
    switch (result) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
        return HF_OK;
    case SQLITE_NOMEM:
        return FAIL_NO_MEMORY(error);
    case SQLITE_NOTADB:
        return FAIL(error, HF_CORRUPT, "the file is damaged or no store: it has no SQLite header");
    case SQLITE_CORRUPT:
    case SQLITE_ERROR: /* our statements are right, so the schema is not */
        return FAIL(error, HF_CORRUPT, "the store is damaged or truncated: %s",
                    sqlite3_errmsg(db->handle));
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return FAIL(error, HF_IO, "the store cannot use its file: %s (%s)",
                    sqlite3_errmsg(db->handle), strerror(cause));
    default:
        return FAIL(error, HF_IO, "the store cannot use its file: %s", sqlite3_errmsg(db->handle));
    }
}

static hf_status execute(database *db, const char *sql, hf_error *error)
{
    return status_of(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL), error);
}

static hf_status prepare(database *db, const char *sql, sqlite3_stmt **statement, hf_error *error)
{
    if (*statement)
        return HF_OK;
    return status_of(db, sqlite3_prepare_v2(db->handle, sql, -1, statement, NULL), error);
}

/* Runs a statement that gives no rows. */
static hf_status run(database *db, sqlite3_stmt *statement, hf_error *error)
{
    const hf_status status = status_of(db, sqlite3_step(statement), error);
    (void)sqlite3_reset(statement);
    return status;
}

static hf_status query_integer(database *db, const char *sql, int64_t *value, hf_error *error)
{
    sqlite3_stmt *statement = NULL;
    TRY(prepare(db, sql, &statement, error));
    const hf_status status = status_of(db, sqlite3_step(statement), error);
    *value = sqlite3_column_int64(statement, 0);
    (void)sqlite3_finalize(statement);
    return status;
}

/* ---- the connection ---- */

hf_status hfi_store_db_open(database *db, const char *path, hf_error *error)
{
    *db = (database){0};
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    TRY(status_of(db, sqlite3_open_v2(path, &db->handle, flags, NULL), error));
    (void)sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);
    (void)sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return HF_OK;
}

void hfi_store_db_close(database *db)
{
    /* The first try lets virtual tables finalize their own statements. */
    if (sqlite3_close(db->handle) == SQLITE_BUSY) {
        for (sqlite3_stmt *left; (left = sqlite3_next_stmt(db->handle, NULL));)
            (void)sqlite3_finalize(left);
        (void)sqlite3_close_v2(db->handle);
    }
    *db = (database){0};
}

hf_status hfi_store_db_open_new(database *db, const char *path, hf_error *error)
{
    TRY(hfi_store_db_open(db, path, error));
    return execute(db, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", error);
}

hf_status hfi_store_db_make_tables(database *db, hf_error *error)
{
    char sql[MOST_SQL_BYTES];
    (void)snprintf(sql, sizeof sql,
                   "PRAGMA page_size = %d; PRAGMA auto_vacuum = INCREMENTAL;"
                   "PRAGMA application_id = %d; PRAGMA user_version = %d",
                   PAGE_BYTES, APPLICATION_ID, FORMAT_VERSION);
    TRY(execute(db, sql, error));
    for (table t = 0; t < TABLE_COUNT; t++) {
        (void)snprintf(sql, sizeof sql,
                       "CREATE TABLE %s (number INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, "
                       "data BLOB NOT NULL)",
                       tables[t].name);
        TRY(execute(db, sql, error));
    }
    return HF_OK;
}

static hf_status check_structure(database *db, hf_error *error)
{
    sqlite3_stmt *statement = NULL;
    TRY(prepare(db, "PRAGMA integrity_check(1)", &statement, error));
    hf_status status = status_of(db, sqlite3_step(statement), error);
    const char *finding = (const char *)sqlite3_column_text(statement, 0);
    if (status == HF_OK && !finding) {
        status = FAIL_NO_MEMORY(error);
    } else if (status == HF_OK && strcmp(finding, "ok") != 0) {
        const char *last_line = strrchr(finding, '\n');
        status = FAIL_DAMAGED(error, "%s", last_line ? last_line + 1 : finding);
    }
    (void)sqlite3_finalize(statement);
    return status;
}

hf_status hfi_store_db_check(database *db, hf_error *error)
{
    int64_t application, version;
    if (sqlite3_db_readonly(db->handle, "main"))
        return FAIL(error, HF_IO, "the store cannot use its file: it is read-only");
    TRY(query_integer(db, "PRAGMA application_id", &application, error));
    if (application != APPLICATION_ID)
        return FAIL(error, HF_CORRUPT, "the file is an SQLite database, but not a Holdfast store");
    TRY(query_integer(db, "PRAGMA user_version", &version, error));
    if (version > FORMAT_VERSION)
        return FAIL(error, HF_CORRUPT,
                    "the store is of a newer version, %" PRId64 "; this release reads up to %d",
                    version, FORMAT_VERSION);
    if (version < 1)
        return FAIL_DAMAGED(error, "its version is %" PRId64, version);
    if (sqlite3_db_readonly(db->handle, "main"))
        return FAIL_DAMAGED(error, "its header forbids writing");
    return check_structure(db, error);
}

hf_status hfi_store_db_start_writing(database *db, hf_error *error)
{
    /* EXTRA is FULL, and also makes the change of journal mode itself durable. Some systems build
     * SQLite with secure_delete on, which would write every old batch a second time. */
    TRY(execute(db,
                "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL;"
                "PRAGMA secure_delete = OFF; PRAGMA journal_size_limit = 8388608",
                error));
    /* If a sync failed in the last run, the log may have pages that are cached but will never reach
     * the disk. Later commits must not depend on those, so move them into the file. */
    const int moved =
        sqlite3_wal_checkpoint_v2(db->handle, NULL, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
    if (moved != SQLITE_BUSY) /* another program that is reading must not keep the store shut */
        TRY(status_of(db, moved, error));
    (void)sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return HF_OK;
}

hf_status hfi_store_db_begin(database *db, hf_error *error)
{
    TRY(prepare(db, "BEGIN IMMEDIATE", &db->begin, error));
    return run(db, db->begin, error);
}

hf_status hfi_store_db_commit(database *db, hf_error *error)
{
    TRY(prepare(db, "COMMIT", &db->commit, error));
    return run(db, db->commit, error);
}

void hfi_store_db_roll_back(database *db)
{
    if (!sqlite3_get_autocommit(db->handle))
        (void)execute(db, "ROLLBACK", NULL);
}

hf_status hfi_store_db_shrink(database *db, uint64_t spare_bytes, hf_error *error)
{
    int64_t free_pages;
    TRY(query_integer(db, "PRAGMA freelist_count", &free_pages, error));
    const int64_t excess = free_pages - (int64_t)(spare_bytes / PAGE_BYTES);
    if (excess <= 0)
        return HF_OK;
    char sql[MOST_SQL_BYTES];
    (void)snprintf(sql, sizeof sql, "PRAGMA incremental_vacuum(%" PRId64 ")", excess);
    return execute(db, sql, error);
}

/* SQLite's backup interface would start again at each commit, and might never end. */
hf_status hfi_store_db_copy(database *db, const char *path, hf_error *error)
{
    sqlite3_stmt *statement = NULL;
    TRY(prepare(db, "VACUUM INTO ?", &statement, error));
    (void)sqlite3_bind_text(statement, 1, path, -1, SQLITE_STATIC);
    const hf_status status = run(db, statement, error);
    (void)sqlite3_finalize(statement);
    return status;
}

/* ---- rows ---- */

static int64_t checksum(table t, uint64_t number, const void *blob, size_t size)
{
    return (int64_t)XXH3_64bits_withSeed(blob, size, number * 256 + t);
}

/* Gives the statement with its first two parameters bound. */
static hf_status statement_for(database *db, table t, verb v, int64_t first, int64_t second,
                               sqlite3_stmt **statement, hf_error *error)
{
    static const char *const texts[VERB_COUNT][2] = {
        [PUT_ROW] = {"REPLACE INTO", "VALUES (?, ?, ?)"},
        [READ_ROWS] = {"SELECT number, checksum, data FROM",
                       "WHERE number >= ? AND number < ? ORDER BY number"},
        [MEASURE_ROWS] = {"SELECT number, length(data) FROM",
                          "WHERE number >= ? AND number < ? ORDER BY number"},
        [DELETE_ROWS] = {"DELETE FROM", "WHERE number >= ? AND number < ?"},
    };
    if (!db->statements[t][v]) {
        char sql[MOST_SQL_BYTES];
        (void)snprintf(sql, sizeof sql, "%s %s %s", texts[v][0], tables[t].name, texts[v][1]);
        TRY(prepare(db, sql, &db->statements[t][v], error));
    }
    *statement = db->statements[t][v];
    (void)sqlite3_bind_int64(*statement, 1, first);
    (void)sqlite3_bind_int64(*statement, 2, second);
    return HF_OK;
}

static hf_status statement_over(database *db, table t, verb v, row_range rows,
                                sqlite3_stmt **statement, hf_error *error)
{
    return statement_for(db, t, v, (int64_t)rows.first, (int64_t)rows.end, statement, error);
}

hf_status hfi_store_db_put(database *db, table t, uint64_t number, scanner blob, hf_error *error)
{
    const size_t size = scanner_left(&blob);
    sqlite3_stmt *put;
    TRY(statement_for(db, t, PUT_ROW, (int64_t)number, checksum(t, number, blob.at, size), &put,
                      error));
    hf_status status =
        status_of(db, sqlite3_bind_blob64(put, 3, blob.at, size, SQLITE_STATIC), error);
    if (status == HF_OK)
        status = run(db, put, error);
    (void)sqlite3_clear_bindings(put);
    return status;
}

hf_status hfi_store_db_delete(database *db, table t, row_range rows, hf_error *error)
{
    sqlite3_stmt *statement;
    TRY(statement_over(db, t, DELETE_ROWS, rows, &statement, error));
    return run(db, statement, error);
}

hf_status hfi_store_db_read(database *db, table t, row_range rows, row_visitor *visit,
                            void *context, hf_error *error)
{
    sqlite3_stmt *select;
    TRY(statement_over(db, t, READ_ROWS, rows, &select, error));
    hf_status status = HF_OK;
    int result = SQLITE_OK;
    while (status == HF_OK && (result = sqlite3_step(select)) == SQLITE_ROW) {
        const uint64_t number = (uint64_t)sqlite3_column_int64(select, 0);
        const uint8_t *blob = sqlite3_column_blob(select, 2);
        const size_t size = (size_t)sqlite3_column_bytes(select, 2);
        if (!blob || sqlite3_column_int64(select, 1) != checksum(t, number, blob, size))
            status = FAIL_DAMAGED(error, "%s %" PRIu64 " fails its checksum", tables[t].row_name,
                                  number);
        else if (visit)
            status = visit(context, number, (scanner){.at = blob, .end = blob + size}, error);
    }
    if (status == HF_OK)
        status = status_of(db, result, error);
    (void)sqlite3_reset(select);
    return status;
}

hf_status hfi_store_db_measure(database *db, table t, row_range rows, size_visitor *visit,
                               void *context, hf_error *error)
{
    sqlite3_stmt *select;
    TRY(statement_over(db, t, MEASURE_ROWS, rows, &select, error));
    int result;
    while ((result = sqlite3_step(select)) == SQLITE_ROW)
        if (!visit(context, (uint64_t)sqlite3_column_int64(select, 0),
                   (uint64_t)sqlite3_column_int64(select, 1)))
            break;
    const hf_status status = status_of(db, result, error);
    (void)sqlite3_reset(select);
    return status;
}

hf_status hfi_store_db_put_head(database *db, const head *h, hf_error *error)
{
    uint8_t bytes[HEAD_BYTES];
    hfi_store_encode_head(h, bytes);
    const scanner blob = {.at = bytes, .end = bytes + sizeof bytes};
    return hfi_store_db_put(db, HEAD_TABLE, HEAD_ROW, blob, error);
}

static hf_status visit_head(void *context, uint64_t number, scanner blob, hf_error *error)
{
    return number == HEAD_ROW && hfi_store_decode_head(blob, context)
               ? HF_OK
               : FAIL_DAMAGED(error, "its head is malformed");
}

hf_status hfi_store_db_read_head(database *db, head *h, hf_error *error)
{
    *h = (head){0};
    TRY(hfi_store_db_read(db, HEAD_TABLE, ALL_ROWS, visit_head, h, error));
    return h->revision ? HF_OK : FAIL_DAMAGED(error, "its head is missing");
}
