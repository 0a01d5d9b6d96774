#include "map/duplicates.h"

#include <stdlib.h>

typedef struct location {
    char words[72];
} location;

/* A pretix plan may be all on one line, so its seats are named by their JSON path as well. */
static location locate(const seat_map *map, uint32_t number)
{
    const map_seat *seat = map_seat_at(map, number);
    const map_row *row = map_row_at(map, seat->row);
    location where;
    if (!map->from_pretix) {
        (void)snprintf(where.words, sizeof where.words, "line %u", seat->line);
        return where;
    }
    uint32_t before = 0;
    while (before < number && map_seat_at(map, number - before - 1)->row == seat->row)
        before++;
    (void)snprintf(where.words, sizeof where.words, "line %u (zones[%u].rows[%u].seats[%u])",
                   seat->line, row->zone, row->row_in_zone, before);
    return where;
}

/* The names that tell a seat from every other: its section, row and label. A pool has its category
 * in the place of the row, and an empty label. */
typedef struct identity {
    uint32_t names[3];
} identity;

static identity identity_of(const seat_map *map, uint32_t number)
{
    const map_seat *seat = map_seat_at(map, number);
    const map_row *row = map_row_at(map, seat->row);
    return (identity){{row->section, row->pooled ? seat->category : row->name, seat->label}};
}

/* What ends the message, where the cause is not plain to see in the file. */
static const char *explanation(const seat_map *map, uint32_t first, uint32_t second)
{
    const identity one = identity_of(map, first), other = identity_of(map, second);
    if (memcmp(&one, &other, sizeof one) != 0)
        return ", in two Unicode spellings that look the same";
    if (map->lacks_seat_column)
        return "; if these are rows of seats, the file has no seat column";
    if (map_seat_at(map, first)->category != map_seat_at(map, second)->category)
        return ", in two categories; if these are two seats, give their sections different names";
    return "";
}

static void refuse_duplicate(const seat_map *map, uint32_t first, uint32_t second)
{
    const map_seat *seat = map_seat_at(map, second);
    const map_row *row = map_row_at(map, seat->row);
    const location one = locate(map, first), other = locate(map, second);
    const char *why = explanation(map, first, second);
    if (row->pooled)
        hfi_record_error(map->job, "%s and %s: the standing area \"%.40s\" is listed twice%s",
                         one.words, other.words, map_name(map, row->section), why);
    else
        hfi_record_error(map->job,
                         "%s and %s: section \"%.32s\", row \"%.20s\", seat \"%.20s\" is listed "
                         "twice%s",
                         one.words, other.words, map_name(map, row->section),
                         map_name(map, row->name), map_name(map, seat->label), why);
}

bool hfi_check_duplicates(const seat_map *map)
{
    /* Release 0.1 compared names byte for byte. */
    uint32_t *groups = NULL;
    if (!map->job->as_release_0_1 && !hfi_map_group_names(map, FORM_AS_PRINTED, &groups))
        return false;
    /* The dictionary numbers its keys as they come, so until the first duplicate a key's number is
     * that of its seat. */
    dictionary seen = {0};
    intern_result result = INTERN_NEW;
    for (uint32_t i = 0; result == INTERN_NEW && i < map->seats.count; i++) {
        identity key = identity_of(map, i);
        for (size_t part = 0; groups && part < sizeof key.names / sizeof *key.names; part++)
            key.names[part] = groups[key.names[part]];
        uint32_t first;
        result = hfi_intern(&seen, &key, sizeof key, &first);
        if (result == INTERN_KNOWN)
            refuse_duplicate(map, first, i);
        else if (result == INTERN_FAILED)
            out_of_memory(map->job);
    }
    hfi_dictionary_free(&seen);
    free(groups);
    return result == INTERN_NEW;
}
