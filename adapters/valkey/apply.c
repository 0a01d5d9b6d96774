/* Reads the encoding that encoding.h lays out. RESTORE brings a client's bytes here, so every count
 * is bounded before it sizes anything, and the engine judges every value. */
#include "encoding.h"
#include "notices.h"

#include <stdio.h>
#include <string.h>

/* Past any real date, and small enough that no sum of times wraps. */
#define MAX_TIME_MS (UINT64_C(1) << 48)

enum {
    MIN_PLACE_BYTES = 5
};

static hf_status damaged(hf_error *error, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s", what);
    return HF_INVALID;
}

static uint32_t get_count(reader *in, uint32_t most)
{
    return (uint32_t)get_number(in, most);
}

static bool get_flag(reader *in)
{
    return get_number(in, 1);
}

static float get_float(reader *in)
{
    const uint32_t bits = get_u32(in);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

record get_record(reader *in)
{
    record self = {.lines = hold_lines};
    self.hold.id = get_word(in);
    self.hold.state = get_flag(in) ? HF_HOLD_SOLD : HF_HOLD_HELD;
    self.hold.revision = get_u32(in);
    self.hold.buyer = get_number(in, UINT64_MAX);
    self.hold.key = get_number(in, UINT64_MAX);
    self.hold.request_digest = get_word(in);
    self.start_ms = get_number(in, MAX_TIME_MS);
    self.deadline_ms = get_number(in, MAX_TIME_MS);
    self.hold.line_count = get_count(in, HF_SALE_MAX_LINES);
    for (uint32_t i = 0; i < self.hold.line_count; i++) {
        hold_lines[i] = (hf_line){.kind = (hf_line_kind)get_number(in, HF_LINE_POOL)};
        hold_lines[i].id = get_u32(in);
        hold_lines[i].units = get_u32(in);
        hold_lines[i].tariff = get_u32(in);
    }
    return self;
}

/* ---- the definition ---- */

static hf_status get_area(reader *in, hf_venue *venue)
{
    hf_area area = {.section = get_name(in)};
    area.category = get_name(in);
    area.pooled = get_flag(in);
    area.units = get_u32(in);
    area.on_request = get_flag(in);
    return in->failed ? HF_INVALID : hf_venue_add_area(venue, &area, NULL);
}

static hf_status get_row(reader *in, hf_venue *venue, hf_allocator memory)
{
    hf_row row = {.area = get_u32(in)};
    row.name = get_name(in);
    row.seat_count = get_count(in, HF_VENUE_MAX_SEATS);
    if (row.seat_count == 0 || row.seat_count > in->left / MIN_PLACE_BYTES)
        return HF_INVALID;
    const size_t size = row.seat_count * sizeof(hf_place);
    hf_place *places = memory.allocate(memory.context, size);
    if (!places)
        return HF_NO_MEMORY;
    for (uint32_t i = 0; i < row.seat_count; i++) {
        places[i].label = get_name(in);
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
    return get_word(in) == info.fingerprint ? HF_OK : HF_INVALID;
}

static void get_rules(reader *in, rules *self)
{
    self->options.capacity = get_u32(in);
    self->options.buyer_limit = get_u32(in);
    self->options.max_lifetime_ms = get_u32(in);
    self->options.max_holds = get_u32(in);
    self->options.max_lines = get_u32(in);
    self->max_notices = get_u32(in);
    for (uint32_t left = get_count(in, HF_SALE_MAX_QUOTAS); left; left--)
        rules_add_quota(self, get_u32(in));
    for (uint32_t tariffs = get_count(in, HF_SALE_MAX_TARIFFS); tariffs; tariffs--) {
        rules_add_tariff(self);
        for (uint32_t left = get_count(in, self->options.quota_count); left; left--)
            rules_add_tariff_quota(self, get_u32(in));
    }
}

static hf_status apply_define(shop *self, reader *in, uint64_t at_ms, hf_error *error)
{
    const hf_allocator memory = shop_allocator(self);
    hf_venue *venue = NULL;
    hf_status status = hf_venue_create_with(&memory, &venue);
    if (status == HF_OK)
        status = get_venue(in, venue, memory);
    if (status == HF_OK) {
        get_rules(in, &self->rules);
        status = in->failed ? HF_INVALID : shop_start(self, venue, at_ms, error);
    }
    hf_venue_destroy(venue);
    return status;
}

/* ---- changes ---- */

static hf_status apply_hold(shop *self, reader *in, hf_error *error)
{
    record stored = get_record(in);
    if (in->failed)
        return HF_INVALID;
    const uint64_t at_ms = self->settled_ms;
    hf_hold *hold = &stored.hold;
    hold->venue_fingerprint = self->fingerprint;
    hold->age_ms = at_ms > stored.start_ms ? at_ms - stored.start_ms : 0;
    if (hold->state == HF_HOLD_HELD) {
        /* At least 1, so that the hold waits for a primary to expire it. */
        const uint64_t ms_left = stored.deadline_ms > at_ms ? stored.deadline_ms - at_ms : 1;
        hold->ms_left = ms_left < UINT32_MAX ? (uint32_t)ms_left : UINT32_MAX;
    }
    shop_note_hold(self, hold);
    return hf_sale_restore(self->sale, hold, stored.lines, error);
}

static hf_status apply_end(shop *self, reader *in)
{
    const hf_hold_id id = get_word(in);
    const hf_status status = hf_sale_release(self->sale, id, HF_ANY_REVISION);
    return status == HF_ALREADY_SOLD ? hf_sale_cancel(self->sale, id, HF_ANY_REVISION) : status;
}

static hf_status apply_lapse(shop *self, reader *in)
{
    const record lapsed = get_record(in);
    if (in->failed)
        return HF_INVALID;
    /* A snapshot has the notice without the hold. */
    const hf_status status = hf_sale_release(self->sale, lapsed.hold.id, HF_ANY_REVISION);
    if (status != HF_OK && status != HF_GONE)
        return status;
    notices_add(self, &lapsed);
    return HF_OK;
}

static hf_status apply_limit(shop *self, reader *in)
{
    const hf_scope scope = (hf_scope)get_number(in, HF_SCOPE_CATEGORY);
    const uint32_t id = get_u32(in);
    const uint32_t limit = get_u32(in);
    return in->failed ? HF_INVALID : shop_set_limit(self, scope, id, limit);
}

static hf_status apply_block(shop *self, reader *in, bool block)
{
    const uint32_t seat = get_u32(in);
    if (in->failed)
        return HF_INVALID;
    return block ? hf_sale_block(self->sale, seat) : hf_sale_unblock(self->sale, seat);
}

static hf_status apply_entry(shop *self, reader *in, uint64_t at_ms, hf_error *error)
{
    const uint32_t kind = get_u32(in);
    if ((kind == ENTRY_DEFINE) != (self->sale == NULL))
        return damaged(error, "a sale must be defined first, and once");
    switch (kind) {
    case ENTRY_DEFINE:
        return apply_define(self, in, at_ms, error);
    case ENTRY_HOLD:
        return apply_hold(self, in, error);
    case ENTRY_END:
        return apply_end(self, in);
    case ENTRY_LAPSE:
        return apply_lapse(self, in);
    case ENTRY_DELIVERED:
        notices_forget(self, get_u32(in));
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

hf_status apply_chunk(shop *self, const char *chunk, size_t size, hf_error *error)
{
    reader in = {.next = chunk, .left = size};
    if (get_u32(&in) != ENCODING_VERSION)
        return damaged(error, "the encoding is of a version that this release cannot read");
    const uint64_t at_ms = get_number(&in, MAX_TIME_MS);
    if (self->sale && !in.failed)
        shop_rest_at(self, at_ms);
    error->message[0] = '\0';
    hf_status status;
    do
        status = apply_entry(self, &in, at_ms, error);
    while (status == HF_OK && in.left);
    if (in.failed)
        return damaged(error, "an entry is cut short or has a number out of range");
    if (status != HF_OK && !error->message[0])
        damaged(error, "an entry does not fit the sale");
    return status;
}
