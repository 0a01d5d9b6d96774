#include "value/snapshot.h"

#include "value/encoding.h"
#include "value/lines.h"

#include <string.h>

typedef struct snapshot {
    const sale_object *object;
    const hf_venue *venue;
    hf_venue_info info;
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

static void put_float(buffer *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_varint(out, bits);
}

static void put_row(buffer *out, const hf_venue *venue, uint32_t id)
{
    hf_row row;
    hf_venue_get_row(venue, id, &row, NULL);
    put_varint(out, row.area);
    put_string(out, row.name);
    put_varint(out, row.seat_count);
    for (uint32_t i = 0; i < row.seat_count; i++) {
        const hf_place *place = &row.places[i];
        put_string(out, place->label);
        put_varint(out, place->rank);
        put_varint(out, place->aisle_before);
        put_float(out, place->x);
        put_float(out, place->y);
    }
}

static void put_venue(buffer *out, const hf_venue *venue, const hf_venue_info *info)
{
    put_varint(out, info->areas);
    for (uint32_t i = 0; i < info->areas; i++) {
        hf_area area;
        hf_venue_get_area(venue, i, &area, NULL);
        put_string(out, area.section);
        put_string(out, area.category);
        put_varint(out, area.pooled);
        put_varint(out, area.pooled ? area.units : 0);
        put_varint(out, area.on_request);
    }
    put_varint(out, info->rows);
    for (uint32_t i = 0; i < info->rows; i++)
        put_row(out, venue, i);
    put_fixed64(out, info->fingerprint);
}

static void put_settings(buffer *out, const settings *self)
{
    const hf_sale_options *options = &self->options;
    put_varint(out, options->capacity);
    put_varint(out, options->buyer_limit);
    put_varint(out, options->max_lifetime_ms);
    put_varint(out, options->max_holds);
    put_varint(out, options->max_lines);
    put_varint(out, self->max_notices);
    put_varint(out, options->quota_count);
    for (uint32_t i = 0; i < options->quota_count; i++)
        put_varint(out, options->quota_limits[i]);
    put_varint(out, options->tariff_count);
    for (uint32_t i = 0; i < options->tariff_count; i++) {
        put_varint(out, options->tariffs[i].quota_count);
        for (uint32_t k = 0; k < options->tariffs[i].quota_count; k++)
            put_varint(out, options->tariffs[i].quotas[k]);
    }
}

static void add_limit(snapshot *self, hf_scope scope, uint32_t id)
{
    hf_count count = {.limit = HF_NO_LIMIT};
    if (scope != HF_SCOPE_SALE || self->object->has_capacity)
        hf_sale_estimate(self->object->sale, scope, id, &count);
    put_limit(snapshot_add(self, ENTRY_LIMIT), scope, id, count.limit);
}

static void add_limits(snapshot *self)
{
    const hf_sale_options *options = &self->object->settings.options;
    if (self->object->has_capacity || options->capacity)
        add_limit(self, HF_SCOPE_SALE, 0);
    for (uint32_t i = 0; i < options->quota_count; i++)
        add_limit(self, HF_SCOPE_QUOTA, i);
    for (uint32_t i = 0; i < self->info.areas; i++) {
        hf_area area;
        hf_venue_get_area(self->venue, i, &area, NULL);
        if (area.pooled)
            add_limit(self, HF_SCOPE_AREA, i);
    }
}

static void add_blocks(snapshot *self)
{
    uint8_t states[4096];
    for (uint32_t first = 0; first < self->info.seats; first += sizeof states) {
        const uint32_t left = self->info.seats - first;
        const uint32_t count = left < sizeof states ? left : sizeof states;
        hf_sale_seat_states(self->object->sale, first, count, states);
        for (uint32_t i = 0; i < count; i++)
            if (states[i] == HF_SEAT_BLOCKED)
                put_varint(snapshot_add(self, ENTRY_BLOCK), first + i);
    }
}

static void add_outbox(snapshot *self)
{
    reader in = outbox_read(&self->object->outbox);
    while (in.left) {
        const stored_hold lapsed = get_stored_hold(&in);
        put_stored_hold(snapshot_add(self, ENTRY_EXPIRE), &lapsed);
    }
}

static void add_holds(snapshot *self)
{
    hf_sale *sale = self->object->sale;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;) {
        hf_hold hold;
        if (hf_sale_inspect(sale, id, &hold, hold_lines, HF_SALE_MAX_LINES) != HF_OK)
            continue;
        const stored_hold live = stored_hold_at(&hold, hold_lines, self->object->clock_ms);
        put_stored_hold(snapshot_add(self, ENTRY_HOLD), &live);
    }
}

static void add_sale(snapshot *self)
{
    self->venue = hf_sale_venue(self->object->sale);
    hf_venue_get_info(self->venue, &self->info);
    put_venue(snapshot_add(self, ENTRY_DEFINE), self->venue, &self->info);
    put_settings(&self->frame, &self->object->settings);
    add_limits(self);
    add_blocks(self);
    add_outbox(self);
    add_holds(self);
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
