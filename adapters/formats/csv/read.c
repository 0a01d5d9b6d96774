/* The lines of a CSV file, each a seat or a standing area. */
#include "csv/read.h"

#include "csv/formula.h"
#include "csv/header.h"
#include "csv/totals.h"
#include "csv/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How the coordinates use a point, or a comma: the first line on which it is surely a decimal mark
 * (9,5), and the first on which it could separate thousands (1,234). 0 if there is none. */
typedef struct mark_use {
    uint32_t sure, doubtful;
} mark_use;

/* Evidence that the x or the y column counts past 999 with a thousands separator. */
typedef struct axis_use {
    bool has_hundreds;  /* a whole coordinate of three digits */
    uint32_t thousands; /* the first line with one like 1,020 */
} axis_use;

typedef struct csv_reader {
    seat_map *map;
    reading *job;
    records file;
    column_layout columns;
    array header_bytes; /* char: the header's cells, end to end */
    dictionary row_names;
    array latest_rows; /* uint32_t, by row name: the row that further seats join */
    total_finder totals;
    locale_t c_locale;
    mark_use points, commas;
    axis_use axes[2];
    bool aisle_flags_seat, aisle_has_names; /* in a column called just "aisle" */
    uint32_t header_line;
    uint32_t with_section, without_section; /* the first line of each kind */
    uint32_t repeated_headers, short_lines, seats_without_row;
} csv_reader;

static bool has_column(const csv_reader *csv, hf_column column)
{
    return csv->columns.cell_of[column] != NO_CELL;
}

static text cell_of(const csv_reader *csv, hf_column column)
{
    return hfi_cell(&csv->file, csv->columns.cell_of[column]);
}

static bool refuse_cell(csv_reader *csv, hf_column column, const char *expected)
{
    const text cell = cell_of(csv, column);
    return REFUSE(csv->job, "line %u: the %s \"%.*s\" is not %s", csv->file.line,
                  hf_column_name(column), QUOTED(cell), expected);
}

static bool read_name(csv_reader *csv, hf_column column, uint32_t *name)
{
    return hfi_map_add_name(csv->map, hfi_unescape_formula(cell_of(csv, column)),
                            hf_column_name(column), csv->file.line, name);
}

static bool read_flag(csv_reader *csv, hf_column column, bool *flag)
{
    return hfi_parse_flag(cell_of(csv, column), flag) ||
           refuse_cell(csv, column, "1 or 0, yes or no");
}

/* An empty cell leaves *number as it is. */
static bool read_whole(csv_reader *csv, hf_column column, uint32_t *number)
{
    const text cell = cell_of(csv, column);
    return !cell.size || hfi_parse_whole(cell, number) ||
           refuse_cell(csv, column, "a whole number from 0 to 4294967295");
}

static bool read_coordinate(csv_reader *csv, hf_column column, float *value)
{
    const text cell = cell_of(csv, column);
    decimal number;
    if (!cell.size)
        return true;
    if (!hfi_parse_decimal(cell, csv->c_locale, &number))
        return refuse_cell(csv, column, "a finite number");
    *value = number.value;
    mark_use *use = number.mark == ',' ? &csv->commas : &csv->points;
    uint32_t *first = number.could_group ? &use->doubtful : &use->sure;
    if (number.mark && !*first)
        *first = csv->file.line;
    axis_use *axis = &csv->axes[column == HF_COLUMN_Y];
    const float size = fabsf(number.value);
    axis->has_hundreds |= !number.mark && size >= 100 && size < 1000;
    if (number.mark == ',' && number.could_group && size < 10 && !axis->thousands)
        axis->thousands = csv->file.line;
    return true;
}

static bool read_details(csv_reader *csv, map_seat *seat)
{
    bool before, after, on_request;
    if (!read_flag(csv, HF_COLUMN_AISLE_BEFORE, &before) ||
        !read_flag(csv, HF_COLUMN_AISLE_AFTER, &after) ||
        !read_flag(csv, HF_COLUMN_ON_REQUEST, &on_request) ||
        !read_whole(csv, HF_COLUMN_RANK, &seat->rank) ||
        !read_coordinate(csv, HF_COLUMN_X, &seat->x) ||
        !read_coordinate(csv, HF_COLUMN_Y, &seat->y))
        return false;
    seat->aisle_before = before;
    seat->aisle_after = after;
    seat->on_request = on_request;
    seat->ranked = cell_of(csv, HF_COLUMN_RANK).size > 0;
    const int given = !!cell_of(csv, HF_COLUMN_X).size + !!cell_of(csv, HF_COLUMN_Y).size;
    seat->has_position =
        given && given == has_column(csv, HF_COLUMN_X) + has_column(csv, HF_COLUMN_Y);
    csv->map->aisles_given |=
        cell_of(csv, HF_COLUMN_AISLE_BEFORE).size || cell_of(csv, HF_COLUMN_AISLE_AFTER).size;
    return true;
}

