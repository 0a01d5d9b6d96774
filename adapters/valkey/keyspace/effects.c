#include "keyspace/effects.h"

#include "value/snapshot.h"

static buffer effects;

typedef struct destination {
    vk_context *context;
    vk_string *name;
} destination;

static void replicate(void *context, const char *frame, size_t size)
{
    const destination *to = context;
    server.Replicate(to->context, "HF.APPLY", "sb", to->name, frame, size);
}

buffer *effect_add(const sale_object *self, entry_kind kind)
{
    return begin_entry(&effects, self->clock_ms, kind);
}

bool effects_are_large(void)
{
    return effects.size >= FRAME_BYTES;
}

void effects_send(vk_context *context, vk_string *name)
{
    if (effects.size == 0)
        return;
    replicate(&(destination){context, name}, effects.data, effects.size);
    effects.size = 0;
    server.SignalModifiedKey(context, name);
}

void effects_send_snapshot(vk_context *context, vk_string *name, const sale_object *self)
{
    snapshot_write(self, replicate, &(destination){context, name});
}
