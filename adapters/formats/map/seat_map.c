#include "map/seat_map.h"

#include <stdlib.h>

bool hfi_map_init(seat_map *map, reading *job)
{
    *map = (seat_map){.job = job};
    uint32_t empty;
    return hfi_intern(&map->names, "", 0, &empty) != INTERN_FAILED || out_of_memory(job);
}

void hfi_map_free(seat_map *map)
{
    hfi_dictionary_free(&map->names);
    free(map->seats.items);
    free(map->rows.items);
}

bool hfi_map_add_name(seat_map *map, text name, const char *what, uint32_t line, uint32_t *number)
{
    name = hfi_trim(name, padding_for(map->job));
    if (name.size > HF_VENUE_MAX_NAME)
        return REFUSE(map->job, "line %u: the %s \"%.*s...\" is longer than the limit of %u bytes",
                      line, what, QUOTED(name), HF_VENUE_MAX_NAME);
    /* A line break is LF in every name, whichever way the file spells it. */
    char kept[HF_VENUE_MAX_NAME];
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        if (name.at[i] != '\r')
            kept[size++] = name.at[i];
        else if (name.at[i + 1] != '\n')
            kept[size++] = '\n';
    }
    return hfi_intern(&map->names, kept, size, number) != INTERN_FAILED || out_of_memory(map->job);
}

bool hfi_map_add_row(seat_map *map, map_row row, uint32_t *number)
{
    if (map->rows.count == HF_FILE_MAX_SEATS)
        return REFUSE(map->job, "more rows than the limit of %u", HF_FILE_MAX_SEATS);
    map_row *added = hfi_append(&map->rows, 1, sizeof row);
    if (!added)
        return out_of_memory(map->job);
    *added = row;
    *number = (uint32_t)map->rows.count - 1;
    return true;
}

bool hfi_map_add_seat(seat_map *map, map_seat seat)
{
    if (map->seats.count == HF_FILE_MAX_SEATS)
        return REFUSE(map->job, "line %u: more seats than the limit of %u", seat.line,
                      HF_FILE_MAX_SEATS);
    map_seat *added = hfi_append(&map->seats, 1, sizeof seat);
    if (!added)
        return out_of_memory(map->job);
    *added = seat;
    map_row_at(map, seat.row)->seat_count++;
    return true;
}

bool hfi_map_group_names(const seat_map *map, name_form form, uint32_t **group_of)
{
    const size_t count = dictionary_size(&map->names);
    uint32_t *groups = calloc(count, sizeof *groups);
    dictionary forms = {0};
    form_buffer buffer;
    bool ok = groups != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
        const text name = text_of(map_name(map, i));
        text key = hfi_name_in_form(name, form, &buffer);
        /* A name of which the form leaves nothing, such as "-", stands for itself. */
        if (key.size == 0)
            key = name;
        ok = hfi_intern(&forms, key.at, key.size, &groups[i]) != INTERN_FAILED;
    }
    hfi_dictionary_free(&forms);
    if (!ok)
        free(groups);
    *group_of = ok ? groups : NULL;
    return ok || out_of_memory(map->job);
}