static bool join_row(csv_reader *csv, map_row row, uint32_t *number)
{
    bool new_row;
    uint32_t name;
    if (!read_name(csv, HF_COLUMN_ROW, &row.name) || !read_flag(csv, HF_COLUMN_NEW_ROW, &new_row))
        return false;
    csv->seats_without_row += row.name == EMPTY_NAME;
    const intern_result result = hfi_intern_pair(&csv->row_names, row.section, row.name, &name);
    if (result == INTERN_FAILED ||
        (result == INTERN_NEW && !hfi_append(&csv->latest_rows, 1, sizeof(uint32_t))))
        return out_of_memory(csv->job);
    uint32_t *latest = (uint32_t *)csv->latest_rows.items + name;
    if (result == INTERN_KNOWN && new_row)
        row.keeps_order = map_row_at(csv->map, *latest)->keeps_order = true;
    if ((result == INTERN_NEW || new_row) && !hfi_map_add_row(csv->map, row, latest))
        return false;
    *number = *latest;
    return true;
}

/* Refuses a file with a section on only some lines. A spreadsheet with merged cells is saved that
 * way, with the section on the first line of each block. */
static bool check_section(csv_reader *csv, uint32_t section)
{
    uint32_t *first = section == EMPTY_NAME ? &csv->without_section : &csv->with_section;
    if (!*first)
        *first = csv->file.line;
    return !csv->with_section || !csv->without_section ||
           REFUSE(csv->job, "line %u has no section, but line %u has one; fill in every line",
                  csv->without_section, csv->with_section);
}

static void inspect_bare_aisle(csv_reader *csv)
{
    bool flag;
    csv->aisle_has_names |= !hfi_parse_flag(hfi_cell(&csv->file, csv->columns.bare_aisle), &flag);
    csv->aisle_flags_seat |= flag;
}

/* A column called just "aisle" that holds flags is refused, since it does not say on which side of
 * the seat the aisle is. One that holds names or numbers tells visitors where to enter, and is
 * ignored. */
static bool check_bare_aisle(csv_reader *csv)
{
    return !csv->aisle_flags_seat || csv->aisle_has_names ||
           REFUSE(csv->job,
                  "line %u: ambiguous header: \"aisle\" does not say on which side of a seat; "
                  "name it as aisle_before or aisle_after, or name aisle_before as empty",
                  csv->header_line);
}

static const char *first_line_name(const csv_reader *csv)
{
    return csv->columns.no_header ? "first line" : "header";
}

static bool read_line(csv_reader *csv)
{
    const uint32_t line = csv->file.line;
    map_seat seat = {.line = line};
    map_row row = {0};
    if (csv->file.filled > csv->columns.width)
        return REFUSE(csv->job,
                      "line %u has %zu cells, but the %s has %zu; a name or a number that "
                      "contains the separator needs quotes",
                      line, csv->file.filled, first_line_name(csv), csv->columns.width);
    if (!read_name(csv, HF_COLUMN_SECTION, &row.section) ||
        !read_name(csv, HF_COLUMN_CATEGORY, &seat.category) ||
        !read_name(csv, HF_COLUMN_SEAT, &seat.label) ||
        !read_whole(csv, HF_COLUMN_CAPACITY, &row.units))
        return false;
    row.pooled = seat.label == EMPTY_NAME;
    csv->short_lines += csv->file.ends.count < csv->columns.width;
    if (row.pooled && hfi_is_called_total(&csv->file, &csv->columns))
        return REFUSE(csv->job, "line %u looks like a total, not a standing area; remove it", line);
    if (row.pooled && !cell_of(csv, HF_COLUMN_CAPACITY).size)
        return REFUSE(csv->job, "line %u has no seat, and no capacity to make it a standing area",
                      line);
    if (!row.pooled && row.units > 1)
        return REFUSE(csv->job,
                      "line %u is ambiguous: it has a seat and a capacity of %u; leave the seat "
                      "empty for a standing area",
                      line, row.units);
    inspect_bare_aisle(csv);
    return check_section(csv, row.section) && read_details(csv, &seat) &&
           (row.pooled ? hfi_map_add_row(csv->map, row, &seat.row)
                       : join_row(csv, row, &seat.row)) &&
           hfi_map_add_seat(csv->map, seat) &&
           hfi_totals_add_line(&csv->totals, csv->map, &csv->file, &csv->columns);
}

/* Exports that were joined, or printed by the page, repeat their header. */
static bool repeats_header(const csv_reader *csv)
{
    const array *bytes = &csv->file.bytes;
    return !csv->columns.no_header && csv->file.filled > 1 &&
           bytes->count == csv->header_bytes.count &&
           memcmp(bytes->items, csv->header_bytes.items, bytes->count) == 0;
}

