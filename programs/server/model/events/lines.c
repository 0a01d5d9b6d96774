#include "model/events/lines.h"

#include "base/fields.h"

struct reader {
    const struct sale_event *event;
    struct lines *lines;
    hf_error *error;
};

static void add(const struct reader *reader, hf_line line)
{
    const struct sale_event *event = reader->event;
    if (event && line.tariff > event_last_tariff(event))
        fail(reader->error, "There is no tariff %u.", line.tariff);
    if (reader->lines->count == MAX_LINES)
        fail(reader->error, "A hold has at most %d seats and pool lines.", MAX_LINES);
    else
        reader->lines->at[reader->lines->count++] = line;
}

static void read_seats(const struct reader *reader, const json_t *object)
{
    hf_error *error = reader->error;
    const json_t *seats = field_array(error, object, "seats");
    const json_t *tariffs = field_array(error, object, "tariffs");
    size_t count = json_array_size(seats);
    if (tariffs && json_array_size(tariffs) != count)
        fail(error, "\"tariffs\" must have one number for each of \"seats\".");
    for (size_t i = 0; i < count && !failed(error); i++) {
        hf_line line = {.kind = HF_LINE_SEAT, .units = 1};
        line.id = value_number(error, json_array_get(seats, i), "seats", 0, INT32_MAX);
        if (tariffs)
            line.tariff = value_number(error, json_array_get(tariffs, i), "tariffs", 0, INT32_MAX);
        if (reader->event && line.id >= reader->event->size.seats)
            fail(error, "There is no seat %u.", line.id);
        for (uint32_t before = 0; before < reader->lines->count; before++)
            if (reader->lines->at[before].id == line.id)
                fail(error, "Seat %u is named twice.", line.id);
        add(reader, line);
    }
}

static void check_place(const struct reader *reader, const hf_line *line, bool pooled)
{
    hf_area area;
    if (line->kind == HF_LINE_POOL_IN_CATEGORY || line->kind == HF_LINE_BEST_IN_CATEGORY) {
        if (line->id >= reader->event->size.categories)
            fail(reader->error, "There is no category %u.", line->id);
    } else if (line->id == HF_ANY_AREA) {
        if (pooled)
            fail(reader->error, "Each of \"pools\" needs an \"area\" or a \"category\".");
    } else if (hf_venue_get_area(reader->event->venue, line->id, &area, NULL) != HF_OK ||
               area.pooled != pooled) {
        fail(reader->error, "There is no %s area %u.", pooled ? "pooled" : "seated", line->id);
    }
}

/* Reads one item of "pools", or else one of "best". */
static void read_counted(const struct reader *reader, json_t *item, bool pooled)
{
    hf_error *error = reader->error;
    if (!fields_known(error, item,
                      pooled ? "area category units tariff beside_previous pack"
                             : "area category units tariff beside_previous pack may_split"))
        return;
    fields_require(error, item, "units");
    hf_line line = {
        .kind = pooled ? HF_LINE_POOL : HF_LINE_BEST,
        .id = field_number(error, item, "area", 0, INT32_MAX, HF_ANY_AREA),
        .units = field_number(error, item, "units", 1, pooled ? INT32_MAX : MAX_LINES, 1),
        .tariff = field_number(error, item, "tariff", 0, INT32_MAX, 0),
        .flags = (field_flag(error, item, "beside_previous") ? HF_BESIDE_PREVIOUS : 0u) |
                 (field_flag(error, item, "may_split") ? HF_MAY_SPLIT : 0u) |
                 (field_flag(error, item, "pack") ? HF_PACK : 0u),
    };
    if (json_object_get(item, "category")) {
        if (line.id != HF_ANY_AREA)
            fail(error, "Give \"area\" or \"category\", not both.");
        line.kind = pooled ? HF_LINE_POOL_IN_CATEGORY : HF_LINE_BEST_IN_CATEGORY;
        line.id = field_number(error, item, "category", 0, INT32_MAX, 0);
    }
    if (line.kind == HF_LINE_POOL && line.flags)
        fail(error, "In \"pools\", \"beside_previous\" and \"pack\" go with a \"category\".");
    if (reader->event)
        check_place(reader, &line, pooled);
    add(reader, line);
}

bool lines_read(const json_t *object, const struct sale_event *event, struct lines *lines,
                hf_error *error)
{
    const struct reader reader = {event, lines, error};
    lines->count = 0;
    read_seats(&reader, object);
    const json_t *pools = field_array(error, object, "pools");
    for (size_t i = 0; i < json_array_size(pools) && !failed(error); i++)
        read_counted(&reader, json_array_get(pools, i), true);
    const json_t *best = field_array(error, object, "best");
    for (size_t i = 0; i < json_array_size(best) && !failed(error); i++)
        read_counted(&reader, json_array_get(best, i), false);
    return !failed(error);
}

