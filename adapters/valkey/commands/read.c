/* The commands that only read, and so also run on a replica. */
#include "commands/commands.h"
#include "commands/reply.h"
#include "keyspace/notices.h"
#include "value/encoding.h"
#include "value/lines.h"

static uint64_t ms_until(uint64_t from_ms, uint64_t to_ms)
{
    return to_ms > from_ms ? to_ms - from_ms : 0;
}

static hf_venue_info venue_info(const invocation *self)
{
    hf_venue_info info;
    hf_venue_get_info(hf_sale_venue(self->object->sale), &info);
    return info;
}

void command_inspect(invocation *self)
{
    const hf_hold_id id = take_id(self);
    self->accepts_stale = take_keyword(self, "STALE");
    if (!open_to_read(self))
        return;
    hf_hold hold;
    const hf_status status =
        hf_sale_inspect(self->object->sale, id, &hold, hold_lines, HF_SALE_MAX_LINES);
    if (status != HF_OK) {
        refuse(self, status, NULL);
        return;
    }
    const stored_hold live = stored_hold_at(&hold, hold_lines, self->object->clock_ms);
    server.ReplyWithMap(self->context, 9);
    reply_name(self, "id");
    reply_u64(self, hold.id);
    reply_name(self, "state");
    reply_state(self, hold.state);
    reply_field(self, "revision", hold.revision);
    reply_name(self, "buyer");
    reply_u64(self, hold.buyer);
    reply_name(self, "key");
    reply_u64(self, hold.key);
    reply_field(self, "start_ms", live.start_ms);
    reply_field(self, "deadline_ms", live.deadline_ms);
    reply_field(self, "ms_left", ms_until(self->now_ms, live.deadline_ms));
    reply_name(self, "lines");
    reply_lines(self, hold_lines, hold.line_count);
}

void command_holds(invocation *self)
{
    uint64_t cursor = take_number(self, "the cursor", 0, UINT64_MAX);
    const uint64_t most =
        take_keyword(self, "COUNT") ? take_number(self, "COUNT", 1, HF_SALE_MAX_HOLDS) : 100;
    self->accepts_stale = take_keyword(self, "STALE");
    if (!open_to_read(self))
        return;
    buffer found = {0};
    size_t count = 0;
    for (hf_hold_id id;
         count < most && hf_sale_next_hold(self->object->sale, &cursor, &id) == HF_OK; count++)
        put_fixed64(&found, id);
    server.ReplyWithArray(self->context, 2);
    reply_u64(self, count == most ? cursor : 0);
    server.ReplyWithArray(self->context, (long)count);
    for (reader in = {.next = found.data, .left = found.size}; in.left;)
        reply_u64(self, get_fixed64(&in));
    buffer_free(&found);
}

void command_count(invocation *self)
{
    uint32_t id;
    const hf_scope scope = take_scope(self, &id);
    if (!open_to_read(self))
        return;
    hf_count count;
    const hf_status status = hf_sale_estimate(self->object->sale, scope, id, &count);
    if (status != HF_OK) {
        fail(self, status, "the sale has no such area, quota or category");
        return;
    }
    server.ReplyWithMap(self->context, 4);
    reply_field(self, "limit", count.limit);
    reply_field(self, "free", count.free);
    reply_field(self, "held", count.held);
    reply_field(self, "sold", count.sold);
}

void command_seats(invocation *self)
{
    static const uint8_t letters[] = {
        [HF_SEAT_FREE] = '.', [HF_SEAT_HELD] = 'h', [HF_SEAT_SOLD] = 's', [HF_SEAT_BLOCKED] = 'b'};
    const bool all = self->left == 0;
    const uint32_t first = all ? 0 : take_u32(self, "the first seat");
    uint32_t count = all ? 0 : take_u32(self, "the count of seats");
    if (!open_to_read(self))
        return;
    const uint32_t seats = venue_info(self).seats;
    count = all ? seats : count;
    if (first > seats || count > seats - first) {
        fail(self, HF_INVALID, "the sale has %u seats", seats);
        return;
    }
    uint8_t *states = server.Calloc((size_t)count + 1, 1);
    hf_sale_seat_states(self->object->sale, first, count, states);
    for (uint32_t i = 0; i < count; i++)
        states[i] = letters[states[i]];
    server.ReplyWithStringBuffer(self->context, (const char *)states, count);
    server.Free(states);
}

