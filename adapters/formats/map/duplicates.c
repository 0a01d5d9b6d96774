#include "map/duplicates.h"

typedef struct location {
    char words[72];
} location;

/* A pretix plan may be all on one line, so its seats are named by their path as well. */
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

static bool refuse_duplicate(const seat_map *map, uint32_t first, uint32_t second)
{
    const map_seat *seat = map_seat_at(map, second);
    const map_row *row = map_row_at(map, seat->row);
    const location one = locate(map, first), other = locate(map, second);
    if (row->pooled)
        return REFUSE(map->job, "%s and %s: the standing area \"%.40s\" is listed twice", one.words,
                      other.words, map_name(map, row->section));
    return REFUSE(
        map->job, "%s and %s: section \"%.32s\", row \"%.20s\", seat \"%.20s\" is listed twice%s",
        one.words, other.words, map_name(map, row->section), map_name(map, row->name),
        map_name(map, seat->label),
        map_seat_at(map, first)->category == seat->category
            ? ""
            : ", in two categories; if these are two seats, give their sections different names");
}

bool hfi_check_duplicates(const seat_map *map)
{
    /* Until a repeat, a seat's number in `seen` is its own. */
    dictionary seen = {0};
    intern_result result = INTERN_NEW;
    for (uint32_t i = 0; result == INTERN_NEW && i < map->seats.count; i++) {
        const map_seat *seat = map_seat_at(map, i);
        const map_row *row = map_row_at(map, seat->row);
        const uint32_t key[3] = {row->section, row->pooled ? seat->category : row->name,
                                 seat->label};
        uint32_t first;
        result = hfi_intern(&seen, key, sizeof key, &first);
        if (result == INTERN_KNOWN)
            refuse_duplicate(map, first, i);
        else if (result == INTERN_FAILED)
            out_of_memory(map->job);
    }
    hfi_dictionary_free(&seen);
    return result == INTERN_NEW;
}
