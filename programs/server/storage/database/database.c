#include "storage/database/database.h"

#include "base/assets.h"
#include "base/fields.h"

#include <endian.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCHEMA_VERSION = 2,
    MAX_STATEMENTS = 128,
    FLUSH_MS = 50,
};

struct write {
    const char *sql;
    json_t *parameters;
};

/* All but the first three members belong to whichever thread the store is running a hook on. */
struct database {
    struct database_options options;
    hf_store *store;
    atomic_bool open;
    sqlite3 *db;
    struct {
        const char *sql;
        sqlite3_stmt *prepared;
    } statements[MAX_STATEMENTS];
    struct write *writes; /* since the last commit */
    size_t write_count, write_room;
    json_t *notes;
    json_t *set_aside; /* the texts of statements that have met a damaged page */
    bool entered;      /* a hook has run in this transaction, so it has the listed writes */
    int changes_at_entry;
    bool repeatable; /* the hook that is running will run again if the transaction fails */
    bool failed, unreadable;
    hf_error failure;
};

/* ---- statements ---- */

static void note_failure(struct database *database)
{
    database->failed = true;
    fail(&database->failure, "%s", sqlite3_errmsg(database->db));
}

bool database_execute(struct database *database, const char *sql)
{
    if (!database->failed && sqlite3_exec(database->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(database);
    return !database->failed;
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
        return sqlite3_bind_text(statement, index, json_string_value(value),
                                 (int)json_string_length(value), SQLITE_STATIC);
    if (json_is_null(value))
        return sqlite3_bind_null(statement, index);
    return sqlite3_bind_text(statement, index, json_dumps(value, JSON_COMPACT), -1, free);
}

/* NULL if it is not the UTF-8 or the JSON that it should be. */
static json_t *read_column(sqlite3_stmt *statement, int column)
{
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return json_null();
    if (type == SQLITE_INTEGER)
        return json_integer(sqlite3_column_int64(statement, column));
    const char *text = must((void *)sqlite3_column_text(statement, column));
    const size_t size = (size_t)sqlite3_column_bytes(statement, column);
    if (type == SQLITE_BLOB)
        return json_stringn_nocheck(text, size);
    const char *declared = sqlite3_column_decltype(statement, column);
    return declared && strcmp(declared, "JSON_TEXT") == 0 ? json_loads(text, 0, NULL)
                                                          : json_string(text);
}

static bool visit_row(struct database *database, sqlite3_stmt *statement, row_visitor *visit,
                      void *context)
{
    json_t *row = json_object();
    bool ok = true;
    for (int i = 0; ok && i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        ok = json_object_set_new_nocheck(row, name, read_column(statement, i)) == 0;
        if (!ok) {
            database->unreadable = true;
            fail(&database->failure, "a stored value of \"%s\" is damaged", name);
            report("%s: %s", database->options.path, database->failure.message);
        }
    }
    ok = ok && visit(row, context);
    json_decref(row);
    return ok;
}

static bool is_set_aside(const struct database *database, sqlite3_stmt *statement)
{
    if (json_object_size(database->set_aside) == 0)
        return false;
    char *text = must(sqlite3_expanded_sql(statement));
    const bool found = json_object_get(database->set_aside, text) != NULL;
    sqlite3_free(text);
    return found;
}

static void note_unreadable(struct database *database, sqlite3_stmt *statement, const char *cause)
{
    if (!sqlite3_stmt_readonly(statement))
        return;
    database->unreadable = true;
    fail(&database->failure, "%s", cause);
}

/* A statement that can never succeed would fail every later commit, since each one repeats it. So
 * it is logged and left out. SQLite lets the transaction go on after a broken constraint, but not
 * after a damaged page. */
static void note_error(struct database *database, sqlite3_stmt *statement, int status)
{
    const bool hopeless = status == SQLITE_CONSTRAINT || status == SQLITE_CORRUPT ||
                          status == SQLITE_ERROR || status == SQLITE_TOOBIG;
    if (status == SQLITE_CORRUPT || !hopeless || sqlite3_get_autocommit(database->db))
        note_failure(database);
    if (!hopeless)
        return;
    note_unreadable(database, statement, sqlite3_errmsg(database->db));
    hf_error why = {{0}};
    fail(&why, "%s", sqlite3_errmsg(database->db));
    char *text = sqlite3_expanded_sql(statement);
    report("%s: set aside for good (%s): %s", database->options.path, why.message,
           (char *)must(text));
    if (database->failed)
        json_object_set_new_nocheck(database->set_aside, text, json_true());
    sqlite3_free(text);
    atomic_fetch_add(&database->options.health->set_aside, 1);
}

static bool run(struct database *database, const char *sql, const json_t *parameters,
                row_visitor *visit, void *context)
{
    if (database->failed)
        return false;
    sqlite3_stmt *statement = prepare(database, sql);
    int status = statement ? SQLITE_OK : SQLITE_ERROR;
    for (size_t i = 0; status == SQLITE_OK && i < json_array_size(parameters); i++)
        status = bind_value(statement, (int)i + 1, json_array_get(parameters, i));
    if (status != SQLITE_OK) {
        note_failure(database);
        return false;
    }
    if (is_set_aside(database, statement)) {
        note_unreadable(database, statement, "a page is damaged");
        return false;
    }
    do
        status = sqlite3_step(statement);
    while (status == SQLITE_ROW && visit && visit_row(database, statement, visit, context));
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        note_error(database, statement, status);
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

bool database_each(struct database *database, row_visitor *visit, void *context, const char *sql,
                   const char *format, ...)
{
    json_t *parameters;
    PACK_PARAMETERS(parameters, format);
    bool ok = run(database, sql, parameters, visit, context);
    json_decref(parameters);
    return ok;
}

void database_write(struct database *database, const char *sql, const char *format, ...)
{
    json_t *parameters;
    PACK_PARAMETERS(parameters, format);
    run(database, sql, parameters, NULL, NULL);
    if (database->repeatable) {
        json_decref(parameters);
        return;
    }
    if (database->write_count == database->write_room) {
        database->write_room = 2 * database->write_room + 64;
        database->writes =
            must(realloc(database->writes, database->write_room * sizeof *database->writes));
    }
    database->writes[database->write_count++] = (struct write){sql, parameters};
}

json_t *database_notes(struct database *database)
{
    return database->notes;
}

bool database_failed(const struct database *database)
{
    return database->failed || database->unreadable;
}

const char *database_failure(const struct database *database)
{
    return database->failure.message;
}

bool database_resume(struct database *database)
{
    database->unreadable = false;
    if (!database->failed)
        database->failure.message[0] = '\0';
    return !database->failed;
}

/* ---- transactions ---- */

static void enter(struct database *database, sqlite3 *db, bool repeatable)
{
    database->db = db;
    database->repeatable = repeatable;
    if (!database->entered) {
        database->entered = true;
        database->changes_at_entry = sqlite3_total_changes(db);
        for (size_t i = 0; i < database->write_count; i++)
            run(database, database->writes[i].sql, database->writes[i].parameters, NULL, NULL);
    }
    database_resume(database);
}

static hf_status leave(const struct database *database, hf_error *error)
{
    if (database->failed)
        *error = database->failure;
    return database->failed ? HF_IO : HF_OK;
}

static hf_status on_batch(void *context, sqlite3 *db, hf_store_batch *batch, hf_error *error)
{
    struct database *database = context;
    enter(database, db, true);
    database->options.on_batch(database->options.context, batch);
    return leave(database, error);
}

static void forget_writes(struct database *database)
{
    while (database->write_count > 0)
        json_decref(database->writes[--database->write_count].parameters);
    json_object_clear(database->notes);
}

/* Work starts only once all earlier writes are durable, so the list has none but its own. */
void database_abandon(struct database *database)
{
    database->failed = true;
    forget_writes(database);
}

static void on_end(void *context, hf_status outcome, const hf_error *cause)
{
    struct database *database = context;
    struct database_health *health = database->options.health;
    const bool entered = database->entered, durable = outcome == HF_OK;
    database->entered = database->failed = false;
    /* Such a commit is the store's own business, and lacks any listed writes. */
    if (durable && !entered)
        return;
    if (durable)
        forget_writes(database);
    if (!durable || sqlite3_total_changes(database->db) != database->changes_at_entry)
        atomic_fetch_add(durable ? &health->commits : &health->failures, 1);
    if (atomic_exchange(&health->stalled, !durable) == durable && database->open)
        report("%s %s%s", database->options.path,
               durable ? "works again" : "cannot be written: ", durable ? "" : cause->message);
}

struct job {
    struct database *database;
    database_work *work;
    void *context;
    bool ran;
};

static hf_status run_job(void *context, sqlite3 *db, hf_error *error)
{
    struct job *job = context;
    enter(job->database, db, false);
    job->ran = !job->database->failed;
    if (job->ran && job->work)
        job->work(job->context);
    return leave(job->database, error);
}

enum outcome database_transact(struct database *database, database_work *work, void *context,
                               hf_error *error)
{
    struct job job = {.database = database};
    hf_error why;
    hf_status status = HF_OK;
    if (atomic_load(&database->options.health->stalled))
        status = hf_store_transact(database->store, run_job, &job, &why);
    job = (struct job){.database = database, .work = work, .context = context};
    if (status == HF_OK)
        status = hf_store_transact(database->store, run_job, &job, &why);
    if (status == HF_OK)
        return DURABLE;
    if (error)
        fail(error, "cannot write %s: %s", database->options.path, why.message);
    return job.ran ? PENDING : NOT_RUN;
}

hf_store *database_store(const struct database *database)
{
    return database->store;
}

/* ---- opening ---- */

/* SQL's seal(...): a checksum of its arguments' bytes. Files have it, so it never changes. */
static void seal(sqlite3_context *call, int count, sqlite3_value **values)
{
    unsigned char key[crypto_shorthash_KEYBYTES] = {0}, hash[crypto_shorthash_BYTES] = {0};
    for (int i = 0; i < count; i++) {
        const unsigned char *bytes = sqlite3_value_text(values[i]);
        crypto_shorthash(hash, bytes ? bytes : key, (unsigned)sqlite3_value_bytes(values[i]), key);
        memcpy(key, hash, sizeof hash);
    }
    uint64_t number;
    memcpy(&number, hash, sizeof number);
    sqlite3_result_int64(call, (int64_t)le64toh(number));
}

/* Creates the tables in a store that has nothing. */
static bool check_schema(struct database *database, hf_error *error)
{
    json_t *found = database_row(
        database,
        "SELECT (SELECT count(*) FROM holdfast_sales) + count(*) AS objects, "
        "sum(name = 'server_schema') AS ours FROM sqlite_schema WHERE name NOT GLOB 'holdfast_*'",
        "[]");
    const bool empty = integer_at(found, "objects") == 0, ours = integer_at(found, "ours") != 0;
    json_decref(found);
    if (empty)
        return database_execute(database, (const char *)schema_assets[0].bytes) &&
               database_execute(database, (const char *)schema_assets[1].bytes);
    if (!ours)
        return fail(error, "it is another program's database");
    found = database_row(database, "SELECT version FROM server_schema", "[]");
    const long long version = integer_at(found, "version");
    json_decref(found);
    return version == SCHEMA_VERSION ||
           fail(error, "it has schema version %lld, and this server knows version %d", version,
                SCHEMA_VERSION);
}

static hf_status on_open(void *context, sqlite3 *db, hf_error *error)
{
    struct database *database = context;
    enter(database, db, false);
    if (sqlite3_create_function(db, "seal", -1, SQLITE_UTF8, NULL, seal, NULL, NULL) != SQLITE_OK)
        note_failure(database);
    if (check_schema(database, error))
        database->options.on_open(database->options.context, database, error);
    if (database_failed(database))
        *error = database->failure;
    return failed(error) ? HF_CORRUPT : HF_OK;
}

struct database *database_open(const struct database_options *options, hf_error *error)
{
    struct database *database = must_allocate(sizeof *database);
    *database =
        (struct database){.options = *options, .notes = json_object(), .set_aside = json_object()};
    const hf_store_options store = {
        .path = options->path,
        .flush_ms = FLUSH_MS,
        .keep_bytes = options->keep_bytes,
        .on_open = on_open,
        .on_batch = options->on_batch ? on_batch : NULL,
        .on_end = on_end,
        .context = database,
    };
    hf_error why;
    hf_store *opened;
    const hf_status status = hf_store_open(&store, &opened, &why);
    if (status == HF_OK) {
        database->store = opened;
        database->open = true;
        return database;
    }
    if (status == HF_TAKEN)
        fail(error, "%s is in use by another holdfast-server", options->path);
    fail(error, "cannot use %s: %s", options->path, why.message);
    database_close(database, error);
    return NULL;
}

bool database_close(struct database *database, hf_error *error)
{
    if (!database)
        return true;
    hf_error why;
    const bool ok = hf_store_close(database->store, &why) == HF_OK ||
                    fail(error, "cannot write %s: %s", database->options.path, why.message);
    forget_writes(database);
    free(database->writes);
    json_decref(database->notes);
    json_decref(database->set_aside);
    free(database);
    return ok;
}
