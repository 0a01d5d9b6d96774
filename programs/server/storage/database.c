#include "storage/database.h"

#include "base/assets.h"
#include "base/fields.h"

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
    MAX_STATEMENTS = 128,
};

struct write {
    const char *sql;
    json_t *parameters;
};

struct database {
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

static bool note_failure(struct database *database)
{
    database->failed = true;
    database->failure.message[0] = '\0';
    return fail(&database->failure, "%s", sqlite3_errmsg(database->db));
}

static bool execute(struct database *database, const char *sql)
{
    return sqlite3_exec(database->db, sql, NULL, NULL, NULL) == SQLITE_OK || note_failure(database);
}

static sqlite3_stmt *prepare(struct database *database, const char *sql)
{
    size_t i = 0;
    while (database->statements[i].sql && database->statements[i].sql != sql)
        if (++i == MAX_STATEMENTS)
            abort(); /* the program has more statements than this file allows for */
    database->statements[i].sql = sql;
    if (!database->statements[i].prepared)
        sqlite3_prepare_v2(database->db, sql, -1, &database->statements[i].prepared, NULL);
    return database->statements[i].prepared;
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

static bool run(struct database *database, const char *sql, const json_t *parameters,
                bool (*visit)(const json_t *row, void *context), void *context)
{
    if (database->failed)
        return false;
    sqlite3_stmt *statement = prepare(database, sql);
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
        note_failure(database);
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

json_t *database_row(struct database *database, const char *sql, const char *format, ...)
{
    json_t *parameters, *row = NULL;
    PACK_PARAMETERS(parameters, format);
    run(database, sql, parameters, keep_first, &row);
    json_decref(parameters);
    return row;
}

bool database_each(struct database *database, bool (*visit)(const json_t *row, void *context),
                   void *context, const char *sql, const char *format, ...)
{
    json_t *parameters;
    PACK_PARAMETERS(parameters, format);
    bool ok = run(database, sql, parameters, visit, context);
    json_decref(parameters);
    return ok;
}

static void perform(struct database *database, const struct write *write)
{
    if (sqlite3_get_autocommit(database->db))
        run(database, "BEGIN IMMEDIATE", NULL, NULL, NULL);
    run(database, write->sql, write->parameters, NULL, NULL);
}

void database_write(struct database *database, const char *sql, const char *format, ...)
{
    if (database->write_count == database->write_room) {
        database->write_room = 2 * database->write_room + 64;
        database->writes =
            must(realloc(database->writes, database->write_room * sizeof *database->writes));
    }
    struct write *write = &database->writes[database->write_count++];
    write->sql = sql;
    PACK_PARAMETERS(write->parameters, format);
    perform(database, write);
}

static void forget_writes(struct database *database)
{
    while (database->write_count > 0)
        json_decref(database->writes[--database->write_count].parameters);
}

static void roll_back(struct database *database)
{
    if (!sqlite3_get_autocommit(database->db))
        sqlite3_exec(database->db, "ROLLBACK", NULL, NULL, NULL);
}

bool database_commit(struct database *database)
{
    if (database->failed) {
        roll_back(database);
        /* If the write-ahead log could not grow, a checkpoint lets SQLite reuse it. */
        sqlite3_wal_checkpoint(database->db, NULL);
        database->failed = !sqlite3_get_autocommit(database->db);
        for (size_t i = 0; i < database->write_count; i++)
            perform(database, &database->writes[i]);
    }
    if (database->write_count > 0)
        run(database, "COMMIT", NULL, NULL, NULL);
    if (database->failed)
        roll_back(database);
    else
        forget_writes(database);
    return !database->failed;
}

bool database_has_writes(const struct database *database)
{
    return database->write_count > 0;
}

bool database_failed(const struct database *database)
{
    return database->failed;
}

const char *database_failure(const struct database *database)
{
    return database->failure.message;
}

static bool create_schema(struct database *database)
{
    char stamp[128];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
             APPLICATION_ID, SCHEMA_VERSION);
    return execute(database, "BEGIN IMMEDIATE") &&
           execute(database, (const char *)schema_assets[0].bytes) && execute(database, stamp);
}

/* Creates the schema in an empty file. It changes nothing in another program's file. */
static bool check_schema(struct database *database, const char *path, hf_error *error)
{
    json_t *row = database_row(database,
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
    if (database->failed ||
        !execute(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL") ||
        (empty && !create_schema(database)) ||
        !execute(database, (const char *)schema_assets[1].bytes))
        return fail(error, "cannot use %s: %s", path, database_failure(database));
    return true;
}

static bool open_file(struct database *database, const char *path, hf_error *error)
{
    /* The file holds the key that signs cookies, so only its owner may read it. */
    database->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (database->lock < 0)
        return fail(error, "cannot open %s for writing: %s", path, strerror(errno));
    if (flock(database->lock, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? fail(error, "%s is in use by another holdfast-server", path)
                                    : fail(error, "cannot lock %s: %s", path, strerror(errno));
    /* A full path is never one of SQLite's special names, such as :memory:. */
    char *full_path = realpath(path, NULL);
    int status = sqlite3_open_v2(full_path ? full_path : path, &database->db,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    free(full_path);
    if (status != SQLITE_OK)
        return fail(error, "cannot open %s: %s", path, sqlite3_errstr(status));
    sqlite3_busy_timeout(database->db, BUSY_TIMEOUT_MS);
    return true;
}

struct database *database_open(const char *path, hf_error *error)
{
    struct database *database = must(calloc(1, sizeof *database));
    if (open_file(database, path, error) && check_schema(database, path, error))
        return database;
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    forget_writes(database);
    free(database->writes);
    for (size_t i = 0; i < MAX_STATEMENTS; i++)
        sqlite3_finalize(database->statements[i].prepared);
    sqlite3_close(database->db);
    /* This comes last, because closing any descriptor of the file releases SQLite's locks on it. */
    if (database->lock >= 0)
        close(database->lock);
    free(database);
}
