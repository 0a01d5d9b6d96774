#include "value/digest.h"

#include "value/lines.h"

static void put_settings(buffer *out, const sale_object *self)
{
    const hf_sale_settings *options = &self->settings;
    put_fixed64(out, self->fingerprint);
    put_own_settings(out, &self->own);
    put_varint(out, options->buyer_limit);
    put_varint(out, options->max_lifetime_ms);
    put_varint(out, options->max_holds);
    put_varint(out, options->max_lines);
    put_varint(out, options->max_waiting_lists);
    put_varint(out, options->strict_waiting);
    put_varint(out, options->index_buyers);
    for (uint32_t i = 0; i < options->tariff_count; i++) {
        uint32_t quotas[HF_SALE_MAX_QUOTAS], count = 0, buyer_limit = 0, channels = 0;
        hf_sale_get_tariff(self->sale, i, quotas, HF_SALE_MAX_QUOTAS, &count);
        put_sized(out, quotas, count * sizeof *quotas);
        hf_sale_get_tariff_rules(self->sale, i, &buyer_limit, &channels);
        put_varint(out, buyer_limit);
        put_varint(out, channels ? channels : 1);
    }
}

static void put_limits(buffer *out, const hf_sale *sale, hf_scope scope, uint32_t count)
{
    for (uint32_t id = 0, limit; id < count; id++)
        if (hf_sale_get_limit(sale, scope, id, &limit) == HF_OK)
            put_limit(out, scope, id, limit);
}

static void put_seats(buffer *out, const hf_sale *sale, uint32_t count)
{
    for (uint32_t seat = 0; seat < count; seat++) {
        uint8_t state = 0, channel = 0;
        hf_sale_seat_states(sale, seat, 1, &state);
        hf_sale_seat_channels(sale, seat, 1, &channel);
        put_varint(out, state);
        put_varint(out, channel);
    }
}

static void put_merges(buffer *out, const sale_object *self)
{
    for (uint32_t from = 0, into, in_ms; from < HF_SALE_CHANNELS; from++)
        if (hf_sale_get_merge(self->sale, from, &into, &in_ms) == HF_OK)
            put_merge(out, from, into, in_ms ? self->clock_ms + in_ms : 0);
}

static void put_holds(buffer *out, const sale_object *self)
{
    hf_hold_id id;
    for (uint64_t cursor = 0; hf_sale_next_hold(self->sale, &cursor, &id) == HF_OK;) {
        hf_hold hold;
        if (hf_sale_inspect(self->sale, id, &hold, hold_lines, HF_SALE_MAX_LINES) != HF_OK)
            continue;
        const stored_hold live = stored_hold_at(&hold, hold_lines, self->clock_ms);
        put_stored_hold(out, &live);
    }
}

void digest_write(const sale_object *self, buffer *out)
{
    put_string(out, self->stop_cause.message);
    if (!self->sale)
        return;
    hf_venue_info venue;
    hf_venue_get_info(hf_sale_venue(self->sale), &venue);
    put_settings(out, self);
    put_limits(out, self->sale, HF_SCOPE_SALE, 1);
    put_limits(out, self->sale, HF_SCOPE_AREA, venue.areas);
    put_limits(out, self->sale, HF_SCOPE_QUOTA, self->settings.quota_count);
    put_seats(out, self->sale, venue.seats);
    put_merges(out, self);
    for (topic about = 0; about < TOPICS; about++) {
        const reader notices = outbox_read(&self->outboxes[about]);
        put_sized(out, notices.next, notices.left);
    }
    put_holds(out, self);
}
