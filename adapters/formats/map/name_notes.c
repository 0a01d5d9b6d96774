#include "map/name_notes.h"

#include <stdlib.h>

typedef enum name_kind {
    SECTION_NAME,
    CATEGORY_NAME,
    ROW_NAME,
    SEAT_LABEL,
    NAME_KINDS,
} name_kind;

static const char *const plurals[NAME_KINDS] = {"sections", "categories", "rows", "seats"};

/* One of a seat's names. Rows are compared within their section, and labels within their row. */
typedef struct scoped_name {
    uint32_t scope, name;
} scoped_name;

static scoped_name name_of(const seat_map *map, uint32_t number, name_kind kind)
{
    const map_seat *seat = map_seat_at(map, number);
    const map_row *row = map_row_at(map, seat->row);
    switch (kind) {
    case SECTION_NAME:
        return (scoped_name){0, row->section};
    case CATEGORY_NAME:
        return (scoped_name){0, seat->category};
    case ROW_NAME:
        return (scoped_name){row->section, row->name};
    default:
        return (scoped_name){seat->row, seat->label};
    }
}

/* Names that are equal in some form share a group. */
typedef struct name_groups {
    uint32_t *group_of; /* by name */
    uint32_t *sizes;    /* by group */
} name_groups;

/* Notes the first two different names of one kind that share a scope and a group. */
static bool note_first_lookalike(const seat_map *map, const name_groups *groups, name_kind kind)
{
    dictionary seen = {0};
    array first_seats = {0}; /* uint32_t, by key of `seen` */
    bool ok = true, noted = false;
    for (uint32_t seat = 0; ok && !noted && seat < map->seats.count; seat++) {
        const scoped_name own = name_of(map, seat, kind);
        const uint32_t group = groups->group_of[own.name];
        if (groups->sizes[group] == 1)
            continue;
        uint32_t key;
        const intern_result result = hfi_intern_pair(&seen, own.scope, group, &key);
        ok = result != INTERN_FAILED &&
             hfi_append(&first_seats, result == INTERN_NEW, sizeof seat) != NULL;
        if (!ok)
            break;
        uint32_t *first = (uint32_t *)first_seats.items + key;
        if (result == INTERN_NEW)
            *first = seat;
        const uint32_t earlier = name_of(map, *first, kind).name;
        noted = earlier != own.name;
        if (noted)
            hfi_note(map->job,
                     "%s that look alike but are kept apart: \"%.160s\" and \"%.160s\", on lines "
                     "%u and %u; if they are one, spell them the same",
                     plurals[kind], map_name(map, earlier), map_name(map, own.name),
                     map_seat_at(map, *first)->line, map_seat_at(map, seat)->line);
    }
    hfi_dictionary_free(&seen);
    free(first_seats.items);
    return ok || out_of_memory(map->job);
}

static bool note_lookalikes(const seat_map *map, name_form form, name_kind one, name_kind other)
{
    const size_t count = dictionary_size(&map->names);
    name_groups groups = {.sizes = calloc(count, sizeof *groups.sizes)};
    if (!groups.sizes)
        return out_of_memory(map->job);
    bool ok = hfi_map_group_names(map, form, &groups.group_of);
    for (size_t name = 0; ok && name < count; name++)
        groups.sizes[groups.group_of[name]]++;
    ok = ok && note_first_lookalike(map, &groups, one) && note_first_lookalike(map, &groups, other);
    free(groups.group_of);
    free(groups.sizes);
    return ok;
}

/* 7.0, 7,0 or 7.00, as a column of whole numbers is exported if it has an empty cell, or 7E+00.
 * Three zeros would more likely be thousands. */
static bool is_exported_decimal(const char *name)
{
    const char *mark = name + strspn(name, "0123456789");
    const char *exponent = name + strspn(name, "0123456789.,");
    if (mark == name)
        return false;
    if ((*exponent == 'E' || *exponent == 'e') && exponent[1] == '+' && is_digit(exponent[2]))
        return true;
    return (*mark == '.' || *mark == ',') &&
           (strcmp(mark + 1, "0") == 0 || strcmp(mark + 1, "00") == 0);
}

/* #REF!, #NAME? or #N/A, which a spreadsheet writes where a formula failed. */
static bool is_formula_error(const char *name)
{
    return name[0] == '#' && (strchr("!?", name[strlen(name) - 1]) || strcmp(name, "#N/A") == 0);
}

/* Notes the first name of one kind that a spreadsheet seems to have changed. */
static void note_spreadsheet_damage(const seat_map *map, name_kind kind)
{
    for (uint32_t seat = 0; seat < map->seats.count; seat++) {
        const char *name = map_name(map, name_of(map, seat, kind).name);
        const bool decimal = is_exported_decimal(name);
        if (!decimal && !is_formula_error(name))
            continue;
        hfi_note(
            map->job,
            "%s named like %s, as \"%.40s\" is on line %u: names are text, so tickets will say "
            "\"%.40s\"; %s",
            plurals[kind], decimal ? "decimals" : "spreadsheet errors", name,
            map_seat_at(map, seat)->line, name,
            decimal ? "export them as whole numbers" : "correct the formula");
        return;
    }
}

bool hfi_note_doubtful_names(const seat_map *map)
{
    if (!map->job->options.note)
        return true;
    for (name_kind kind = 0; kind < NAME_KINDS; kind++)
        note_spreadsheet_damage(map, kind);
    /* Punctuation counts in a row or a label, where 1-11 and 11-1 are clearly different. */
    return note_lookalikes(map, FORM_LETTERS, SECTION_NAME, CATEGORY_NAME) &&
           note_lookalikes(map, FORM_FOLDED, ROW_NAME, SEAT_LABEL);
}
