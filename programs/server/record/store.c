#include "record/store.h"

#include "assets.h"
#include "fields.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x48667374, /* "Hfst" */
    SCHEMA_VERSION = 1,
    BUSY_TIMEOUT_MS = 1000,
    MAX_STATEMENTS = 64,
};

struct write {
    const char *sql;
    json_t *parameters;
};

struct store {
    sqlite3 *db;
    int lock;
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[MAX_STATEMENTS];
    struct write *writes; /* since the last commit */
    size_t write_count, write_room;
    bool failed;
    hf_error failure;
};

static bool note_failure(struct store *store)
{
    store->failed = true;
    store->failure.message[0] = '\0';
    return fail(&store->failure, "%s", sqlite3_errmsg(store->db));
}

static bool execute(struct store *store, const char *sql)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || note_failure(store);
}

static sqlite3_stmt *prepare(struct store *store, const char *sql)
{
    size_t i = 0;
    while (store->statements[i].sql && store->statements[i].sql != sql)
        if (++i == MAX_STATEMENTS)
            abort(); /* the program has more statements than this file allows for */
    store->statements[i].sql = sql;
    if (!store->statements[i].prepared)
        sqlite3_prepare_v2(store->db, sql, -1, &store->statements[i].prepared, NULL);
    return store->statements[i].prepared;
}

static int bind_value(sqlite3_stmt *statement, int index, const json_t *value)
{
    if (json_is_integer(value))
        return sqlite3_bind_int64(statement, index, json_integer_value(value));
    if (json_is_boolean(value))
        return sqlite3_bind_int(statement, index, json_is_true(value));
    if (json_is_string(value))
        return sqlite3_bind_text(statement, index, json_string_value(value), -1, SQLITE_TRANSIENT);
    if (json_is_null(value))
        return sqlite3_bind_null(statement, index);
    return sqlite3_bind_text(statement, index, json_dumps(value, JSON_COMPACT), -1, free);
}

static json_t *read_column(sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return json_null();
    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(statement, column));
    const char *text = (const char *)sqlite3_column_text(statement, column);
    const char *declared = sqlite3_column_decltype(statement, column);
    return declared && strcmp(declared, "JSON_TEXT") == 0 ? json_loads(text, 0, NULL)
                                                          : json_string(text);
}

static bool run(struct store *store, const char *sql, const json_t *parameters,
                bool (*visit)(const json_t *row, void *context), void *context)
{
    if (store->failed)
        return false;
    sqlite3_stmt *statement = prepare(store, sql);
    int status = statement ? SQLITE_OK : SQLITE_ERROR;
    for (size_t i = 0; status == SQLITE_OK && i < json_array_size(parameters); i++)
        status = bind_value(statement, (int)i + 1, json_array_get(parameters, i));
    bool more = status == SQLITE_OK;
    while (more && (status = sqlite3_step(statement)) == SQLITE_ROW && visit) {
        json_t *row = json_object();
        for (int i = 0; i < sqlite3_column_count(statement); i++)
            json_object_set_new(row, sqlite3_column_name(statement, i), read_column(statement, i));
        more = visit(row, context);
        json_decref(row);
    }
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        note_failure(store);
    sqlite3_reset(statement);
    return status == SQLITE_DONE;
}

#define PACK_PARAMETERS(parameters, format)                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (parameters) = must(json_vpack_ex(NULL, 0, format, arguments));                            \
        va_end(arguments);                                                                         \
    } while (0)

static bool keep_first(const json_t *row, void *first)
{
    *(json_t **)first = json_incref((json_t *)row);
    return false;
}

json_t *store_row(struct store *store, const char *sql, const char *format, ...)
{
    json_t *parameters, *row = NULL;
    PACK_PARAMETERS(parameters, format);
    run(store, sql, parameters, keep_first, &row);
    json_decref(parameters);
    return row;
}

bool store_each(struct store *store, bool (*visit)(const json_t *row, void *context), void *context,
                const char *sql, const char *format, ...)
{
    json_t *parameters;
    PACK_PARAMETERS(parameters, format);
    bool ok = run(store, sql, parameters, visit, context);
    json_decref(parameters);
    return ok;
}