bool lines_read_part(const json_t *object, const struct sale_event *event, struct lines *lines,
                     hf_error *error)
{
    if (lines_read(object, event, lines, error) && lines->count == 0 &&
        (json_object_get(object, "seats") || json_object_get(object, "tariffs") ||
         json_object_get(object, "pools")))
        fail(error, "Name some seats or units, or give no lines at all to mean everything.");
    return !failed(error);
}

void lines_write(const struct lines *lines, struct json_writer *json)
{
    const hf_line *const end = lines->at + lines->count;
    json_write_open(json, "seats", '[');
    for (const hf_line *line = lines->at; line < end; line++)
        if (line->kind == HF_LINE_SEAT)
            json_write_number(json, NULL, line->id);
    json_write_close(json, ']');
    json_write_open(json, "tariffs", '[');
    for (const hf_line *line = lines->at; line < end; line++)
        if (line->kind == HF_LINE_SEAT)
            json_write_number(json, NULL, line->tariff);
    json_write_close(json, ']');
    json_write_open(json, "pools", '[');
    for (const hf_line *line = lines->at; line < end; line++) {
        if (line->kind == HF_LINE_SEAT)
            continue;
        json_write_open(json, NULL, '{');
        json_write_number(json, "area", line->id);
        json_write_number(json, "units", line->units);
        json_write_number(json, "tariff", line->tariff);
        json_write_close(json, '}');
    }
    json_write_close(json, ']');
}

json_t *lines_text(const struct lines *lines)
{
    struct json_writer json;
    json_write_begin(&json);
    lines_write(lines, &json);
    return json_write_end(&json);
}

json_t *lines_named(const struct lines *lines, const hf_venue *venue)
{
    json_t *object = json_written_to_object(lines_text(lines));
    if (!venue)
        return object;
    json_t *names = json_array();
    hf_seat_info seat;
    for (const hf_line *line = lines->at; line < lines->at + lines->count; line++)
        if (line->kind == HF_LINE_SEAT && hf_venue_get_seat(venue, line->id, &seat) == HF_OK)
            json_array_append_new(names, json_pack("{ssssss}", "section", seat.section, "row",
                                                   seat.row_name, "seat", seat.place.label));
    json_object_set_new(object, "seat_names", names);
    return object;
}

void lines_add(struct lines *lines, const struct lines *more)
{
    for (const hf_line *added = more->at; added < more->at + more->count; added++) {
        hf_line *line = lines->at, *const end = line + lines->count;
        while (line < end && (line->kind != added->kind || line->id != added->id ||
                              line->tariff != added->tariff))
            line++;
        if (line < end)
            line->units += added->units;
        else if (lines->count < MAX_LINES)
            lines->at[lines->count++] = *added;
    }
}

/* Removes as much of `part` as there is, and says whether that was all of it. */
static bool remove_lines(struct lines *lines, const struct lines *part, bool same_tariff)
{
    bool whole = true;
    for (const hf_line *back = part->at; back < part->at + part->count; back++) {
        uint32_t owed = back->units;
        for (hf_line *line = lines->at; line < lines->at + lines->count; line++) {
            bool any_tariff = !same_tariff && line->kind == HF_LINE_SEAT;
            if (line->kind != back->kind || line->id != back->id ||
                (line->tariff != back->tariff && !any_tariff))
                continue;
            uint32_t units = owed < line->units ? owed : line->units;
            line->units -= units;
            owed -= units;
        }
        whole &= owed == 0;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < lines->count; i++)
        if (lines->at[i].units > 0)
            lines->at[kept++] = lines->at[i];
    lines->count = kept;
    return whole;
}

void lines_drop_common(struct lines *lines, const struct lines *others)
{
    remove_lines(lines, others, true);
}

bool lines_subtract(struct lines *lines, const struct lines *part, bool same_tariff)
{
    return remove_lines(lines, part, same_tariff);
}

static void name_pools_by_category(const hf_venue *venue, struct lines *lines)
{
    hf_area area;
    for (hf_line *line = lines->at; line < lines->at + lines->count; line++)
        if (line->kind == HF_LINE_POOL &&
            hf_venue_get_area(venue, line->id, &area, &line->id) == HF_OK)
            line->kind = HF_LINE_POOL_IN_CATEGORY;
}

bool lines_match(const hf_venue *venue, const struct lines *granted, const struct lines *described,
                 bool same_tariff)
{
    struct lines rest = *granted, part = *described;
    /* If the description names any pool only by its category, all pools are compared that way. */
    for (uint32_t i = 0; i < described->count; i++) {
        if (described->at[i].kind == HF_LINE_POOL_IN_CATEGORY) {
            name_pools_by_category(venue, &rest);
            name_pools_by_category(venue, &part);
            break;
        }
    }
    return lines_subtract(&rest, &part, same_tariff) && rest.count == 0;
}

void lines_copy(struct lines *lines, const hf_line *from, uint32_t count)
{
    for (lines->count = 0; lines->count < count; lines->count++)
        lines->at[lines->count] = from[lines->count];
}

uint64_t lines_units(const struct lines *lines)
{
    uint64_t units = 0;
    for (uint32_t i = 0; i < lines->count; i++)
        units += lines->at[i].units;
    return units;
}
