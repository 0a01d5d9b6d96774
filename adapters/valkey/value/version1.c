#include "value/version1.h"

#include <string.h>

enum {
    MIN_PLACE_BYTES = 5
};

static float get_float(reader *in)
{
    const uint32_t bits = get_u32(in);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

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
    self->own.max_notices = get_u32(in);
    for (uint32_t left = get_count(in, HF_SALE_MAX_QUOTAS); left; left--)
        settings_add_quota(self, get_u32(in));
    for (uint32_t tariffs = get_count(in, HF_SALE_MAX_TARIFFS); tariffs; tariffs--) {
        settings_add_tariff(self);
        for (uint32_t left = get_count(in, self->options.quota_count); left; left--)
            settings_add_tariff_quota(self, get_u32(in));
    }
}

hf_status version1_define(sale_object *self, reader *in, uint64_t at_ms, hf_error *error)
{
    const hf_allocator memory = sale_object_allocator(self);
    hf_venue *venue = NULL;
    hf_status status = hf_venue_create_with(&memory, &venue);
    if (status == HF_OK)
        status = get_venue(in, venue, memory);
    if (status == HF_OK) {
        settings wanted = {0};
        get_settings(in, &wanted);
        status = in->failed ? HF_INVALID : sale_object_start(self, venue, &wanted, at_ms, error);
        settings_free(&wanted);
    }
    hf_venue_destroy(venue);
    return status;
}
