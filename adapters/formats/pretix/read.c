/* A pretix seating plan has zones, which have rows, which have seats. Each is positioned relative
 * to its parent. A parent's name and position may come after its children in the file, so they are
 * applied when the parent's object ends. */
#include "pretix/read.h"

#include "pretix/ignored_keys.h"
#include "pretix/json_walk.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define NOT_A_PLAN "not a pretix plan"

/* The plan, a zone or a row, while it is being read. */
typedef struct level {
    struct pretix_reader *reader;
    const char *what; /* in a message */
    const char *name_key, *children_key;
    item_visitor *visit_child;
    uint32_t name;
    double x, y;
    bool has_children;
} level;

typedef struct pretix_reader {
    seat_map *map;
    json_walk walk;
    uint32_t zone, row; /* the current zone's index, and the current row's in the map */
    dictionary guids;
    ignored_keys ignored;
    bool has_seat_list;
    uint32_t repeated_guids, shapes, empty_rows;
} pretix_reader;

static bool ignore_other_keys(pretix_reader *reader, const char *owner, json_t *object,
                              const char *const *known, uint32_t line)
{
    return hfi_ignore_other_keys(&reader->ignored, reader->map->job, owner, object, known, line);
}

/* A missing name is empty. Some editors write row and seat numbers as numbers. */
static bool read_name(pretix_reader *reader, const json_t *value, const char *key, uint32_t line,
                      uint32_t *name)
{
    char digits[24];
    text spelled = {"", 0};
    if (json_is_string(value)) {
        spelled = (text){json_string_value(value), json_string_length(value)};
    } else if (json_is_integer(value)) {
        const int size = snprintf(digits, sizeof digits, "%lld", json_integer_value(value));
        spelled = (text){digits, (size_t)size};
    } else if (value && !json_is_null(value)) {
        return REFUSE(reader->map->job, "line %u: \"%s\" is not text", line, key);
    }
    return hfi_map_add_name(reader->map, spelled, key, line, name);
}

static bool read_position(pretix_reader *reader, json_t *value, uint32_t line, double *x, double *y)
{
    if (!value || json_is_null(value))
        return true;
    static const char *const keys[] = {"x", "y", NULL};
    if (!ignore_other_keys(reader, "a position", value, keys, line))
        return false;
    const json_t *across = json_object_get(value, "x"), *down = json_object_get(value, "y");
    *x = json_number_value(across);
    *y = json_number_value(down);
    /* The positions of a zone, a row and a seat are added, and the sum must fit a float. */
    const double limit = FLT_MAX / 4;
    return (json_is_number(across) && json_is_number(down) && fabs(*x) < limit &&
            fabs(*y) < limit) ||
           REFUSE(reader->map->job, "line %u: a position needs finite numbers for x and y", line);
}

static bool count_guid(pretix_reader *reader, const json_t *guid)
{
    if (!json_is_string(guid) || !reader->map->job->options.note)
        return true;
    uint32_t number;
    const intern_result result =
        hfi_intern(&reader->guids, json_string_value(guid), json_string_length(guid), &number);
    reader->repeated_guids += result == INTERN_KNOWN;
    return result != INTERN_FAILED || out_of_memory(reader->map->job);
}

static bool add_seat(pretix_reader *reader, json_t *value, uint32_t line, uint32_t index)
{
    static const char *const keys[] = {"seat_number", "category", "position", "seat_guid", NULL};
    map_seat seat = {.row = reader->row, .line = line};
    json_t *position = json_object_get(value, "position");
    double x = 0, y = 0;
    if (!read_name(reader, json_object_get(value, "seat_number"), "seat_number", line,
                   &seat.label) ||
        !read_name(reader, json_object_get(value, "category"), "category", line, &seat.category) ||
        !read_position(reader, position, line, &x, &y) ||
        !count_guid(reader, json_object_get(value, "seat_guid")) ||
        !ignore_other_keys(reader, "a seat", value, keys, line))
        return false;
    if (seat.label == EMPTY_NAME)
        return REFUSE(
            reader->map->job, "line %u: %szones[%u].rows[%u].seats[%u] has no seat_number", line,
            reader->map->seats.count || json_object_get(value, "seat_number") ? ""
                                                                              : NOT_A_PLAN ": ",
            reader->zone, map_row_at(reader->map, reader->row)->row_in_zone, index);
    seat.has_position = json_is_object(position);
    seat.x = (float)x;
    seat.y = (float)y;
    return hfi_map_add_seat(reader->map, seat);
}

static bool visit_seat(void *context, uint32_t index)
{
    pretix_reader *reader = context;
    const uint32_t line = reader->walk.line;
    json_t *value = hfi_take_value(&reader->walk);
    const bool ok = value && add_seat(reader, value, line, index);
    json_decref(value);
    return ok;
}

/* Seats name their own category, so the plan's list of categories is not needed. */
static bool skip_categories(pretix_reader *reader, json_t *list, uint32_t line)
{
    static const char *const keys[] = {"name", "color", NULL};
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!ignore_other_keys(reader, "a category", json_array_get(list, i), keys, line))
            return false;
    return true;
}

/* Any member of the plan, a zone or a row other than the list of its children. */
static bool read_member(level *parent, const char *key, json_t *value, uint32_t line)
{
    pretix_reader *reader = parent->reader;
    const bool is_plan = !parent->name_key;
    if (!is_plan && strcmp(key, parent->name_key) == 0)
        return read_name(reader, value, key, line, &parent->name);
    if (!is_plan && strcmp(key, "position") == 0)
        return read_position(reader, value, line, &parent->x, &parent->y);
    if (is_plan && strcmp(key, "categories") == 0)
        return skip_categories(reader, value, line);
    /* Every plan has a title and a page size, which say nothing about its seats. */
    if (is_plan && (strcmp(key, "name") == 0 || strcmp(key, "size") == 0))
        return true;
    if (strcmp(key, "areas") == 0 && json_is_array(value)) {
        reader->shapes += (uint32_t)json_array_size(value);
        return true;
    }
    return hfi_ignore_key(&reader->ignored, reader->map->job, parent->what, key, line);
}

