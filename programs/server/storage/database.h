/* SQLite, with a memory for what it has not yet committed. One thread at a time uses a database.
 *
 * A write begins a transaction if there is none, and is kept until a commit succeeds. After any
 * failure the database is `failed`: reads find nothing, writes are only kept, and the next commit
 * rolls back and makes all the kept writes again. So a caller checks database_failed between its
 * reads and the decision that rests on them, and need not check its writes.
 *
 * `sql` must be a string literal. Its parameters are packed as by json_pack, with a format like
 * "[sI]". Arrays and objects are stored as text, and JSON_TEXT columns are read back as JSON. */
#ifndef SERVER_DATABASE_H
#define SERVER_DATABASE_H

#include "base/support.h"

#include <jansson.h>

/* Locks the file against other servers, and creates the schema or checks its version. */
struct database *database_open(const char *path, hf_error *error);
void database_close(struct database *database); /* NULL is ignored */

/* The first row as an object by column names, or NULL. */
json_t *database_row(struct database *database, const char *sql, const char *format, ...);

/* Visits each row until `visit` returns false. False if it did, or if reading failed. */
bool database_each(struct database *database, bool (*visit)(const json_t *row, void *context),
                   void *context, const char *sql, const char *format, ...);

/* Keeps a reference to each parameter, which must not change afterwards. */
void database_write(struct database *database, const char *sql, const char *format, ...);

/* True once every write so far is durable. */
bool database_commit(struct database *database);

bool database_has_writes(const struct database *database);
bool database_failed(const struct database *database);
const char *database_failure(const struct database *database);

#endif
