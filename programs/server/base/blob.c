#include "base/blob.h"

#include "base/support.h"

#include <stdlib.h>
#include <string.h>

struct blob *blob_create(size_t size)
{
    struct blob *blob = must_allocate(sizeof *blob + size);
    atomic_init(&blob->references, 1);
    blob->size = size;
    return blob;
}

struct blob *blob_from_json(const char *prefix, json_t *value, const char *suffix)
{
    /* The only real numbers are seats' coordinates, which are floats. */
    char *text = must(json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(7)));
    json_decref(value);
    const size_t before = strlen(prefix), size = strlen(text), after = strlen(suffix);
    struct blob *blob = blob_create(before + size + after);
    mempcpy(mempcpy(mempcpy(blob->bytes, prefix, before), text, size), suffix, after);
    free(text);
    return blob;
}

static struct blob *blob_keep(struct blob *blob)
{
    atomic_fetch_add(&blob->references, 1);
    return blob;
}

void blob_drop(struct blob *blob)
{
    if (blob && atomic_fetch_sub(&blob->references, 1) == 1)
        free(blob);
}

static void drop_when_sent(const void *bytes, size_t size, void *blob)
{
    (void)bytes;
    (void)size;
    blob_drop(blob);
}

void blob_append_to(struct blob *blob, struct evbuffer *buffer)
{
    evbuffer_add_reference(buffer, blob->bytes, blob->size, drop_when_sent, blob_keep(blob));
}