static bool visit_member(void *context, const char *key)
{
    level *parent = context;
    pretix_reader *reader = parent->reader;
    const uint32_t line = reader->walk.line;
    if (strcmp(key, parent->children_key) == 0) {
        if (parent->has_children)
            return REFUSE(reader->map->job, "line %u: \"%s\" occurs twice in one object", line,
                          key);
        parent->has_children = true;
        return hfi_walk_array(&reader->walk, key, parent->visit_child, reader);
    }
    json_t *value = hfi_take_value(&reader->walk);
    const bool ok = value && read_member(parent, key, value, line);
    json_decref(value);
    return ok;
}

static bool read_level(level *parent)
{
    seat_map *map = parent->reader->map;
    const size_t first_seat = map->seats.count;
    if (!hfi_walk_object(&parent->reader->walk, parent->what, visit_member, parent))
        return false;
    for (size_t i = first_seat; i < map->seats.count; i++) {
        map_seat *seat = map_seat_at(map, i);
        seat->x = (float)(seat->x + parent->x);
        seat->y = (float)(seat->y + parent->y);
    }
    return true;
}

static bool visit_row(void *context, uint32_t index)
{
    pretix_reader *reader = context;
    level row = {reader, "a row", "row_number", "seats", .visit_child = visit_seat};
    const map_row added = {.zone = reader->zone, .row_in_zone = index};
    if (!hfi_map_add_row(reader->map, added, &reader->row) || !read_level(&row))
        return false;
    reader->has_seat_list |= row.has_children;
    map_row_at(reader->map, reader->row)->name = row.name;
    reader->empty_rows += map_row_at(reader->map, reader->row)->seat_count == 0;
    return true;
}

static bool visit_zone(void *context, uint32_t index)
{
    pretix_reader *reader = context;
    level zone = {reader, "a zone", "name", "rows", .visit_child = visit_row};
    const size_t first_row = reader->map->rows.count;
    reader->zone = index;
    if (!read_level(&zone))
        return false;
    for (size_t i = first_row; i < reader->map->rows.count; i++)
        map_row_at(reader->map, i)->section = zone.name;
    return true;
}

/* Zones without a name are still different places. If the plan has several zones, each such zone is
 * named after its number. */
static bool name_zones(seat_map *map, uint32_t zones)
{
    bool named = false;
    for (size_t i = 0; zones > 1 && i < map->rows.count; i++) {
        map_row *row = map_row_at(map, i);
        if (row->section != EMPTY_NAME)
            continue;
        char name[24];
        const int size = snprintf(name, sizeof name, "Zone %u", row->zone + 1);
        if (!hfi_map_add_name(map, (text){name, (size_t)size}, "name", 0, &row->section))
            return false;
        named = true;
    }
    if (named)
        hfi_note(map->job, "zones without a name are called by their number, as in \"Zone 1\"");
    return true;
}

/* Refuses a plan with too many seats by counting their keys, which is far cheaper than parsing
 * them. */
static bool check_seat_count(reading *job, text rest)
{
    static const char key[] = "\"seat_number\"";
    const char *found;
    for (uint32_t seats = 1; (found = memmem(rest.at, rest.size, key, sizeof key - 1)); seats++) {
        if (seats > HF_FILE_MAX_SEATS)
            return REFUSE(job, "more seats than the limit of %u", HF_FILE_MAX_SEATS);
        rest = text_after(rest, (size_t)(found - rest.at) + sizeof key - 1);
    }
    return true;
}

static void note_ignored(const pretix_reader *reader)
{
    const reading *job = reader->map->job;
    hfi_note(job, "read as a pretix seating plan");
    if (job->options.column_count)
        hfi_note(job, "named columns ignored: a pretix plan has none");
    if (reader->repeated_guids)
        hfi_note(job, "repeats of a seat_guid ignored, as seats go by zone, row and number: %u",
                 reader->repeated_guids);
    if (reader->shapes)
        hfi_note(job, "drawn shapes ignored: %u", reader->shapes);
    if (reader->empty_rows)
        hfi_note(job, "rows without seats ignored: %u", reader->empty_rows);
    hfi_note_ignored_keys(&reader->ignored, job);
}

static bool read_plan(pretix_reader *reader)
{
    reading *job = reader->map->job;
    level top = {reader, "the plan", NULL, "zones", .visit_child = visit_zone};
    if (!check_seat_count(job, reader->walk.rest) || !read_level(&top) ||
        !hfi_walk_end(&reader->walk))
        return false;
    if (!top.has_children)
        return REFUSE(job, NOT_A_PLAN ": this JSON has no \"zones\"");
    if (!reader->has_seat_list)
        return REFUSE(job,
                      NOT_A_PLAN ", or one with no seats: no zone has \"rows\" with \"seats\"");
    note_ignored(reader);
    return name_zones(reader->map, reader->zone + 1);
}

bool hfi_read_pretix(seat_map *map, text content)
{
    pretix_reader reader = {.map = map, .walk = {map->job, content, 1, NOT_A_PLAN}};
    map->from_pretix = true;
    const bool ok = read_plan(&reader);
    hfi_dictionary_free(&reader.guids);
    hfi_dictionary_free(&reader.ignored.names);
    return ok;
}
