/* Each of the first lines is tried with each separator. The header is the one that names the most
 * columns. A file may also have no header, if the caller names its columns by number. */
#include "csv/header.h"

#include "common/integer.h"
#include "csv/column_names.h"
#include "csv/column_notes.h"
#include "csv/first_seat.h"

#include <stdlib.h>

/* One line, read as a header with one separator. */
typedef struct candidate {
    text from; /* the file from this line on */
    uint32_t line;
    uint32_t lines_above; /* that are not blank */
    char separator;
    column_layout columns;
    size_t filled;
    name_match matches[COLUMNS];
    size_t tied_cell[COLUMNS]; /* a second cell that matches as well as the first, or NO_CELL */
    bool has_number;           /* some cell starts with a digit */
    uint32_t score;            /* how many columns it names */
} candidate;

/* What the caller calls a column, or NULL. */
static const char *named_header(const reading *job, hf_column column)
{
    for (uint32_t i = 0; i < job->options.column_count; i++)
        if (job->options.columns[i].column == column)
            return job->options.columns[i].header;
    return NULL;
}

static bool is_by_number(const char *wanted)
{
    return wanted && wanted[0] == '#' && is_digit(wanted[1]);
}

/* The cell that a name such as "#3" stands for. NO_CELL for "#0", and for any other name. */
static size_t numbered_cell(const char *wanted)
{
    uint64_t number;
    if (!is_by_number(wanted) ||
        !integer_parse_bytes(wanted + 1, strspn(wanted + 1, "0123456789"), 1, SIZE_MAX, &number))
        return NO_CELL;
    return number - 1;
}

/* Release 0.1 did not join an accent that was typed apart, so it missed such a "Catégorie". */
static plain_name header_name(const reading *job, text cell)
{
    form_buffer buffer;
    return hfi_plain_name(job->as_release_0_1 || cell.size >= sizeof(plain_name)
                              ? cell
                              : hfi_name_in_form(cell, FORM_COMPOSED, &buffer));
}

static bool is_named(const reading *job, const char *wanted, text cell, const plain_name *name,
                     size_t index)
{
    /* A cell that starts with a digit belongs to a seat, not to the header. */
    if (is_by_number(wanted))
        return numbered_cell(wanted) == index && !(cell.size && is_digit(cell.at[0]));
    const text spelled = hfi_trim(text_of(wanted), padding_for(job));
    if (name->letters[0])
        return strcmp(name->letters, header_name(job, spelled).letters) == 0;
    return cell.size && cell.size == spelled.size && memcmp(cell.at, spelled.at, cell.size) == 0;
}

static void record_match(candidate *line, hf_column column, name_match how, size_t index)
{
    if (how > line->matches[column]) {
        line->score += line->matches[column] == MATCH_NONE;
        line->matches[column] = how;
        line->columns.cell_of[column] = index;
        line->tied_cell[column] = NO_CELL;
    } else if (how == line->matches[column]) {
        line->tied_cell[column] = index;
    }
}

static void match_cell(const reading *job, candidate *line, text cell, size_t index)
{
    const plain_name name = header_name(job, cell);
    bool named = false;
    line->has_number |= cell.size && is_digit(cell.at[0]);
    for (uint32_t i = 0; i < job->options.column_count; i++) {
        if (is_named(job, job->options.columns[i].header, cell, &name, index)) {
            record_match(line, job->options.columns[i].column, MATCH_NAMED, index);
            named = true;
        }
    }
    if (named)
        return;
    hf_column column;
    const name_match how = hfi_recognise_column(name, &column);
    if (how != MATCH_NONE && !named_header(job, column))
        record_match(line, column, how, index);
    else if (strcmp(name.letters, "aisle") == 0)
        line->columns.bare_aisle = index;
}

static bool match_line(reading *job, candidate *line)
{
    line->columns.bare_aisle = NO_CELL;
    for (size_t i = 0; i < COLUMNS; i++)
        line->columns.cell_of[i] = line->tied_cell[i] = NO_CELL;
    records file;
    const record_result result =
        hfi_peek_record(&file, line->from, line->separator, padding_for(job));
    line->columns.width = file.ends.count;
    line->filled = file.filled;
    for (size_t i = 0; result == RECORD_READ && i < file.ends.count && i < MAX_CELLS; i++)
        match_cell(job, line, hfi_cell(&file, i), i);
    hfi_records_close(&file);
    return result != RECORD_NO_MEMORY || out_of_memory(job);
}

