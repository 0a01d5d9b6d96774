/* Immutable, reference-counted bytes, which connections on any threads send without copying. */
#ifndef SERVER_BLOB_H
#define SERVER_BLOB_H

#include <event2/buffer.h>
#include <jansson.h>
#include <stdatomic.h>

struct blob {
    atomic_uint references;
    size_t size;
    char bytes[];
};

/* These return a blob with one reference, which is the caller's. */
struct blob *blob_create(size_t size); /* the caller fills it before sharing it */
/* The text of `value`, between `prefix` and `suffix`. Releases `value`. */
struct blob *blob_from_json(const char *prefix, json_t *value, const char *suffix);

void blob_drop(struct blob *blob); /* NULL is ignored */

/* The buffer keeps a reference of its own until the bytes are sent. */
void blob_append_to(struct blob *blob, struct evbuffer *buffer);

#endif
