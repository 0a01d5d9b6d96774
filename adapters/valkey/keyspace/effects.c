#include "keyspace/effects.h"

#include "value/lines.h"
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

buffer *effect_add(sale_object *self, entry_kind kind)
{
    self->offers_due = self->own.offer_ttl_ms != 0;
    return begin_entry(&effects, self->clock_ms, kind);
}

void effect_hold(sale_object *self, const hf_hold *hold)
{
    const stored_hold live = stored_hold_at(hold, hold_lines, self->clock_ms);
    put_stored_hold(effect_add(self, ENTRY_HOLD), &live);
    sale_object_track_deadline(self, hold);
}

void effect_end(sale_object *self, hf_hold_id id)
{
    put_fixed64(effect_add(self, ENTRY_END), id);
}

uint32_t effect_limit(sale_object *self, hf_scope scope, uint32_t id)
{
    uint32_t limit = HF_NO_LIMIT;
    hf_sale_get_limit(self->sale, scope, id, &limit);
    put_limit(effect_add(self, ENTRY_LIMIT), scope, id, limit);
    return limit;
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