static void perform(struct store *store, const struct write *write)
{
    if (sqlite3_get_autocommit(store->db))
        run(store, "BEGIN IMMEDIATE", NULL, NULL, NULL);
    run(store, write->sql, write->parameters, NULL, NULL);
}

void store_write(struct store *store, const char *sql, const char *format, ...)
{
    if (store->write_count == store->write_room) {
        store->write_room = 2 * store->write_room + 64;
        store->writes = must(realloc(store->writes, store->write_room * sizeof *store->writes));
    }
    struct write *write = &store->writes[store->write_count++];
    write->sql = sql;
    PACK_PARAMETERS(write->parameters, format);
    perform(store, write);
}

static void forget_writes(struct store *store)
{
    while (store->write_count > 0)
        json_decref(store->writes[--store->write_count].parameters);
}

static void roll_back(struct store *store)
{
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
}

bool store_commit(struct store *store)
{
    if (store->failed) {
        roll_back(store);
        /* If it is the log that cannot grow, this lets it start again from its beginning. */
        sqlite3_wal_checkpoint(store->db, NULL);
        store->failed = !sqlite3_get_autocommit(store->db);
        for (size_t i = 0; i < store->write_count; i++)
            perform(store, &store->writes[i]);
    }
    if (store->write_count > 0)
        run(store, "COMMIT", NULL, NULL, NULL);
    if (store->failed)
        roll_back(store);
    else
        forget_writes(store);
    return !store->failed;
}

bool store_has_writes(const struct store *store)
{
    return store->write_count > 0;
}

bool store_failed(const struct store *store)
{
    return store->failed;
}

const char *store_failure(const struct store *store)
{
    return store->failure.message;
}

static bool create_schema(struct store *store)
{
    char stamp[128];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, SCHEMA_VERSION);
    return execute(store, "BEGIN IMMEDIATE") &&
           execute(store, (const char *)schema_assets[0].bytes) && execute(store, stamp);
}

/* Changes nothing in a file that is not ours. */
static bool check_schema(struct store *store, const char *path, hf_error *error)
{
    json_t *row = store_row(store,
                            "SELECT application_id, user_version, "
                            "(SELECT count(*) FROM sqlite_schema) AS objects "
                            "FROM pragma_application_id, pragma_user_version",
                            "[]");
    bool empty = integer_at(row, "objects") == 0;
    bool ours = integer_at(row, "application_id") == APPLICATION_ID;
    long long version = integer_at(row, "user_version");
    json_decref(row);
    if (!empty && !ours)
        return fail(error, "%s is another program's database", path);
    if (!empty && version != SCHEMA_VERSION)
        return fail(error, "%s has schema version %lld, and this server knows version %d", path,
                    version, SCHEMA_VERSION);
    /* FULL syncs the log at each commit, which is what makes an answer outlast a power cut. */
    if (store->failed || !execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL") ||
        (empty && !create_schema(store)))
        return fail(error, "cannot use %s: %s", path, store_failure(store));
    return true;
}

static bool open_file(struct store *store, const char *path, hf_error *error)
{
    /* The file holds the key that signs cookies, so only its owner may read it. */
    store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock < 0)
        return fail(error, "cannot open %s for writing: %s", path, strerror(errno));
    if (flock(store->lock, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? fail(error, "%s is in use by another holdfast-server", path)
                                    : fail(error, "cannot lock %s: %s", path, strerror(errno));
    /* A full path is never one of SQLite's special names, such as :memory:. */
    char *full_path = realpath(path, NULL);
    int status = sqlite3_open_v2(full_path ? full_path : path, &store->db,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    free(full_path);
    if (status != SQLITE_OK)
        return fail(error, "cannot open %s: %s", path, sqlite3_errstr(status));
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    return true;
}

struct store *store_open(const char *path, hf_error *error)
{
    struct store *store = must(calloc(1, sizeof *store));
    if (open_file(store, path, error) && check_schema(store, path, error))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    forget_writes(store);
    free(store->writes);
    for (size_t i = 0; i < MAX_STATEMENTS; i++)
        sqlite3_finalize(store->statements[i].prepared);
    sqlite3_close(store->db);
    /* Only now: closing any descriptor of the file would release SQLite's own locks. */
    if (store->lock >= 0)
        close(store->lock);
    free(store);
}
