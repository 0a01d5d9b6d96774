/* HF.APPLY, by which a replica or a replay of the log receives a primary's effects. */
#include "commands/commands.h"
#include "commands/reply.h"
#include "keyspace/expiry.h"
#include "keyspace/keys.h"
#include "value/apply.h"

void command_apply(invocation *self)
{
    size_t size;
    const char *frame = take_bytes(self, "the effect", &size);
    if (!server_is_replaying(self->context)) {
        fail(self, HF_INVALID, "HF.APPLY is only for replication and the append-only log");
        return;
    }
    bool exists;
    sale_object *found = key_find_sale(self->context, self->name, VK_OPEN_WRITE, &exists);
    if (exists && !found) {
        fail_verbatim(self, WRONG_TYPE);
        return;
    }
    sale_object *target = found ? found : sale_object_create(SIZE_MAX);
    hf_error error;
    const hf_status status = apply_frame(target, frame, size, &error);
    if (status != HF_OK) {
        server.Log(self->context, "warning", "cannot apply an effect: %s", error.message);
        fail(self, status, "%s", error.message);
        sale_object_destroy(found ? NULL : target);
        return;
    }
    if (!found)
        key_store_sale(self->context, self->name, target);
    expiry_schedule(self->context, self->name, target, server_now_ms());
    server.ReplicateVerbatim(self->context);
    reply_ok(self);
}