static bool read_lines(csv_reader *csv)
{
    record_result result;
    while ((result = hfi_next_record(&csv->file)) == RECORD_READ) {
        if (repeats_header(csv))
            csv->repeated_headers++;
        else if (!read_line(csv))
            return false;
    }
    const uint32_t line = csv->file.line;
    switch (result) {
    case RECORD_BAD_QUOTE:
        return REFUSE(
            csv->job,
            "line %u: a quote is misplaced or not closed; within a quoted cell, write it twice",
            line);
    case RECORD_OPEN_QUOTE:
        return REFUSE(csv->job, "line %u: a quote is not closed", line);
    case RECORD_TOO_LONG:
        return REFUSE(csv->job, "line %u is longer than the limit of %d bytes", line,
                      MAX_RECORD_BYTES);
    case RECORD_NO_MEMORY:
        return out_of_memory(csv->job);
    default:
        return true;
    }
}

/* A coordinate such as 1,234 is read as a decimal fraction. It is refused as ambiguous if other
 * coordinates suggest that it means 1234. */
static bool check_decimal_marks(csv_reader *csv)
{
    const mark_use points = csv->points, commas = csv->commas;
    uint32_t doubtful = 0;
    for (size_t i = 0; i < 2 && !doubtful && !commas.sure; i++)
        doubtful = csv->axes[i].has_hundreds ? csv->axes[i].thousands : 0;
    if (commas.doubtful && !commas.sure && points.sure)
        doubtful = commas.doubtful;
    else if (points.doubtful && !points.sure && commas.sure)
        doubtful = points.doubtful;
    if (doubtful)
        return REFUSE(csv->job,
                      "line %u is ambiguous: a coordinate's mark could part thousands or decimals; "
                      "save coordinates without thousands separators",
                      doubtful);
    if (commas.sure || commas.doubtful)
        hfi_note(csv->job, "coordinates have decimal commas");
    return true;
}

/* Refuses a file with too many seats by counting its lines, which is far cheaper than parsing them.
 * It stops once the rest is too short to pass the limit. */
static bool check_line_count(reading *job, text rest)
{
    uint32_t lines = 0;
    while (rest.size / 2 + 1 + lines > HF_FILE_MAX_SEATS && rest.size) {
        lines += !hfi_is_blank_line(hfi_take_line(&rest));
        if (lines > HF_FILE_MAX_SEATS)
            return REFUSE(job, "more lines than the limit of %u seats", HF_FILE_MAX_SEATS);
    }
    return true;
}

static void note_oddities(const csv_reader *csv)
{
    if (csv->repeated_headers)
        hfi_note(csv->job, "repeats of the header ignored: %u", csv->repeated_headers);
    if (csv->short_lines)
        hfi_note(csv->job, "lines with fewer cells than the %s, read as empty at the end: %u",
                 first_line_name(csv), csv->short_lines);
    const bool has_sections = has_column(csv, HF_COLUMN_SECTION);
    if (!has_sections)
        hfi_note(csv->job, "no section column: everything is in one section without a name");
    if (!csv->seats_without_row)
        return;
    const bool has_rows = has_column(csv, HF_COLUMN_ROW);
    hfi_note(csv->job,
             "%s: %u %s read as one row%s, in the middle of which best available looks first; if "
             "there are several rows, %s",
             has_rows ? "seats with an empty row" : "no row column", csv->seats_without_row,
             csv->seats_without_row == 1 ? "seat is" : "seats are",
             has_sections ? " for each section" : "",
             has_rows ? "fill in the row on every line"
                      : "put each seat's row in a column of its own, called \"row\"");
}

bool hfi_read_csv(seat_map *map, text content)
{
    csv_reader csv = {.map = map, .job = map->job};
    if (!hfi_find_header(csv.job, content, &csv.file, &csv.columns))
        return false;
    map->lacks_seat_column = !has_column(&csv, HF_COLUMN_SEAT);
    csv.header_line = csv.file.line;
    csv.header_bytes = csv.file.bytes;
    csv.file.bytes = (array){0};
    csv.c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    const bool ok = (csv.c_locale || out_of_memory(csv.job)) &&
                    check_line_count(csv.job, csv.file.rest) && read_lines(&csv) &&
                    (csv.job->as_release_0_1 || hfi_totals_check(&csv.totals, map)) &&
                    check_bare_aisle(&csv) && check_decimal_marks(&csv);
    if (ok)
        note_oddities(&csv);
    if (csv.c_locale)
        freelocale(csv.c_locale);
    hfi_records_close(&csv.file);
    hfi_totals_free(&csv.totals);
    hfi_dictionary_free(&csv.row_names);
    free(csv.latest_rows.items);
    free(csv.header_bytes.items);
    return ok;
}
