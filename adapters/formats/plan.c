#include "plan.h"

#include <stdlib.h>

bool hfi_plan_start(plan *map, reading *job)
{
    *map = (plan){.job = job};
    uint32_t empty;
    return hfi_enter(&map->names, "", 0, &empty) != ENTRY_FAILED || out_of_memory(job);
}

void hfi_plan_free(plan *map)
{
    hfi_dictionary_free(&map->names);
    free(map->seats.items);
    free(map->rows.items);
}

bool hfi_plan_add_name(plan *map, text name, const char *what, uint32_t line, uint32_t *number)
{
    name = hfi_trim(name);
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
    return hfi_enter(&map->names, kept, size, number) != ENTRY_FAILED || out_of_memory(map->job);
}

bool hfi_plan_add_row(plan *map, plan_row row, uint32_t *number)
{
    if (map->rows.count == HF_FILE_MAX_SEATS)
        return REFUSE(map->job, "more rows than the limit of %u", HF_FILE_MAX_SEATS);
    plan_row *added = hfi_append(&map->rows, 1, sizeof row);
    if (!added)
        return out_of_memory(map->job);
    *added = row;
    *number = (uint32_t)map->rows.count - 1;
    return true;
}

bool hfi_plan_add_seat(plan *map, plan_seat seat)
{
    if (map->seats.count == HF_FILE_MAX_SEATS)
        return REFUSE(map->job, "line %u: more seats than the limit of %u", seat.line,
                      HF_FILE_MAX_SEATS);
    plan_seat *added = hfi_append(&map->seats, 1, sizeof seat);
    if (!added)
        return out_of_memory(map->job);
    *added = seat;
    plan_row_at(map, seat.row)->seat_count++;
    return true;
}

typedef struct whereabouts {
    char words[72];
} whereabouts;

/* A pretix plan may be all on one line, so its seats are named by their path as well. */
static whereabouts locate(const plan *map, uint32_t number)
{
    const plan_seat *seat = plan_seat_at(map, number);
    const plan_row *row = plan_row_at(map, seat->row);
    whereabouts where;
    if (!map->from_pretix) {
        (void)snprintf(where.words, sizeof where.words, "line %u", seat->line);
        return where;
    }
    uint32_t before = 0;
    while (before < number && plan_seat_at(map, number - before - 1)->row == seat->row)
        before++;
    (void)snprintf(where.words, sizeof where.words, "line %u (zones[%u].rows[%u].seats[%u])",
                   seat->line, row->zone, row->row_in_zone, before);
    return where;
}

static bool refuse_repeat(const plan *map, uint32_t first, uint32_t second)
{
    const plan_seat *seat = plan_seat_at(map, second);
    const plan_row *row = plan_row_at(map, seat->row);
    const whereabouts one = locate(map, first), other = locate(map, second);
    if (row->pooled)
        return REFUSE(map->job, "%s and %s: the standing area \"%.40s\" is listed twice", one.words,
                      other.words, plan_name(map, row->section));
    return REFUSE(
        map->job, "%s and %s: section \"%.32s\", row \"%.20s\", seat \"%.20s\" is listed twice%s",
        one.words, other.words, plan_name(map, row->section), plan_name(map, row->name),
        plan_name(map, seat->label),
        plan_seat_at(map, first)->category == seat->category
            ? ""
            : ", in two categories; if these are two seats, give their sections different names");
}

bool hfi_plan_check_repeats(const plan *map)
{
    /* Until a repeat, a seat's number in `seen` is its own. */
    dictionary seen = {0};
    entry result = ENTRY_NEW;
    for (uint32_t i = 0; result == ENTRY_NEW && i < map->seats.count; i++) {
        const plan_seat *seat = plan_seat_at(map, i);
        const plan_row *row = plan_row_at(map, seat->row);
        const uint32_t key[3] = {row->section, row->pooled ? seat->category : row->name,
                                 seat->label};
        uint32_t first;
        result = hfi_enter(&seen, key, sizeof key, &first);
        if (result == ENTRY_KNOWN)
            refuse_repeat(map, first, i);
        else if (result == ENTRY_FAILED)
            out_of_memory(map->job);
    }
    hfi_dictionary_free(&seen);
    return result == ENTRY_NEW;
}
