/* SQLite, with a list of the writes that are not yet committed. One thread at a time may use it.
 *
 * A write begins a transaction if none is open, and stays in the list until a commit succeeds.
 * After any error the database is "failed": reads find nothing, and writes are only added to the
 * list. The next commit then rolls back and performs the whole list again. So a caller must test
 * database_failed after its reads and before it acts on them, but need not check its writes.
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

/* Calls `visit` for each row. Returns false if `visit` returned false, which stops the walk, or if
 * reading failed. */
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
