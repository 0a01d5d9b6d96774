/* The commands that turn names into numbers, and say what a number stands for. */
#include "commands/commands.h"
#include "commands/reply.h"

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

static void describe_seat(invocation *self, uint32_t id)
{
    const hf_venue *venue = hf_sale_venue(self->object->sale);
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

static void describe_area(invocation *self, uint32_t id)
{
    hf_area area;
    if (hf_venue_get_area(hf_sale_venue(self->object->sale), id, &area, NULL) != HF_OK) {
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

static void describe_tariff(invocation *self, uint32_t id)
{
    const hf_sale *sale = self->object->sale;
    uint32_t quotas[HF_SALE_MAX_QUOTAS], count, buyer_limit, channels;
    if (hf_sale_get_tariff(sale, id, quotas, HF_SALE_MAX_QUOTAS, &count) != HF_OK ||
        hf_sale_get_tariff_rules(sale, id, &buyer_limit, &channels) != HF_OK) {
        fail(self, HF_INVALID, "there is no tariff %u", id);
        return;
    }
    server.ReplyWithMap(self->context, 3);
    reply_name(self, "quotas");
    server.ReplyWithArray(self->context, count);
    for (uint32_t i = 0; i < count; i++)
        server.ReplyWithLongLong(self->context, quotas[i]);
    reply_field(self, "buyer_limit", buyer_limit);
    reply_name(self, "channels");
    channels = channels ? channels : 1;
    server.ReplyWithArray(self->context, __builtin_popcount(channels));
    for (; channels; channels &= channels - 1)
        server.ReplyWithLongLong(self->context, __builtin_ctz(channels));
}

static void describe_channel(invocation *self, uint32_t id)
{
    uint32_t into = id, in_ms = 0;
    const hf_status status = hf_sale_get_merge(self->object->sale, id, &into, &in_ms);
    if (status == HF_INVALID) {
        fail(self, status, "there is no channel %u", id);
        return;
    }
    server.ReplyWithMap(self->context, 3);
    reply_field(self, "closed", status == HF_OK && in_ms == 0);
    reply_field(self, "into", into);
    reply_field(self, "merge_ms", in_ms ? self->object->clock_ms + in_ms : 0);
}

void command_describe(invocation *self)
{
    void (*describe)(invocation *, uint32_t) = take_keyword(self, "SEAT")      ? describe_seat
                                               : take_keyword(self, "AREA")    ? describe_area
                                               : take_keyword(self, "TARIFF")  ? describe_tariff
                                               : take_keyword(self, "CHANNEL") ? describe_channel
                                                                               : NULL;
    if (!describe) {
        fail(self, HF_INVALID, "expected SEAT or AREA, or TARIFF or CHANNEL");
        return;
    }
    const uint32_t id = take_u32(self, "the number");
    if (open_to_read(self))
        describe(self, id);
}
