/* Writes the encoding that encoding.h lays out. */
#include "encoding.h"

#include <string.h>

static buffer effects;

record record_at(const hf_hold *hold, const hf_line *lines, uint64_t at_ms)
{
    return (record){
        .hold = *hold,
        .start_ms = hold->age_ms < at_ms ? at_ms - hold->age_ms : 0,
        .deadline_ms = hold->state == HF_HOLD_HELD ? at_ms + hold->ms_left : 0,
        .lines = lines,
    };
}

void put_record(buffer *out, const record *self)
{
    put_word(out, self->hold.id);
    put_number(out, self->hold.state == HF_HOLD_SOLD);
    put_number(out, self->hold.revision);
    put_number(out, self->hold.buyer);
    put_number(out, self->hold.key);
    put_word(out, self->hold.request_digest);
    put_number(out, self->start_ms);
    put_number(out, self->deadline_ms);
    put_number(out, self->hold.line_count);
    for (uint32_t i = 0; i < self->hold.line_count; i++) {
        put_number(out, self->lines[i].kind);
        put_number(out, self->lines[i].id);
        put_number(out, self->lines[i].units);
        put_number(out, self->lines[i].tariff);
    }
}

void put_limit(buffer *out, hf_scope scope, uint32_t id, uint32_t limit)
{
    put_number(out, scope);
    put_number(out, id);
    put_number(out, limit);
}

static buffer *begin_entry(buffer *chunk, const shop *self, entry_kind kind)
{
    if (chunk->size == 0) {
        put_number(chunk, ENCODING_VERSION);
        put_number(chunk, self->settled_ms);
    }
    put_number(chunk, kind);
    return chunk;
}

/* ---- snapshots ---- */

typedef struct snapshot {
    const shop *shop;
    const hf_venue *venue;
    hf_venue_info info;
    buffer chunk;
    chunk_sink *sink;
    void *context;
} snapshot;

static buffer *snapshot_add(snapshot *self, entry_kind kind)
{
    if (self->chunk.size >= CHUNK_BYTES) {
        self->sink(self->context, self->chunk.data, self->chunk.size);
        self->chunk.size = 0;
    }
    return begin_entry(&self->chunk, self->shop, kind);
}

static void put_float(buffer *out, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_number(out, bits);
}

static void put_row(buffer *out, const hf_venue *venue, uint32_t id)
{
    hf_row row;
    hf_venue_get_row(venue, id, &row, NULL);
    put_number(out, row.area);
    put_name(out, row.name);
    put_number(out, row.seat_count);
    for (uint32_t i = 0; i < row.seat_count; i++) {
        const hf_place *place = &row.places[i];
        put_name(out, place->label);
        put_number(out, place->rank);
        put_number(out, place->aisle_before);
        put_float(out, place->x);
        put_float(out, place->y);
    }
}

static void put_venue(buffer *out, const hf_venue *venue, const hf_venue_info *info)
{
    put_number(out, info->areas);
    for (uint32_t i = 0; i < info->areas; i++) {
        hf_area area;
        hf_venue_get_area(venue, i, &area, NULL);
        put_name(out, area.section);
        put_name(out, area.category);
        put_number(out, area.pooled);
        put_number(out, area.pooled ? area.units : 0);
        put_number(out, area.on_request);
    }
    put_number(out, info->rows);
    for (uint32_t i = 0; i < info->rows; i++)
        put_row(out, venue, i);
    put_word(out, info->fingerprint);
}

static void put_rules(buffer *out, const rules *self)
{
    const hf_sale_options *options = &self->options;
    put_number(out, options->capacity);
    put_number(out, options->buyer_limit);
    put_number(out, options->max_lifetime_ms);
    put_number(out, options->max_holds);
    put_number(out, options->max_lines);
    put_number(out, self->max_notices);
    put_number(out, options->quota_count);
    for (uint32_t i = 0; i < options->quota_count; i++)
        put_number(out, options->quota_limits[i]);
    put_number(out, options->tariff_count);
    for (uint32_t i = 0; i < options->tariff_count; i++) {
        put_number(out, options->tariffs[i].quota_count);
        for (uint32_t k = 0; k < options->tariffs[i].quota_count; k++)
            put_number(out, options->tariffs[i].quotas[k]);
    }
}

static void add_limit(snapshot *self, hf_scope scope, uint32_t id)
{
    hf_count count = {.limit = HF_NO_LIMIT};
    if (scope != HF_SCOPE_SALE || self->shop->has_capacity)
        hf_sale_estimate(self->shop->sale, scope, id, &count);
    put_limit(snapshot_add(self, ENTRY_LIMIT), scope, id, count.limit);
}

static void add_limits(snapshot *self)
{
    const hf_sale_options *options = &self->shop->rules.options;
    if (self->shop->has_capacity || options->capacity)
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
        hf_sale_seat_states(self->shop->sale, first, count, states);
        for (uint32_t i = 0; i < count; i++)
            if (states[i] == HF_SEAT_BLOCKED)
                put_number(snapshot_add(self, ENTRY_BLOCK), first + i);
    }
}

static void add_outbox(snapshot *self)
{
    reader in = {.next = self->shop->outbox.data, .left = self->shop->outbox.size};
    while (in.left) {
        const record lapsed = get_record(&in);
        put_record(snapshot_add(self, ENTRY_LAPSE), &lapsed);
    }
}

static void add_holds(snapshot *self)
{
    hf_sale *sale = self->shop->sale;
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(sale, &cursor, &id) == HF_OK;) {
        hf_hold hold;
        if (hf_sale_inspect(sale, id, &hold, hold_lines, HF_SALE_MAX_LINES) != HF_OK)
            continue;
        const record live = record_at(&hold, hold_lines, self->shop->settled_ms);
        put_record(snapshot_add(self, ENTRY_HOLD), &live);
    }
}

void encode_snapshot(const shop *self, chunk_sink *sink, void *context)
{
    snapshot out = {
        .shop = self, .venue = hf_sale_venue(self->sale), .sink = sink, .context = context};
    hf_venue_get_info(out.venue, &out.info);
    put_venue(snapshot_add(&out, ENTRY_DEFINE), out.venue, &out.info);
    put_rules(&out.chunk, &self->rules);
    add_limits(&out);
    add_blocks(&out);
    add_outbox(&out);
    add_holds(&out);
    sink(context, out.chunk.data, out.chunk.size);
    buffer_free(&out.chunk);
}

/* ---- effects ---- */

typedef struct destination {
    vk_context *context;
    vk_string *name;
} destination;

static void replicate(void *context, const char *chunk, size_t size)
{
    const destination *to = context;
    server.Replicate(to->context, "HF.APPLY", "sb", to->name, chunk, size);
}

buffer *effect_add(const shop *self, entry_kind kind)
{
    return begin_entry(&effects, self, kind);
}

bool effects_are_large(void)
{
    return effects.size >= CHUNK_BYTES;
}

void effects_send(vk_context *context, vk_string *name)
{
    if (effects.size == 0)
        return;
    replicate(&(destination){context, name}, effects.data, effects.size);
    effects.size = 0;
    server.SignalModifiedKey(context, name);
}

void effects_send_snapshot(vk_context *context, vk_string *name, const shop *self)
{
    encode_snapshot(self, replicate, &(destination){context, name});
}
