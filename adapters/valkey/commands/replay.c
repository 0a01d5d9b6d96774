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
    if (!found)
        key_store_sale(self->context, self->name, target);
    /* Also an effect that fails or is ignored goes into this node's own log. A replay of that log
     * then either applies all of them, or stops the sale again. */
    server.ReplicateVerbatim(self->context);
    if (target->stopped) {
        reply_ok(self);
        return;
    }

    hf_error error;
    const hf_status status = apply_frame(target, frame, size, &error);
    if (status != HF_OK)
        sale_object_stop(target, error.message);
    if (target->stopped)
        key_log_stopped(self->name, target);
    expiry_schedule(self->context, self->name, target, server_now_ms());
    /* The error is what makes the server act on its propagation-error-behavior setting. */
    if (status == HF_OK)
        reply_ok(self);
    else
        fail_stopped(self, target);
}
