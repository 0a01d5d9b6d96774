/* The section for the venue. Every seat is spelt out, even in a row that was added without places,
 * so that a short image cannot ask for a large venue. */
#include "base/memory.h"
#include "sale/image/sections.h"

enum {
    LEAST_AREA_BYTES = 1 + 1 + 1 + 1 + 4,
    LEAST_PLACE_BYTES = 1 + 4 + 1 + 4 + 4,
    LEAST_ROW_BYTES = 4 + 1 + 4 + LEAST_PLACE_BYTES,
};

static void put_row(writer *to, const hf_row *row)
{
    put(to, 4, row->area);
    put_name(to, row->name);
    put(to, 4, row->seat_count);
    for (uint32_t i = 0; i < row->seat_count; i++) {
        const hf_place *place = &row->places[i];
        put_name(to, place->label);
        put(to, 4, place->rank);
        put(to, 1, place->aisle_before);
        put_float(to, place->x);
        put_float(to, place->y);
    }
}

void hfi_save_venue(call *c, writer *to)
{
    const hf_venue *venue = c->sale->venue;
    hf_venue_info info;
    (void)hf_venue_get_info(venue, &info);
    put(to, 8, info.fingerprint);
    put(to, 4, info.areas);
    hf_area area;
    for (uint32_t i = 0; hf_venue_get_area(venue, i, &area, NULL) == HF_OK; i++) {
        put_name(to, area.section);
        put_name(to, area.category);
        put(to, 1, area.pooled);
        put(to, 1, area.on_request);
        put(to, 4, area.pooled ? area.units : 0);
    }
    put(to, 4, info.rows);
    hf_row row;
    for (uint32_t i = 0; hf_venue_get_row(venue, i, &row, NULL) == HF_OK; i++)
        put_row(to, &row);
}

static hf_status add_areas(hf_venue *venue, reader *from)
{
    hf_status answer = HF_OK;
    for (uint32_t left = get_count(from, LEAST_AREA_BYTES); answer == HF_OK && left; left--) {
        hf_area area = {.section = get_name(from)};
        area.category = get_name(from);
        area.pooled = get_bool(from);
        area.on_request = get_bool(from);
        area.units = get_u32(from);
        answer = from->failed ? HF_INVALID : hf_venue_add_area(venue, &area, NULL);
    }
    return answer;
}

static void get_places(reader *from, hf_place *places, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        places[i].label = get_name(from);
        places[i].rank = get_u32(from);
        places[i].aisle_before = get_bool(from);
        places[i].x = get_float(from);
        places[i].y = get_float(from);
    }
}

static hf_status add_rows(hf_venue *venue, reader *from, const hf_allocator *allocator)
{
    hf_place *places = NULL;
    size_t room = 0;
    hf_status answer = HF_OK;
    for (uint32_t left = get_count(from, LEAST_ROW_BYTES); answer == HF_OK && left; left--) {
        hf_row row = {.area = get_u32(from)};
        row.name = get_name(from);
        row.seat_count = get_count(from, LEAST_PLACE_BYTES);
        if (row.seat_count > room) {
            hfi_release(allocator, places, room * sizeof *places);
            room = row.seat_count;
            if (!(places = hfi_allocate(allocator, room * sizeof *places)))
                return HF_NO_MEMORY;
        }
        get_places(from, places, row.seat_count);
        row.places = places;
        answer = from->failed ? HF_INVALID : hf_venue_add_row(venue, &row, NULL);
    }
    hfi_release(allocator, places, room * sizeof *places);
    return answer;
}

static uint64_t fingerprint_of(const hf_venue *venue)
{
    hf_venue_info info;
    (void)hf_venue_get_info(venue, &info);
    return info.fingerprint;
}

static hf_status build_venue(loading *job, reader *from, uint64_t fingerprint)
{
    const hf_allocator *allocator = &job->options->allocator;
    hf_status answer = hf_venue_create_with(allocator, &job->saved_venue);
    if (answer == HF_OK)
        answer = add_areas(job->saved_venue, from);
    if (answer == HF_OK)
        answer = add_rows(job->saved_venue, from, allocator);
    if (answer == HF_NO_MEMORY)
        return hfi_fail(job->error, HF_NO_MEMORY, "no memory for the image's venue");
    if (answer != HF_OK || from->failed)
        return DAMAGED(job, "%s", "its venue has an area or a row that cannot be");
    if (fingerprint_of(job->saved_venue) != fingerprint)
        return DAMAGED(job, "%s", "its venue does not have the fingerprint that it was saved with");
    return HF_OK;
}

hf_status hfi_load_venue(loading *job, reader *from)
{
    const hf_load_options *options = job->options;
    const uint64_t fingerprint = get(from, 8);
    if (options->venue && fingerprint_of(options->venue) == fingerprint) {
        (void)get_bytes(from, bytes_left(from));
    } else {
        const hf_status answer = build_venue(job, from, fingerprint);
        if (answer != HF_OK)
            return answer;
    }
    const hf_venue *to = options->venue ? options->venue : job->saved_venue;
    job->numbers = (renumbering){.from = job->saved_venue ? job->saved_venue : to, .to = to};
    if ((is_edited(&job->numbers) || options->renumbering) &&
        !hfi_renumbering_match(&job->numbers, &options->allocator))
        return hfi_fail(job->error, HF_NO_MEMORY, "no memory for the seats' new numbers");
    return HF_OK;
}
