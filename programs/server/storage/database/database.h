/* The server's tables, in the store's file. They are used only inside the store's transactions, so
 * by one thread at a time, and they commit together with the sales' changes.
 *
 * A change to a sale cannot be rolled back, so neither are the writes that go with it. Each stays
 * in a list until it is durable, and after a failed commit the next transaction begins by
 * performing the list again. Callers need not check their writes. But they must test
 * database_failed after their reads, and before they act on them.
 *
 * `sql` must be a string literal. Its parameters are packed as by json_pack, with a format like
 * "[sI]". Arrays and objects are stored as text, and JSON_TEXT columns are read back as JSON. A
 * blob is a string of any bytes, and is written as CAST(? AS BLOB). */
#ifndef SERVER_DATABASE_H
#define SERVER_DATABASE_H

#include "base/support.h"
#include "model/process/server.h"

#include <holdfast/store.h>

#include <jansson.h>

/* What a row's `seal` must be. */
#define SECRET_SEAL "seal(name, hex)"
#define EVENT_SEAL "seal(name, settings, venue_fingerprint, max_holds, room, retired, sale)"
#define QUEUE_SEAL "seal(event, admitted, visitors)"

struct database_options {
    const char *path;
    uint64_t keep_bytes; /* of the feed */
    struct database_health *health;
    /* Runs in the first transaction, once the tables exist. Setting `error` refuses the file. */
    void (*on_open)(void *context, struct database *database, hf_error *error);
    /* Runs inside each batch's transaction, and again if that fails, so its writes are not listed.
     * May be NULL. */
    void (*on_batch)(void *context, hf_store_batch *batch);
    void *context;
};

struct database *database_open(const struct database_options *options, hf_error *error);

/* Destroys the store's sales. False if changes may be lost. NULL is ignored. */
bool database_close(struct database *database, hf_error *error);

hf_store *database_store(const struct database *database);

enum outcome {
    NOT_RUN, /* earlier changes still cannot be committed */
    PENDING, /* the work is done, and is not on disk yet */
    DURABLE,
};

typedef void database_work(void *context);

/* Runs `work` and commits it, with every change to the sales so far. `error` may be NULL. */
enum outcome database_transact(struct database *database, database_work *work, void *context,
                               hf_error *error);

/* ---- inside a transaction ---- */

/* The first row as an object by column names, or NULL. */
json_t *database_row(struct database *database, const char *sql, const char *format, ...);

/* Calls `visit` for each row. Returns false if `visit` returned false, which stops the walk, or if
 * reading failed. */
typedef bool row_visitor(const json_t *row, void *context);
bool database_each(struct database *database, row_visitor *visit, void *context, const char *sql,
                   const char *format, ...);

/* Keeps a reference to each parameter, which must not change afterwards. */
void database_write(struct database *database, const char *sql, const char *format, ...);

/* For on_open: several statements, which are not listed. */
bool database_execute(struct database *database, const char *sql);

/* An object in which work leaves what on_batch will need. It is emptied once that work is durable.
 */
json_t *database_notes(struct database *database);

/* Fails the transaction, and forgets what the running work has written. Only for work that has
 * changed no sale that is in use. */
void database_abandon(struct database *database);

/* Whether a read may have missed something: the transaction has failed, or a row was damaged. */
bool database_failed(const struct database *database);
const char *database_failure(const struct database *database);

/* Forgets a damaged row, before work that has nothing to do with it. False if the transaction has
 * failed. */
bool database_resume(struct database *database);

#endif
