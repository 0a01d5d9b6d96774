/* The CSV form of a venue: five fixed columns, then those that the venue needs. */
#include "csv/columns.h"
#include "csv/formula.h"
#include "text/dictionary.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct csv_writer {
    const hf_venue *venue;
    hf_venue_info info;
    FILE *out;
    bool *later_piece; /* by row: an earlier one has the same section and name */
    bool needed[COLUMNS];
} csv_writer;

/* What one line of the file says. For a pool, `place` is NULL. */
typedef struct csv_line {
    hf_area area;
    const char *row;
    const hf_place *place;
    bool aisle_before, new_row;
} csv_line;

static bool inspect_row(csv_writer *csv, dictionary *names, uint32_t number)
{
    hf_row row;
    hf_area area;
    hf_venue_get_row(csv->venue, number, &row, NULL);
    hf_venue_get_area(csv->venue, row.area, &area, NULL);
    char key[2 * (HF_VENUE_MAX_NAME + 1)];
    const char *end = stpcpy(stpcpy(key, area.section) + 1, row.name);
    uint32_t name;
    const intern_result result = hfi_intern(names, key, (size_t)(end - key), &name);
    csv->later_piece[number] = result == INTERN_KNOWN;
    csv->needed[HF_COLUMN_NEW_ROW] |= result == INTERN_KNOWN;
    for (uint32_t i = 0; i < row.seat_count; i++) {
        csv->needed[HF_COLUMN_RANK] |= row.places[i].rank != 0;
        csv->needed[HF_COLUMN_X] |= row.places[i].x != 0 || row.places[i].y != 0;
    }
    return result != INTERN_FAILED;
}

static bool find_needed_columns(csv_writer *csv)
{
    for (hf_column column = 0; column <= HF_COLUMN_AISLE_BEFORE; column++)
        csv->needed[column] = true;
    for (uint32_t i = 0; i < csv->info.areas; i++) {
        hf_area area;
        hf_venue_get_area(csv->venue, i, &area, NULL);
        csv->needed[HF_COLUMN_CAPACITY] |= area.pooled;
        csv->needed[HF_COLUMN_ON_REQUEST] |= area.on_request;
    }
    dictionary names = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < csv->info.rows; i++)
        ok = inspect_row(csv, &names, i);
    hfi_dictionary_free(&names);
    csv->needed[HF_COLUMN_Y] = csv->needed[HF_COLUMN_X];
    return ok;
}

/* Semicolons and tabs are quoted too, for the spreadsheets that split on them. */
static void write_name(FILE *out, const char *name)
{
    char cell[HF_VENUE_MAX_NAME + 2] = "'";
    const char *start = hfi_needs_formula_escape(name) ? cell : cell + 1;
    const char *end = stpcpy(cell + 1, name);
    if (strpbrk(name, ",;\t\"\r\n"))
        (void)csv_fwrite(out, start, (size_t)(end - start));
    else
        (void)fputs(start, out);
}

/* Writes the fewest digits, from six on, that read back as the same float. */
static void write_coordinate(FILE *out, float value)
{
    char digits[32];
    for (int precision = 6; precision <= 9; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, (double)value + 0.0);
        if (strtof(digits, NULL) == value)
            break;
    }
    (void)fputs(digits, out);
}

static void write_seat_cell(FILE *out, const csv_line *line, hf_column column)
{
    if (column == HF_COLUMN_ROW)
        write_name(out, line->row);
    else if (column == HF_COLUMN_SEAT)
        write_name(out, line->place->label);
    else if (column == HF_COLUMN_RANK)
        (void)fprintf(out, "%u", line->place->rank);
    else if (column == HF_COLUMN_X || column == HF_COLUMN_Y)
        write_coordinate(out, column == HF_COLUMN_X ? line->place->x : line->place->y);
    else if (column == HF_COLUMN_NEW_ROW)
        (void)fputc('0' + line->new_row, out);
}

static void write_line(const csv_writer *csv, const csv_line *line)
{
    write_name(csv->out, line->area.section);
    for (hf_column column = HF_COLUMN_CATEGORY; column < COLUMNS; column++) {
        if (!csv->needed[column])
            continue;
        (void)fputc(',', csv->out);
        if (column == HF_COLUMN_CATEGORY)
            write_name(csv->out, line->area.category);
        else if (column == HF_COLUMN_AISLE_BEFORE)
            (void)fputc('0' + line->aisle_before, csv->out);
        else if (column == HF_COLUMN_ON_REQUEST)
            (void)fputc('0' + line->area.on_request, csv->out);
        else if (line->place)
            write_seat_cell(csv->out, line, column);
        else if (column == HF_COLUMN_CAPACITY)
            (void)fprintf(csv->out, "%u", line->area.units);
    }
    (void)fputc('\n', csv->out);
}

/* Writes the pools among the areas from *next_area up to `end`. Each pool must come before the
 * first row of any later area, so that the areas get the same numbers when the file is read. */
static void write_pools(const csv_writer *csv, uint32_t *next_area, uint32_t end)
{
    for (; *next_area < end; ++*next_area) {
        csv_line line = {0};
        hf_venue_get_area(csv->venue, *next_area, &line.area, NULL);
        if (line.area.pooled)
            write_line(csv, &line);
    }
}

static void write_venue(const csv_writer *csv)
{
    for (hf_column column = 0; column < COLUMNS; column++)
        if (csv->needed[column])
            (void)fprintf(csv->out, "%s%s", column ? "," : "", hf_column_name(column));
    (void)fputc('\n', csv->out);
    uint32_t next_area = 0;
    for (uint32_t number = 0; number < csv->info.rows && !ferror(csv->out); number++) {
        hf_row row;
        hf_venue_get_row(csv->venue, number, &row, NULL);
        write_pools(csv, &next_area, row.area);
        csv_line line = {.row = row.name};
        hf_venue_get_area(csv->venue, row.area, &line.area, NULL);
        for (uint32_t i = 0; i < row.seat_count; i++) {
            line.place = &row.places[i];
            line.new_row = i == 0 && csv->later_piece[number];
            line.aisle_before = i == 0 ? line.new_row : line.place->aisle_before;
            write_line(csv, &line);
        }
    }
    write_pools(csv, &next_area, csv->info.areas);
}

hf_status hf_venue_write_csv(const hf_venue *venue, FILE *out, hf_error *error)
{
    reading job = {0};
    csv_writer csv = {.venue = venue, .out = out};
    if (!out || hf_venue_get_info(venue, &csv.info) != HF_OK) {
        hfi_record_error(&job, "the venue and the stream must not be NULL");
        return final_status(&job, error);
    }
    csv.later_piece = calloc((size_t)csv.info.rows + 1, sizeof *csv.later_piece);
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (csv.later_piece && c_locale && find_needed_columns(&csv)) {
        locale_t callers_locale = uselocale(c_locale);
        write_venue(&csv);
        if (fflush(out) != 0 || ferror(out))
            hfi_record_error(&job, "cannot write: %s", strerror(errno));
        uselocale(callers_locale);
    } else {
        out_of_memory(&job);
    }
    if (c_locale)
        freelocale(c_locale);
    free(csv.later_piece);
    return final_status(&job, error);
}
