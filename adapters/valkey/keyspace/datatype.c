#include "keyspace/datatype.h"

#include "keyspace/expiry.h"
#include "keyspace/keys.h"
#include "value/apply.h"
#include "value/digest.h"
#include "value/encoding.h"
#include "value/snapshot.h"

/* For opening keys while a value loads, when the server offers no context that can. */
static vk_context *lookup_context;

/* A saved sale is a list of frames: the number 1 before each frame, and a 0 at the end. */
static void save_frame(void *io, const char *frame, size_t size)
{
    server.SaveUnsigned(io, 1);
    server.SaveStringBuffer(io, frame, size);
}

static void save(vk_io *io, void *value)
{
    snapshot_write(value, save_frame, io);
    server.SaveUnsigned(io, 0);
}

/* True if this load has to give a value even without the memory for it. That is so for a RESTORE
 * that has already succeeded on the primary, or in an earlier run: refusing it would leave in
 * service the sale that it replaced. A saved file is still refused, so that no later save
 * overwrites it. */
static bool must_load(vk_io *io)
{
    const int flags = server.GetContextFlags(NULL);
    if (!(flags & VK_IS_LOADING))
        return flags & VK_IS_REPLICA;
    /* A saved file has each key once, so if the key exists, this is a RESTORE in the log. */
    const vk_string *loading = server.GetKeyNameFromIO(io);
    if (!loading || server.SelectDb(lookup_context, server.GetDbIdFromIO(io)) != VK_OK)
        return false;
    /* OpenKey retains the name, which the server forbids for one on its own stack. */
    vk_string *name = server_copy_string(loading);
    const bool exists = key_find_sale(lookup_context, name, VK_OPEN_READ | VK_OPEN_NO_TOUCH, NULL);
    server.FreeString(NULL, name);
    return exists;
}

/* Returns NULL, or what is wrong. */
static const char *load_frames(vk_io *io, sale_object *self, hf_error *error)
{
    bool skipping = false;
    uint64_t more;
    while ((more = server.LoadUnsigned(io)) == 1 && !server.IsIOError(io)) {
        size_t size;
        char *frame = server.LoadStringBuffer(io, &size);
        if (server.IsIOError(io))
            break;
        const hf_status status = skipping ? HF_OK : apply_frame(self, frame, size, error);
        server.Free(frame);
        if (status == HF_NO_MEMORY && must_load(io)) {
            sale_object_stop(self, error->message);
            skipping = true;
        } else if (status != HF_OK) {
            return error->message;
        }
    }
    return more || server.IsIOError(io) || !(self->sale || self->stopped) ? "the data is cut short"
                                                                          : NULL;
}

static void *load(vk_io *io, int encoding)
{
    /* max-sale-bytes bounds only a client's RESTORE. A sale that this node's primary, or an earlier
     * run of this node, has accepted must load whatever its size. */
    const bool trusted = server.GetContextFlags(NULL) & (VK_IS_LOADING | VK_IS_REPLICA);
    sale_object *self = sale_object_create(trusted ? SIZE_MAX : max_sale_bytes);
    hf_error error;
    const char *fault = encoding <= ENCODING_VERSION ? load_frames(io, self, &error)
                                                     : "it was saved by a later release";
    if (fault) {
        server.Log(NULL, "warning", "Holdfast cannot load a sale: %s", fault);
        sale_object_destroy(self);
        return NULL;
    }
    const vk_string *name = server.GetKeyNameFromIO(io);
    if (self->stopped)
        key_log_stopped(name, self);
    if (name)
        expiry_start_timer(server.GetDbIdFromIO(io), name, self);
    return self;
}

typedef struct log_entry {
    vk_io *io;
    vk_string *name;
} log_entry;

static void emit_frame(void *context, const char *frame, size_t size)
{
    const log_entry *to = context;
    server.EmitAOF(to->io, "HF.APPLY", "sb", to->name, frame, size);
}

static void rewrite(vk_io *io, vk_string *name, void *value)
{
    snapshot_write(value, emit_frame, &(log_entry){io, name});
}

static void digest(vk_digest *out, void *value)
{
    buffer state = {0};
    digest_write(value, &state);
    server.DigestAddStringBuffer(out, state.data, state.size);
    server.DigestEndSequence(out);
    buffer_free(&state);
}

static void copy_frame(void *context, const char *frame, size_t size)
{
    sale_object *made = context;
    hf_error error;
    if (!made->stopped && apply_frame(made, frame, size, &error) != HF_OK)
        sale_object_stop(made, error.message);
}

/* A client's COPY that fails gets an error. One that has already succeeded on the primary, or in an
 * earlier run, leaves a stopped sale. */
static void *copy(vk_string *from, vk_string *to, const void *value)
{
    (void)from;
    const sale_object *original = value;
    sale_object *made = sale_object_create(SIZE_MAX);
    snapshot_write(original, copy_frame, made);
    if (!made->stopped)
        return made;
    if (original->stopped || server.GetContextFlags(NULL) & (VK_IS_LOADING | VK_IS_REPLICA)) {
        key_log_stopped(to, made);
        return made;
    }
    sale_object_destroy(made);
    return NULL;
}

static size_t measure(const void *value)
{
    return sale_object_bytes(value);
}

static void destroy(void *value)
{
    sale_object_destroy(value);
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
    lookup_context = server.GetDetachedThreadSafeContext(context);
    sale_type = server.CreateDataType(context, "holdfast1", ENCODING_VERSION, &methods);
    return sale_type != NULL;
}
