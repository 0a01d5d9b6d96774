#include "datatype.h"

#include "encoding.h"
#include "expiry.h"

/* A saved shop is its chunks, each after a 1, and then a 0. */
static void save_chunk(void *io, const char *chunk, size_t size)
{
    server.SaveUnsigned(io, 1);
    server.SaveStringBuffer(io, chunk, size);
}

static void save(vk_io *io, void *value)
{
    encode_snapshot(value, save_chunk, io);
    server.SaveUnsigned(io, 0);
}

/* Returns NULL, or what is wrong. */
static const char *load_chunks(vk_io *io, shop *self, hf_error *error)
{
    uint64_t more;
    while ((more = server.LoadUnsigned(io)) == 1 && !server.IsIOError(io)) {
        size_t size;
        char *chunk = server.LoadStringBuffer(io, &size);
        if (server.IsIOError(io))
            break;
        const hf_status status = apply_chunk(self, chunk, size, error);
        server.Free(chunk);
        if (status != HF_OK)
            return error->message;
    }
    return more || server.IsIOError(io) || !self->sale ? "the data is cut short" : NULL;
}

static void *load(vk_io *io, int encoding)
{
    /* What a primary or an earlier run accepted is never too large: only RESTORE is bounded. */
    const bool trusted = server.GetContextFlags(NULL) & (VK_IS_LOADING | VK_IS_REPLICA);
    shop *self = shop_create(trusted ? SIZE_MAX : shop_max_bytes);
    hf_error error;
    const char *fault = encoding == ENCODING_VERSION ? load_chunks(io, self, &error)
                                                     : "it was saved by a later release";
    if (fault) {
        server.Log(NULL, "warning", "Holdfast cannot load a sale: %s", fault);
        shop_destroy(self);
        return NULL;
    }
    const vk_string *name = server.GetKeyNameFromIO(io);
    if (name)
        expiry_adopt(server.GetDbIdFromIO(io), name, self);
    return self;
}

typedef struct log_entry {
    vk_io *io;
    vk_string *name;
} log_entry;

static void emit_chunk(void *context, const char *chunk, size_t size)
{
    const log_entry *to = context;
    server.EmitAOF(to->io, "HF.APPLY", "sb", to->name, chunk, size);
}

static void rewrite(vk_io *io, vk_string *name, void *value)
{
    encode_snapshot(value, emit_chunk, &(log_entry){io, name});
}

/* Leaves out the settled time, which moves on a primary with no effect to replicate. */
static void digest_chunk(void *digest, const char *chunk, size_t size)
{
    reader in = {.next = chunk, .left = size};
    get_u32(&in);
    get_number(&in, UINT64_MAX);
    server.DigestAddStringBuffer(digest, in.next, in.left);
}

static void digest(vk_digest *out, void *value)
{
    encode_snapshot(value, digest_chunk, out);
    server.DigestEndSequence(out);
}

static void copy_chunk(void *context, const char *chunk, size_t size)
{
    shop **twin = context;
    hf_error error;
    if (*twin && apply_chunk(*twin, chunk, size, &error) != HF_OK) {
        shop_destroy(*twin);
        *twin = NULL;
    }
}

static void *copy(vk_string *from, vk_string *to, const void *value)
{
    (void)from;
    (void)to;
    shop *twin = shop_create(SIZE_MAX);
    encode_snapshot(value, copy_chunk, &twin);
    return twin;
}

static size_t measure(const void *value)
{
    return shop_bytes(value);
}

static void destroy(void *value)
{
    shop_destroy(value);
}

bool datatype_register(vk_context *context)
{
    vk_type_methods methods = {
        .version = 3,
        .rdb_load = load,
        .rdb_save = save,
        .aof_rewrite = rewrite,
        .mem_usage = measure,
        .digest = digest,
        .free = destroy,
        .copy = copy,
    };
    shop_type = server.CreateDataType(context, "holdfast1", ENCODING_VERSION, &methods);
    return shop_type != NULL;
}
