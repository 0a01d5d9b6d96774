#include "value/snapshot.h"

#include "value/encoding.h"

typedef struct snapshot {
    const sale_object *object;
    buffer frame;
    frame_sink *sink;
    void *context;
} snapshot;

static buffer *snapshot_add(snapshot *self, entry_kind kind)
{
    if (self->frame.size >= FRAME_BYTES) {
        self->sink(self->context, self->frame.data, self->frame.size);
        self->frame.size = 0;
    }
    return begin_entry(&self->frame, self->object->clock_ms, kind);
}

static void add_outbox(snapshot *self, topic about, entry_kind kind)
{
    reader in = outbox_read(&self->object->outboxes[about]);
    while (in.left) {
        const stored_hold notice = get_stored_hold(&in);
        put_stored_hold(snapshot_add(self, kind), &notice);
    }
}

static void add_sale(snapshot *self)
{
    put_own_settings(snapshot_add(self, ENTRY_IMAGE), &self->object->own);
    sale_object_save(self->object, &self->frame);
    add_outbox(self, TOPIC_EXPIRED, ENTRY_NOTICE);
    add_outbox(self, TOPIC_OFFERS, ENTRY_OFFER);
}

void snapshot_write(const sale_object *self, frame_sink *sink, void *context)
{
    snapshot out = {.object = self, .sink = sink, .context = context};
    if (self->sale)
        add_sale(&out);
    if (self->stopped)
        put_string(snapshot_add(&out, ENTRY_STOPPED), self->stop_cause.message);
    sink(context, out.frame.data, out.frame.size);
    buffer_free(&out.frame);
}
