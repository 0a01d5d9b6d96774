/* RESTORE brings a client's bytes here, so nothing in them is trusted. Every count is checked
 * against a bound before it sizes anything, and the engine validates every value. */
#include "value/apply.h"

#include "value/encoding.h"

#include <stdio.h>
#include <string.h>

enum {
    MIN_PLACE_BYTES = 5
};

static hf_status damaged(hf_error *error, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s", what);
    return HF_INVALID;
}

static float get_float(reader *in)
{
    const uint32_t bits = get_u32(in);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* ---- the definition ---- */

static hf_status get_area(reader *in, hf_venue *venue)
{
    hf_area area = {.section = get_string(in)};
    area.category = get_string(in);
    area.pooled = get_flag(in);
    area.units = get_u32(in);
    area.on_request = get_flag(in);
    return in->failed ? HF_INVALID : hf_venue_add_area(venue, &area, NULL);
}

static hf_status get_row(reader *in, hf_venue *venue, hf_allocator memory)
{
    hf_row row = {.area = get_u32(in)};
    row.name = get_string(in);
    row.seat_count = get_count(in, HF_VENUE_MAX_SEATS);
    if (row.seat_count == 0 || row.seat_count > in->left / MIN_PLACE_BYTES)
        return HF_INVALID;
    const size_t size = row.seat_count * sizeof(hf_place);
    hf_place *places = memory.allocate(memory.context, size);
    if (!places)
        return HF_NO_MEMORY;
    for (uint32_t i = 0; i < row.seat_count; i++) {
        places[i].label = get_string(in);
        places[i].rank = get_u32(in);
        places[i].aisle_before = get_flag(in);
        places[i].x = get_float(in);
        places[i].y = get_float(in);
    }
    row.places = places;
    const hf_status status = in->failed ? HF_INVALID : hf_venue_add_row(venue, &row, NULL);
    memory.release(memory.context, places, size);
    return status;
}

static hf_status get_venue(reader *in, hf_venue *venue, hf_allocator memory)
{
    hf_status status = HF_OK;
    for (uint32_t left = get_count(in, HF_VENUE_MAX_AREAS); left && status == HF_OK; left--)
        status = get_area(in, venue);
    for (uint32_t left = get_count(in, HF_VENUE_MAX_SEATS); left && status == HF_OK; left--)
        status = get_row(in, venue, memory);
    if (status != HF_OK)
        return status;
    hf_venue_info info;
    hf_venue_get_info(venue, &info);
    return get_fixed64(in) == info.fingerprint ? HF_OK : HF_INVALID;
}

static void get_settings(reader *in, settings *self)
{
    self->options.capacity = get_u32(in);
    self->options.buyer_limit = get_u32(in);
    self->options.max_lifetime_ms = get_u32(in);
    self->options.max_holds = get_u32(in);
    self->options.max_lines = get_u32(in);
    self->max_notices = get_u32(in);
    for (uint32_t left = get_count(in, HF_SALE_MAX_QUOTAS); left; left--)
        settings_add_quota(self, get_u32(in));
    for (uint32_t tariffs = get_count(in, HF_SALE_MAX_TARIFFS); tariffs; tariffs--) {
        settings_add_tariff(self);
        for (uint32_t left = get_count(in, self->options.quota_count); left; left--)
            settings_add_tariff_quota(self, get_u32(in));
    }
}

static hf_status apply_define(sale_object *self, reader *in, uint64_t at_ms, hf_error *error)
{
    const hf_allocator memory = sale_object_allocator(self);
    hf_venue *venue = NULL;
    hf_status status = hf_venue_create_with(&memory, &venue);
    if (status == HF_OK)
        status = get_venue(in, venue, memory);
    if (status == HF_OK) {
        get_settings(in, &self->settings);
        status = in->failed ? HF_INVALID : sale_object_start(self, venue, at_ms, error);
    }
    hf_venue_destroy(venue);
    return status;
}

/* ---- changes ---- */

static hf_status apply_hold(sale_object *self, reader *in, hf_error *error)
{
    stored_hold stored = get_stored_hold(in);
    if (in->failed)
        return HF_INVALID;
    const uint64_t at_ms = self->clock_ms;
    hf_hold *hold = &stored.hold;
    hold->venue_fingerprint = self->fingerprint;
    hold->age_ms = at_ms > stored.start_ms ? at_ms - stored.start_ms : 0;
    if (hold->state == HF_HOLD_HELD) {
        /* At least 1: with 0 the engine would expire the hold here, which only a primary may do. */
        const uint64_t ms_left = stored.deadline_ms > at_ms ? stored.deadline_ms - at_ms : 1;
        hold->ms_left = ms_left < UINT32_MAX ? (uint32_t)ms_left : UINT32_MAX;
    }
    sale_object_track_deadline(self, hold);
    return hf_sale_restore(self->sale, hold, stored.lines, error);
}

static hf_status apply_end(sale_object *self, reader *in)
{
    const hf_hold_id id = get_fixed64(in);
    const hf_status status = hf_sale_release(self->sale, id, HF_ANY_REVISION);
    return status == HF_ALREADY_SOLD ? hf_sale_cancel(self->sale, id, HF_ANY_REVISION) : status;
}

static hf_status apply_expire(sale_object *self, reader *in)
{
    const stored_hold lapsed = get_stored_hold(in);
    if (in->failed)
        return HF_INVALID;
    /* HF_GONE is normal in a snapshot, which has the waiting notice but no longer the hold. */
    const hf_status status = hf_sale_release(self->sale, lapsed.hold.id, HF_ANY_REVISION);
    if (status != HF_OK && status != HF_GONE)
        return status;
    sale_object_add_notice(self, &lapsed);
    return HF_OK;
}

static hf_status apply_limit(sale_object *self, reader *in)
{
    const hf_scope scope = (hf_scope)get_varint(in, HF_SCOPE_CATEGORY);
    const uint32_t id = get_u32(in);
    const uint32_t limit = get_u32(in);
    return in->failed ? HF_INVALID : sale_object_set_limit(self, scope, id, limit);
}

static hf_status apply_block(sale_object *self, reader *in, bool block)
{
    const uint32_t seat = get_u32(in);
    if (in->failed)
        return HF_INVALID;
    return block ? hf_sale_block(self->sale, seat) : hf_sale_unblock(self->sale, seat);
}

static hf_status apply_entry(sale_object *self, reader *in, uint64_t at_ms, hf_error *error)
{
    const uint32_t kind = get_u32(in);
    if (self->stopped)
        return damaged(error, "an entry follows the one that stops the sale");
    if (kind == ENTRY_STOPPED) {
        sale_object_stop(self, get_string(in));
        return HF_OK;
    }
    if ((kind == ENTRY_DEFINE) != (self->sale == NULL))
        return damaged(error, "a sale must be defined first, and once");
    switch (kind) {
    case ENTRY_DEFINE:
        return apply_define(self, in, at_ms, error);
    case ENTRY_HOLD:
        return apply_hold(self, in, error);
    case ENTRY_END:
        return apply_end(self, in);
    case ENTRY_EXPIRE:
        return apply_expire(self, in);
    case ENTRY_DELIVERED:
        outbox_remove(&self->outbox, get_u32(in));
        return HF_OK;
    case ENTRY_LIMIT:
        return apply_limit(self, in);
    case ENTRY_BLOCK:
    case ENTRY_UNBLOCK:
        return apply_block(self, in, kind == ENTRY_BLOCK);
    default:
        return damaged(error, "an entry is of an unknown kind");
    }
}

hf_status apply_frame(sale_object *self, const char *frame, size_t size, hf_error *error)
{
    reader in = {.next = frame, .left = size};
    if (get_u32(&in) != ENCODING_VERSION)
        return damaged(error, "the encoding is of a version that this release cannot read");
    const uint64_t at_ms = get_varint(&in, MAX_TIME_MS);
    if (self->sale && !in.failed)
        sale_object_set_clock(self, at_ms);
    error->message[0] = '\0';
    hf_status status;
    do
        status = apply_entry(self, &in, at_ms, error);
    while (status == HF_OK && in.left);
    if (in.failed)
        return damaged(error, "an entry is cut short or has a number out of range");
    if (status != HF_OK && !error->message[0])
        snprintf(error->message, sizeof error->message, "an entry does not fit the sale (%s)",
                 hf_status_name(status));
    return status;
}