/* The comma is always tried, since it also serves a file of one column. So is every separator on a
 * line with a quote, since the record may go on below. */
static bool could_separate(text line, char separator)
{
    return separator == ',' || memchr(line.at, separator, line.size) ||
           memchr(line.at, '"', line.size);
}

/* Whether the caller names the seats, or the capacities, by number, and no column by its header. */
static bool may_lack_header(const reading *job)
{
    for (uint32_t i = 0; i < job->options.column_count; i++)
        if (job->options.columns[i].header[0] && !is_by_number(job->options.columns[i].header))
            return false;
    return !job->as_release_0_1 && (is_by_number(named_header(job, HF_COLUMN_SEAT)) ||
                                    is_by_number(named_header(job, HF_COLUMN_CAPACITY)));
}

static bool is_better_header(const candidate *line, const candidate *best, const first_seat *first)
{
    const bool names_seat = line->matches[HF_COLUMN_SEAT] == MATCH_USUAL;
    /* A seat's line can look like a header: row Y, with the flags "x" and "No". Unlike a header, it
     * has a number. */
    if (line->has_number && !names_seat && best->matches[HF_COLUMN_SEAT] >= MATCH_USUAL)
        return false;
    if (line->score != best->score)
        return line->score > best->score;
    /* "#1" matches any line under any separator. The header has the columns of the seats below. */
    if (first->found && line->separator == first->separator && line->filled > best->columns.width)
        return true;
    /* A title can list the columns too. Then the header is the line right below it. */
    return names_seat && line->lines_above == best->lines_above + 1;
}

/* Tries the lines above the first seat, if that is known. *best keeps a score of 0 if none fits. */
static bool find_best_line(reading *job, text content, const first_seat *first, candidate *best)
{
    const uint32_t limit = first->found ? first->lines_above : LINES_SEARCHED;
    for (uint32_t number = 1, tried = 0; content.size && tried < limit; number++) {
        const text from = content;
        const text whole_line = hfi_take_line(&content);
        if (hfi_is_blank_line(whole_line))
            continue;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            if (!could_separate(whole_line, *separator))
                continue;
            candidate line = {from, number, tried, *separator, .score = 0};
            if (!match_line(job, &line))
                return false;
            if (is_better_header(&line, best, first))
                *best = line;
        }
        /* Our own header is certain, even if a seat's name below it lists more columns. */
        if (!job->as_release_0_1 && !job->options.column_count && number == 1 &&
            starts_with(whole_line, text_of(CLEAN_HEADER)))
            break;
        tried++;
    }
    return true;
}

static bool check_named_column(reading *job, const candidate *line, hf_column column)
{
    const char *wanted = named_header(job, column);
    return !wanted || !wanted[0] || line->columns.cell_of[column] != NO_CELL ||
           REFUSE(job, "line %u: the header has no column \"%.40s\", named as the %s", line->line,
                  wanted, hf_column_name(column));
}

static bool check_columns(reading *job, const records *file, const candidate *line)
{
    const size_t *cell_of = line->columns.cell_of;
    /* This comes first, because no other correction helps a file that lists no seats. */
    if (cell_of[HF_COLUMN_SEAT] == NO_CELL && cell_of[HF_COLUMN_CAPACITY] == NO_CELL)
        return check_named_column(job, line, HF_COLUMN_SEAT) &&
               check_named_column(job, line, HF_COLUMN_CAPACITY) &&
               REFUSE(job,
                      "line %u: the header has no seat column; call one \"seat\", or name it. The "
                      "file needs a line for each seat",
                      file->line);
    for (hf_column column = 0; column < COLUMNS; column++) {
        if (!check_named_column(job, line, column))
            return false;
        if (line->tied_cell[column] == NO_CELL)
            continue;
        const text one = hfi_cell(file, cell_of[column]);
        const text other = hfi_cell(file, line->tied_cell[column]);
        return REFUSE(job,
                      "line %u: ambiguous header: \"%.*s\" (#%zu) and \"%.*s\" (#%zu) could both "
                      "be the %s; name the column to use",
                      file->line, QUOTED(one), cell_of[column] + 1, QUOTED(other),
                      line->tied_cell[column] + 1, hf_column_name(column));
    }
    return true;
}