void command_info(invocation *self)
{
    if (!open_to_read(self))
        return;
    const sale_object *found = self->object;
    const hf_sale_settings *options = &found->settings;
    const hf_venue_info venue = venue_info(self);
    hf_sale_stats stats;
    hf_sale_get_stats(found->sale, &stats);
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        {"seats", venue.seats},
        {"areas", venue.areas},
        {"categories", venue.categories},
        {"quotas", options->quota_count},
        {"tariffs", found->own.has_tariffs ? options->tariff_count : 0},
        {"buyer_limit", options->buyer_limit},
        {"max_lifetime_ms", options->max_lifetime_ms},
        {"max_holds", options->max_holds},
        {"max_lines", options->max_lines},
        {"max_notices", found->own.max_notices},
        {"holds", stats.records_in_use},
        {"grants", stats.grants},
        {"expiries", stats.expiries},
        {"waiting_notice_bytes", outbox_read(&found->outbox).left},
        {"dropped_notices", found->dropped_notices + stats.dropped_notices},
    };
    const size_t count = sizeof fields / sizeof *fields;
    server.ReplyWithMap(self->context, (long)count + 1);
    for (size_t i = 0; i < count; i++)
        reply_field(self, fields[i].name, fields[i].value);
    buffer stream = {0};
    const bool named = found->own.max_notices && notices_stream_name(self->name, &stream);
    reply_name(self, "stream");
    server.ReplyWithStringBuffer(self->context, named ? stream.data : "", stream.size);
    buffer_free(&stream);
}

/* ---- the venue ---- */

void command_find(invocation *self)
{
    const bool is_seat = take_keyword(self, "SEAT");
    const bool is_pool = !is_seat && take_keyword(self, "POOL");
    const bool in_section = is_seat || is_pool || take_keyword(self, "AREA");
    if (!in_section && !take_keyword(self, "CATEGORY"))
        fail(self, HF_INVALID, "expected SEAT, AREA, POOL or CATEGORY");
    const char *section = in_section ? take_text(self, "the section") : NULL;
    const char *row = is_seat ? take_text(self, "the row") : NULL;
    const char *label = is_seat ? take_text(self, "the seat's label") : NULL;
    const char *category = self->left || !in_section ? take_text(self, "the category") : NULL;
    if (!open_to_read(self))
        return;
    const hf_venue *venue = hf_sale_venue(self->object->sale);
    uint32_t id;
    const hf_status status = is_seat ? hf_venue_find_seat(venue, section, category, row, label, &id)
                             : in_section
                                 ? hf_venue_find_area(venue, section, category, is_pool, &id)
                                 : hf_venue_find_category(venue, category, &id);
    if (status == HF_OK)
        server.ReplyWithLongLong(self->context, id);
    else
        fail(self, status, status == HF_NOT_FOUND ? "nothing has that name" : "several match");
}

static void describe_seat(invocation *self, const hf_venue *venue, uint32_t id)
{
    hf_seat_info seat;
    const char *category;
    if (hf_venue_get_seat(venue, id, &seat) != HF_OK) {
        fail(self, HF_INVALID, "there is no seat %u", id);
        return;
    }
    hf_venue_get_category(venue, seat.category, &category);
    server.ReplyWithMap(self->context, 7);
    reply_text_field(self, "section", seat.section);
    reply_text_field(self, "category", category);
    reply_text_field(self, "row", seat.row_name);
    reply_text_field(self, "label", seat.place.label);
    reply_field(self, "area", seat.area);
    reply_name(self, "x");
    server.ReplyWithDouble(self->context, seat.place.x);
    reply_name(self, "y");
    server.ReplyWithDouble(self->context, seat.place.y);
}

static void describe_area(invocation *self, const hf_venue *venue, uint32_t id)
{
    hf_area area;
    if (hf_venue_get_area(venue, id, &area, NULL) != HF_OK) {
        fail(self, HF_INVALID, "there is no area %u", id);
        return;
    }
    server.ReplyWithMap(self->context, 5);
    reply_text_field(self, "section", area.section);
    reply_text_field(self, "category", area.category);
    reply_field(self, "pooled", area.pooled);
    reply_field(self, "units", area.units);
    reply_field(self, "on_request", area.on_request);
}

void command_describe(invocation *self)
{
    const bool is_seat = take_keyword(self, "SEAT");
    if (!is_seat && !take_keyword(self, "AREA"))
        fail(self, HF_INVALID, "expected SEAT or AREA");
    const uint32_t id = take_u32(self, "the seat or area");
    if (open_to_read(self))
        (is_seat ? describe_seat : describe_area)(self, hf_sale_venue(self->object->sale), id);
}
