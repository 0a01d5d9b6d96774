/* Adding areas and rows. */
#include "venue/store.h"

#include <math.h>
#include <string.h>

enum {
    NUMBER_BYTES = sizeof "16777216"
};

/* The bytes that a name takes with its terminator; 0 if it is too long. */
static size_t name_bytes(const char *name)
{
    const size_t length = strnlen(name_or_empty(name), HF_VENUE_MAX_NAME + 1);
    return length > HF_VENUE_MAX_NAME ? 0 : length + 1;
}

/* Adds a name to a digest, eight bytes at a time. The last word always has a zero byte, which marks
 * the end of the name. Stored fingerprints depend on this function, so it must never change. */
static uint64_t digest_name(uint64_t digest, const char *name)
{
    uint64_t word = 0;
    for (size_t i = 0; name[i]; i++) {
        word |= (uint64_t)(unsigned char)name[i] << i % 8 * 8;
        if (i % 8 == 7) {
            digest = digest_add(digest, word);
            word = 0;
        }
    }
    return digest_add(digest, word);
}

static bool is_open(const hf_venue *venue)
{
    return venue && !atomic_load_explicit(&venue->sealed, memory_order_relaxed);
}

static uint32_t find_or_add_category(hf_venue *venue, const char *name)
{
    uint32_t category;
    if (hf_venue_find_category(venue, name, &category) == HF_OK)
        return category;
    category = venue->category_count++;
    *category_at(venue, category) = hfi_venue_keep_text(venue, name);
    hfi_venue_index_category(venue, category);
    return category;
}

hf_status hf_venue_add_area(hf_venue *venue, const hf_area *area, uint32_t *id)
{
    if (!is_open(venue) || !area || venue->area_count == HF_VENUE_MAX_AREAS ||
        !name_bytes(area->section) || !name_bytes(area->category))
        return HF_INVALID;
    if (!hfi_venue_reserve(venue, &venue->areas, venue->area_count + 1, sizeof(venue_area)) ||
        !hfi_venue_reserve(venue, &venue->categories, venue->category_count + 1, sizeof(char *)) ||
        !hfi_venue_reserve_text(venue, name_bytes(area->section) + name_bytes(area->category)) ||
        !hfi_venue_reserve_names(venue, 2))
        return HF_NO_MEMORY;

    const uint32_t added = venue->area_count++;
    venue_area *kept = area_at(venue, added);
    kept->category = find_or_add_category(venue, name_or_empty(area->category));
    kept->shown = (hf_area){
        .section = hfi_venue_keep_text(venue, name_or_empty(area->section)),
        .category = *category_at(venue, kept->category),
        .pooled = area->pooled,
        .units = area->pooled ? area->units : 0,
        .on_request = area->on_request,
    };
    hfi_venue_index_area(venue, added);
    venue->area_digest = digest_name(venue->area_digest, kept->shown.section);
    venue->area_digest = digest_name(venue->area_digest, kept->shown.category);
    venue->area_digest = digest_add(venue->area_digest, area->pooled);
    if (id)
        *id = added;
    return HF_OK;
}

/* The bytes that a row's name and labels need; 0 if one is too long or a coordinate is not
 * finite. */
static size_t row_text_bytes(const hf_row *row)
{
    size_t total = name_bytes(row->name);
    if (!total)
        return 0;
    if (!row->places)
        return total + (size_t)row->seat_count * NUMBER_BYTES;
    for (uint32_t i = 0; i < row->seat_count; i++) {
        const hf_place *place = &row->places[i];
        const size_t bytes = name_bytes(place->label);
        if (!bytes || !isfinite(place->x) || !isfinite(place->y))
            return 0;
        total += bytes;
    }
    return total;
}

static const char *keep_number(hf_venue *venue, uint32_t number)
{
    char digits[NUMBER_BYTES] = {0};
    char *first = digits + NUMBER_BYTES - 1;
    for (; number; number /= 10)
        *--first = (char)('0' + number % 10);
    return hfi_venue_keep_text(venue, first);
}

/* Reserving may move the venue's places. If *places points into them, as it does when the caller
 * got it from hf_venue_get_row, it is updated to their new address. */
static bool reserve_places(hf_venue *venue, uint32_t seats, const hf_place **places)
{
    const uintptr_t offset = (uintptr_t)*places - (uintptr_t)venue->places.memory;
    const bool own = offset < venue->places.bytes;
    if (!hfi_venue_reserve(venue, &venue->places, seats, sizeof(hf_place)))
        return false;
    if (own)
        *places = place_at(venue, (uint32_t)(offset / sizeof(hf_place)));
    return true;
}

static void store_seats(hf_venue *venue, uint32_t row, const hf_place *places)
{
    const venue_row *kept = row_at(venue, row);
    const uint64_t row_digest = digest_name(digest_add(0, kept->area), kept->name);
    for (uint32_t seat = kept->seats.first, i = 0; seat < kept->seats.end; seat++, i++) {
        hf_place place = places ? places[i] : (hf_place){0};
        place.label = places ? hfi_venue_keep_text(venue, name_or_empty(place.label))
                             : keep_number(venue, i + 1);
        *place_at(venue, seat) = place;
        *seat_row_at(venue, seat) = row;
        venue->seat_digest = digest_add(venue->seat_digest, digest_name(row_digest, place.label));
    }
}

hf_status hf_venue_add_row(hf_venue *venue, const hf_row *row, uint32_t *first_seat)
{
    if (!is_open(venue) || !row || row->area >= venue->area_count ||
        area_at(venue, row->area)->shown.pooled || row->seat_count == 0 ||
        row->seat_count > HF_VENUE_MAX_SEATS - venue->seat_count)
        return HF_INVALID;
    const size_t text_bytes = row_text_bytes(row);
    if (!text_bytes)
        return HF_INVALID;
    const span seats = {venue->seat_count, venue->seat_count + row->seat_count};
    const hf_place *places = row->places;
    /* The places are reserved last, so that a call which fails never moves those that
     * hf_venue_get_row has handed out. */
    if (!hfi_venue_reserve(venue, &venue->rows, venue->row_count + 1, sizeof(venue_row)) ||
        !hfi_venue_reserve(venue, &venue->seat_rows, seats.end, sizeof(uint32_t)) ||
        !hfi_venue_reserve_text(venue, text_bytes) ||
        !hfi_venue_reserve_names(venue, row->seat_count) ||
        !reserve_places(venue, seats.end, &places))
        return HF_NO_MEMORY;

    const uint32_t added = venue->row_count++;
    *row_at(venue, added) =
        (venue_row){hfi_venue_keep_text(venue, name_or_empty(row->name)), row->area, seats};
    store_seats(venue, added, places);
    venue->seat_count = seats.end;
    area_at(venue, row->area)->shown.units += row->seat_count;
    hfi_venue_index_row(venue, added);
    if (first_seat)
        *first_seat = seats.first;
    return HF_OK;
}
