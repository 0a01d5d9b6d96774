/* The commands that read a sale's state. They also run on a replica. */
#include "commands/commands.h"
#include "commands/reply.h"
#include "keyspace/notices.h"
#include "value/encoding.h"
#include "value/lines.h"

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
    reply_hold(self, &hold);
}

void command_holder(invocation *self)
{
    const uint32_t seat = take_u32(self, "the seat");
    if (!open_to_read(self))
        return;
    hf_hold_id id;
    hf_hold hold;
    hf_status status = hf_sale_seat_holder(self->object->sale, seat, &id);
    if (status == HF_OK)
        status = hf_sale_inspect(self->object->sale, id, &hold, hold_lines, HF_SALE_MAX_LINES);
    if (status == HF_OK)
        reply_hold(self, &hold);
    else if (status == HF_INVALID)
        fail(self, status, "there is no seat %u", seat);
    else
        server.ReplyWithNull(self->context);
}

void command_holds(invocation *self)
{
    uint64_t cursor = take_number(self, "the cursor", 0, UINT64_MAX);
    const uint64_t most =
        take_keyword(self, "COUNT") ? take_number(self, "COUNT", 1, HF_SALE_MAX_HOLDS) : 100;
    const bool has_buyer = take_keyword(self, "BUYER");
    const uint64_t buyer = has_buyer ? take_buyer(self) : 0;
    self->accepts_stale = take_keyword(self, "STALE");
    if (!open_to_read(self))
        return;
    hf_sale *sale = self->object->sale;
    buffer found = {0};
    size_t count = 0;
    for (hf_hold_id id; count < most; count++) {
        if ((has_buyer ? hf_sale_next_hold_of(sale, buyer, &cursor, &id)
                       : hf_sale_next_hold(sale, &cursor, &id)) != HF_OK)
            break;
        put_fixed64(&found, id);
    }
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
        fail(self, status, "the sale has no such area, quota, category or channel");
        return;
    }
    server.ReplyWithMap(self->context, 4);
    reply_field(self, "limit", count.limit);
    reply_field(self, "free", count.free);
    reply_field(self, "held", count.held);
    reply_field(self, "sold", count.sold);
}

typedef hf_status seat_reader(const hf_sale *, uint32_t first, uint32_t count, uint8_t *values);

/* Answers with a string that has, for each seat, the letter of the value that `read` gives. */
static void map_seats(invocation *self, seat_reader *read, const char *letters)
{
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
    uint8_t *values = server.Calloc((size_t)count + 1, 1);
    read(self->object->sale, first, count, values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = (uint8_t)letters[values[i]];
    server.ReplyWithStringBuffer(self->context, (const char *)values, count);
    server.Free(values);
}

void command_seats(invocation *self)
{
    static const char letters[] = {
        [HF_SEAT_FREE] = '.', [HF_SEAT_HELD] = 'h', [HF_SEAT_SOLD] = 's', [HF_SEAT_BLOCKED] = 'b'};
    map_seats(self, hf_sale_seat_states, letters);
}

void command_channels(invocation *self)
{
    map_seats(self, hf_sale_seat_channels, "0123456789abcdefghijklmnopqrstuv");
}

static void reply_stream(const invocation *self, const char *field, topic about, bool is_written)
{
    buffer stream = {0};
    const bool named = is_written && notices_stream_name(self->name, about, &stream);
    reply_name(self, field);
    server.ReplyWithStringBuffer(self->context, named ? stream.data : "", stream.size);
    buffer_free(&stream);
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
        {"waiting_notice_bytes", outbox_read(&found->outboxes[TOPIC_EXPIRED]).left +
                                     outbox_read(&found->outboxes[TOPIC_OFFERS]).left},
        {"dropped_notices", found->dropped_notices + stats.dropped_notices},
    };
    const size_t count = sizeof fields / sizeof *fields;
    server.ReplyWithMap(self->context, (long)count + 7);
    for (size_t i = 0; i < count; i++)
        reply_field(self, fields[i].name, fields[i].value);
    reply_stream(self, "stream", TOPIC_EXPIRED, found->own.max_notices != 0);
    reply_stream(self, "offer_stream", TOPIC_OFFERS, found->own.offer_ttl_ms != 0);
    reply_field(self, "offer_ttl_ms", found->own.offer_ttl_ms);
    reply_field(self, "waiting_lists", options->max_waiting_lists);
    reply_field(self, "strict_waiting", options->strict_waiting);
    reply_field(self, "waiting", stats.waiting);
    reply_field(self, "index_buyers", options->index_buyers);
}
