#include "map/build.h"

#include "map/aisles.h"
#include "map/duplicates.h"
#include "map/order.h"

#include <stdlib.h>

/* The spacing for rows that are too short to have their own. It comes from the longest row that has
 * one, in a section or in the whole file. */
typedef struct fallback_spacing {
    spacing usual;
    uint32_t pitch_seats, step_seats; /* the lengths of the rows that they come from */
} fallback_spacing;

typedef struct arranged_row {
    row_view seats;
    spacing own;
    uint32_t section; /* index in `section_spacings` */
} arranged_row;

typedef struct inference_counts {
    uint32_t moved_by_coordinates, moved_from_text_order, partly_positioned;
    uint32_t gaps, jumps, unranked, category_changes;
} inference_counts;

typedef struct venue_builder {
    const seat_map *map;
    hf_venue *venue;
    uint32_t *seats; /* grouped by row */
    arranged_row *rows;
    sort_item *scratch;
    hf_place *places;
    dictionary sections;
    array section_spacings; /* fallback_spacing, by section */
    fallback_spacing file_spacing;
    array area_lines;      /* uint32_t: the first line of each area */
    uint32_t missing_rank; /* for seats without one: after the worst that the file gives */
    inference_counts counted;
} venue_builder;

static bool group_seats(venue_builder *work)
{
    const seat_map *map = work->map;
    uint32_t longest = 1;
    for (size_t i = 0; i < map->rows.count; i++)
        if (map_row_at(map, i)->seat_count > longest)
            longest = map_row_at(map, i)->seat_count;
    work->seats = calloc(map->seats.count, sizeof *work->seats);
    work->rows = calloc(map->rows.count, sizeof *work->rows);
    work->scratch = calloc(longest, sizeof *work->scratch);
    work->places = calloc(longest, sizeof *work->places);
    if (!work->seats || !work->rows || !work->scratch || !work->places)
        return out_of_memory(map->job);
    for (size_t i = 0, first = 0; i < map->rows.count; first += map_row_at(map, i++)->seat_count)
        work->rows[i].seats = (row_view){.map = map, .seats = work->seats + first};
    for (uint32_t i = 0; i < map->seats.count; i++) {
        const map_seat *seat = map_seat_at(map, i);
        row_view *row = &work->rows[seat->row].seats;
        row->seats[row->count++] = i;
        if (seat->ranked && seat->rank >= work->missing_rank)
            work->missing_rank = seat->rank + (seat->rank < UINT32_MAX);
    }
    return true;
}

static void put_in_order(venue_builder *work, row_view *row, bool keeps_order)
{
    uint32_t has_position = 0;
    bool differ = false;
    for (uint32_t i = 0; i < row->count; i++) {
        has_position += view_seat(row, i)->has_position;
        differ |= seat_distance(view_seat(row, 0), view_seat(row, i)) > 0;
    }
    row->all_have_positions = has_position == row->count;
    row->positions_differ = row->all_have_positions && differ;
    work->counted.partly_positioned += has_position && !row->all_have_positions;
    if (keeps_order || row->count < 3)
        return;
    if (row->positions_differ)
        work->counted.moved_by_coordinates += hfi_order_by_coordinates(row, work->scratch);
    else
        work->counted.moved_from_text_order += hfi_undo_text_order(row, work->scratch);
}

static void update_fallback(fallback_spacing *known, const arranged_row *row)
{
    if (row->own.pitch > 0 && row->seats.count > known->pitch_seats) {
        known->usual.pitch = row->own.pitch;
        known->pitch_seats = row->seats.count;
    }
    if (row->own.step > 0 && row->seats.count > known->step_seats) {
        known->usual.step = row->own.step;
        known->step_seats = row->seats.count;
    }
}

static bool arrange_row(venue_builder *work, const map_row *listed, arranged_row *row)
{
    put_in_order(work, &row->seats, listed->keeps_order);
    if (work->map->aisles_given)
        return true;
    const intern_result section =
        hfi_intern(&work->sections, &listed->section, sizeof listed->section, &row->section);
    if (section == INTERN_FAILED ||
        (section == INTERN_NEW &&
         !hfi_append(&work->section_spacings, 1, sizeof(fallback_spacing))))
        return out_of_memory(work->map->job);
    row->own = hfi_measure_spacing(&row->seats, work->scratch);
    update_fallback((fallback_spacing *)work->section_spacings.items + row->section, row);
    update_fallback(&work->file_spacing, row);
    return true;
}

static void infer_aisles(venue_builder *work, const arranged_row *row)
{
    const spacing section =
        ((const fallback_spacing *)work->section_spacings.items)[row->section].usual;
    if (row->seats.positions_differ) {
        const double borrowed = section.pitch > 0 ? section.pitch : work->file_spacing.usual.pitch;
        const double pitch = row->own.pitch > 0 ? row->own.pitch : borrowed;
        work->counted.gaps += hfi_mark_gaps(&row->seats, pitch, work->places);
    } else {
        const double step = row->own.step > 0 ? row->own.step : section.step;
        work->counted.jumps += hfi_mark_jumps(&row->seats, step, work->scratch, work->places);
    }
}