static void note_separator(const reading *job, char separator)
{
    if (separator != ',')
        hfi_note(job, "separator: %s",
                 separator == ';'    ? "semicolon"
                 : separator == '\t' ? "tab"
                                     : "vertical bar");
}

static bool open_at_header(reading *job, const candidate *line, records *file, column_layout *found)
{
    hfi_records_open(file, line->from, line->line, line->separator, padding_for(job));
    const record_result result = hfi_next_record(file);
    if (result == RECORD_NO_MEMORY)
        out_of_memory(job);
    else if (result != RECORD_READ || file->filled > MAX_CELLS)
        hfi_record_error(job, "line %u: the header is over the limit of %d bytes or %d columns",
                         line->line, MAX_RECORD_BYTES, MAX_CELLS);
    if (job->status != HF_OK || !check_columns(job, file, line)) {
        hfi_records_close(file);
        return false;
    }
    note_separator(job, line->separator);
    if (line->lines_above)
        hfi_note(job, "lines ignored above the header on line %u: %u", line->line,
                 line->lines_above);
    if (may_lack_header(job))
        hfi_note(job, "line %u is read as the header; if it is a seat, put a header above it",
                 line->line);
    hfi_note_columns(job, file, &line->columns);
    *found = line->columns;
    if (found->cell_of[HF_COLUMN_AISLE_BEFORE] != NO_CELL ||
        found->cell_of[HF_COLUMN_AISLE_AFTER] != NO_CELL ||
        named_header(job, HF_COLUMN_AISLE_BEFORE) || named_header(job, HF_COLUMN_AISLE_AFTER))
        found->bare_aisle = NO_CELL;
    return true;
}

static bool open_without_header(reading *job, const first_seat *first, records *file,
                                column_layout *found)
{
    *found = (column_layout){.bare_aisle = NO_CELL, .width = first->width, .no_header = true};
    for (hf_column column = 0; column < COLUMNS; column++) {
        const char *wanted = named_header(job, column);
        const size_t cell = found->cell_of[column] = numbered_cell(wanted);
        if (!is_by_number(wanted))
            continue;
        if (cell >= first->widest)
            return REFUSE(job, "line %u: the file has no column \"%.40s\", named as the %s",
                          first->line, wanted, hf_column_name(column));
        if (cell >= found->width)
            found->width = cell + 1;
    }
    hfi_records_open(file, first->from, first->line, first->separator, padding_for(job));
    note_separator(job, first->separator);
    hfi_note(job, "no header: the seats begin on line %u", first->line);
    if (first->lines_above)
        hfi_note(job, "lines ignored above the first seat: %u", first->lines_above);
    return true;
}

/* A line above the seats that has fewer cells than they do is a title. Vertical bars are the
 * exception: under a header of one column that is the seat's, they are more likely in the labels.
 */
static bool is_only_a_title(const candidate *line, const first_seat *first)
{
    if (line->score == 0)
        return true;
    const bool bars_in_labels =
        first->separator == '|' && line->columns.cell_of[HF_COLUMN_SEAT] == 0;
    return line->columns.width < first->filled && !bars_in_labels;
}

bool hfi_find_header(reading *job, text content, records *file, column_layout *found)
{
    first_seat first = {0};
    candidate best = {0};
    if (may_lack_header(job) &&
        !hfi_find_first_seat(job, content, numbered_cell(named_header(job, HF_COLUMN_SEAT)),
                             numbered_cell(named_header(job, HF_COLUMN_CAPACITY)), &first))
        return false;
    if (!find_best_line(job, content, &first, &best))
        return false;
    if (first.found && is_only_a_title(&best, &first))
        return open_without_header(job, &first, file, found);
    if (best.score > 0)
        return open_at_header(job, &best, file, found);
    if (memmem(content.at, content.size, "\"zones\"", strlen("\"zones\"")))
        return REFUSE(job, "line 1: invalid JSON: a pretix seating plan must begin with '{'");
    return REFUSE(job,
                  "line 1: no header such as section,row,seat here or in the next %d lines; add "
                  "one, or name the columns by number",
                  LINES_SEARCHED - 1);
}
