/* Reading a venue by number. */
#include "venue/store.h"

hf_status hf_venue_get_info(const hf_venue *venue, hf_venue_info *out)
{
    if (!venue || !out)
        return HF_INVALID;
    /* Acquires the layout that seal() released. */
    const sealed_layout *sealed = atomic_load_explicit(&venue->sealed, memory_order_acquire);
    *out = (hf_venue_info){
        .areas = venue->area_count,
        .rows = venue->row_count,
        .seats = venue->seat_count,
        .categories = venue->category_count,
        .fingerprint = venue_fingerprint(venue),
        .bytes = venue->bytes + (sealed ? sealed->bytes : 0),
    };
    return HF_OK;
}

hf_status hf_venue_get_area(const hf_venue *venue, uint32_t area, hf_area *out, uint32_t *category)
{
    if (!venue || !out || area >= venue->area_count)
        return HF_INVALID;
    *out = area_at(venue, area)->shown;
    if (category)
        *category = area_at(venue, area)->category;
    return HF_OK;
}

hf_status hf_venue_get_row(const hf_venue *venue, uint32_t row, hf_row *out, uint32_t *first_seat)
{
    if (!venue || !out || row >= venue->row_count)
        return HF_INVALID;
    const venue_row *kept = row_at(venue, row);
    *out = (hf_row){
        .area = kept->area,
        .name = kept->name,
        .seat_count = kept->seats.end - kept->seats.first,
        .places = place_at(venue, kept->seats.first),
    };
    if (first_seat)
        *first_seat = kept->seats.first;
    return HF_OK;
}

hf_status hf_venue_get_seat(const hf_venue *venue, uint32_t seat, hf_seat_info *out)
{
    if (!venue || !out || seat >= venue->seat_count)
        return HF_INVALID;
    const venue_row *row = row_at(venue, *seat_row_at(venue, seat));
    const venue_area *area = area_at(venue, row->area);
    *out = (hf_seat_info){
        .area = row->area,
        .row = *seat_row_at(venue, seat),
        .category = area->category,
        .section = area->shown.section,
        .row_name = row->name,
        .place = *place_at(venue, seat),
    };
    return HF_OK;
}

hf_status hf_venue_get_category(const hf_venue *venue, uint32_t category, const char **name)
{
    if (!venue || !name || category >= venue->category_count)
        return HF_INVALID;
    *name = *category_at(venue, category);
    return HF_OK;
}
