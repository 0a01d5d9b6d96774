/* SQLite, with a memory for what it has not yet committed. One thread at a time uses a store.
 *
 * A write begins a transaction if there is none, and is kept until a commit succeeds. After any
 * failure the store is `failed`: reads find nothing, writes are only kept, and the next commit
 * rolls back and makes all the kept writes again. So a caller checks store_failed between its reads
 * and the decision that rests on them, and need not check its writes.
 *
 * `sql` must be a string literal. Its parameters are packed as by json_pack, with a format like
 * "[sI]". Arrays and objects are stored as text, and JSON_TEXT columns are read back as JSON. */
#ifndef SERVER_STORE_H
#define SERVER_STORE_H

#include "support.h"

#include <jansson.h>

/* Locks the file against other servers, and creates the schema or checks its version. */
struct store *store_open(const char *path, hf_error *error);
void store_close(struct store *store); /* NULL is ignored */

/* The first row as an object by column names, or NULL. */
json_t *store_row(struct store *store, const char *sql, const char *format, ...);

/* Visits each row until `visit` returns false. False if it did, or if reading failed. */
bool store_each(struct store *store, bool (*visit)(const json_t *row, void *context), void *context,
                const char *sql, const char *format, ...);

/* Keeps a reference to each parameter, which must not change afterwards. */
void store_write(struct store *store, const char *sql, const char *format, ...);

/* True once every write so far is durable. */
bool store_commit(struct store *store);

bool store_has_writes(const struct store *store);
bool store_failed(const struct store *store);
const char *store_failure(const struct store *store);

#endif