static void fill_places(venue_builder *work, const arranged_row *row)
{
    for (uint32_t i = 0; i < row->seats.count; i++) {
        const map_seat *seat = view_seat(&row->seats, i);
        work->places[i] = (hf_place){
            .label = map_name(work->map, seat->label),
            .rank = seat->ranked ? seat->rank : work->missing_rank,
            .aisle_before = seat->aisle_before || (i && view_seat(&row->seats, i - 1)->aisle_after),
            .x = row->seats.all_have_positions ? seat->x : 0,
            .y = row->seats.all_have_positions ? seat->y : 0,
        };
        work->counted.unranked += !seat->ranked && work->missing_rank;
    }
    if (!work->map->aisles_given)
        infer_aisles(work, row);
}

static bool add_area(venue_builder *work, const hf_area *area, uint32_t line, uint32_t *id)
{
    reading *job = work->map->job;
    if (work->area_lines.count == HF_VENUE_MAX_AREAS)
        return REFUSE(job, "line %u: more pairs of section and category than the limit of %u", line,
                      HF_VENUE_MAX_AREAS);
    uint32_t *began = hfi_append(&work->area_lines, 1, sizeof *began);
    if (!began || hf_venue_add_area(work->venue, area, id) != HF_OK)
        return out_of_memory(job);
    *began = line;
    return true;
}

static bool area_of(venue_builder *work, const map_seat *seat, uint32_t *id)
{
    const map_row *row = map_row_at(work->map, seat->row);
    const hf_area area = {map_name(work->map, row->section), map_name(work->map, seat->category),
                          row->pooled, row->units, seat->on_request};
    hf_area known;
    if (!work->area_lines.count ||
        hf_venue_find_area(work->venue, area.section, area.category, area.pooled, id) != HF_OK)
        return add_area(work, &area, seat->line, id);
    hf_venue_get_area(work->venue, *id, &known, NULL);
    return known.on_request == area.on_request ||
           REFUSE(work->map->job,
                  "line %u and line %u: only part of section \"%.40s\" is on request; give those "
                  "seats a section or a category of their own",
                  ((const uint32_t *)work->area_lines.items)[*id], seat->line, area.section);
}

/* Adds one hf_row for each run of seats of one category. */
static bool add_row(venue_builder *work, const map_row *listed, const arranged_row *row)
{
    uint32_t area;
    if (listed->pooled)
        return area_of(work, view_seat(&row->seats, 0), &area);
    fill_places(work, row);
    for (uint32_t first = 0, end = 0; first < row->seats.count; first = end) {
        const map_seat *seat = view_seat(&row->seats, first);
        while (end < row->seats.count && view_seat(&row->seats, end)->category == seat->category &&
               view_seat(&row->seats, end)->on_request == seat->on_request)
            end++;
        if (!area_of(work, seat, &area))
            return false;
        work->places[first].aisle_before = false;
        work->counted.category_changes += first > 0;
        const hf_row piece = {area, map_name(work->map, listed->name), end - first,
                              work->places + first};
        if (hf_venue_add_row(work->venue, &piece, NULL) != HF_OK)
            return out_of_memory(work->map->job);
    }
    return true;
}

static void note_inferences(const reading *job, const inference_counts *counted)
{
    const struct {
        const char *what;
        uint32_t count;
    } notes[] = {
        {"rows put in the order of their coordinates", counted->moved_by_coordinates},
        {"rows put from text order (1, 10, 2) into numeric order", counted->moved_from_text_order},
        {"rows whose coordinates were ignored because a seat has none", counted->partly_positioned},
        {"aisles inferred from gaps in the coordinates", counted->gaps},
        {"aisles inferred from jumps in the numbering", counted->jumps},
        {"seats without a rank, put after all the others", counted->unranked},
        {"changes of category that split a row", counted->category_changes},
    };
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i].count)
            hfi_note(job, "%s: %u", notes[i].what, notes[i].count);
}

bool hfi_build_venue(const seat_map *map, hf_venue *venue)
{
    if (map->seats.count == 0 || map->rows.count == 0)
        return REFUSE(map->job, "the file lists no seats");
    venue_builder work = {.map = map, .venue = venue};
    bool ok = hfi_check_duplicates(map) && group_seats(&work);
    for (size_t i = 0; ok && i < map->rows.count; i++)
        ok = arrange_row(&work, map_row_at(map, i), &work.rows[i]);
    for (size_t i = 0; ok && i < map->rows.count; i++)
        ok = add_row(&work, map_row_at(map, i), &work.rows[i]);
    if (ok)
        note_inferences(map->job, &work.counted);
    free(work.seats);
    free(work.rows);
    free(work.scratch);
    free(work.places);
    free(work.section_spacings.items);
    free(work.area_lines.items);
    hfi_dictionary_free(&work.sections);
    return ok;
}
