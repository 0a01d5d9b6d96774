#include "model/events/layout.h"

static bool has_coordinates(const hf_venue *venue)
{
    hf_seat_info seat;
    for (uint32_t id = 0; hf_venue_get_seat(venue, id, &seat) == HF_OK; id++)
        if (seat.place.x != 0 || seat.place.y != 0)
            return true;
    return false;
}

static json_t *describe_row(const hf_row *row, uint32_t first, bool placed)
{
    json_t *labels = json_array(), *aisles = json_array();
    json_t *xs = placed ? json_array() : NULL, *ys = placed ? json_array() : NULL;
    uint32_t rank = UINT32_MAX;
    for (uint32_t i = 0; i < row->seat_count; i++) {
        const hf_place *place = &row->places[i];
        rank = place->rank < rank ? place->rank : rank;
        json_array_append_new(labels, json_string(place->label));
        if (i > 0 && place->aisle_before)
            json_array_append_new(aisles, json_integer(i));
        if (placed) {
            json_array_append_new(xs, json_real(place->x));
            json_array_append_new(ys, json_real(place->y));
        }
    }
    return json_pack("{sIsssIsIsososo*so*}", "area", (json_int_t)row->area, "name", row->name,
                     "first_seat", (json_int_t)first, "rank", (json_int_t)rank, "labels", labels,
                     "aisles", aisles, "x", xs, "y", ys);
}

struct blob *layout_render(const hf_venue *venue)
{
    json_t *categories = json_array(), *areas = json_array(), *rows = json_array();
    const char *name;
    for (uint32_t id = 0; hf_venue_get_category(venue, id, &name) == HF_OK; id++)
        json_array_append_new(categories, json_string(name));
    hf_area area;
    for (uint32_t id = 0, category; hf_venue_get_area(venue, id, &area, &category) == HF_OK; id++)
        json_array_append_new(areas, json_pack("{sssIsbsI}", "section", area.section, "category",
                                               (json_int_t)category, "pooled", area.pooled, "units",
                                               (json_int_t)area.units));
    bool placed = has_coordinates(venue);
    hf_row row;
    for (uint32_t id = 0, first; hf_venue_get_row(venue, id, &row, &first) == HF_OK; id++)
        json_array_append_new(rows, describe_row(&row, first, placed));

    json_t *layout = json_pack("{sososo}", "categories", categories, "areas", areas, "rows", rows);
    return blob_from_json("", layout, "");
}
