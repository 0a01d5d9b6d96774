/* The header is the line, of the first hundred, that names the most columns under some separator.
 */
#include "csv/header.h"

#include "csv/column_names.h"
#include "text/unicode.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINES_SEARCHED = 100,
    MAX_CELLS = 1024
};

/* One line, read as a header with one separator. */
typedef struct candidate {
    text from;
    uint32_t line;
    char separator;
    header columns;
    name_match matches[COLUMNS];
    size_t tied_cell[COLUMNS]; /* a second cell that fits as well */
    bool has_number;
    uint32_t score;
} candidate;

static const char *named_header(const reading *job, hf_column column)
{
    for (uint32_t i = 0; i < job->options.column_count; i++)
        if (job->options.columns[i].column == column)
            return job->options.columns[i].header;
    return NULL;
}

static bool is_named(const char *wanted, text cell, const plain_name *name, size_t index)
{
    /* A number is data: a file without a header must not lose its first seat. */
    if (wanted[0] == '#' && is_digit(wanted[1]))
        return strtoul(wanted + 1, NULL, 10) == index + 1 && !(cell.size && is_digit(cell.at[0]));
    const text spelled = hfi_trim((text){wanted, strlen(wanted)});
    if (name->letters[0])
        return strcmp(name->letters, hfi_plain_name(spelled).letters) == 0;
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
    const plain_name name = hfi_plain_name(cell);
    bool named = false;
    line->has_number |= cell.size && is_digit(cell.at[0]);
    for (uint32_t i = 0; i < job->options.column_count; i++) {
        if (is_named(job->options.columns[i].header, cell, &name, index)) {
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

static candidate blank_candidate(text from, uint32_t number, char separator)
{
    candidate line = {.from = from, .line = number, .separator = separator};
    line.columns.bare_aisle = NO_CELL;
    for (size_t i = 0; i < COLUMNS; i++)
        line.columns.cell_of[i] = line.tied_cell[i] = NO_CELL;
    return line;
}

static bool match_line(reading *job, candidate *line)
{
    records file;
    const size_t window = line->from.size < MAX_RECORD_BYTES ? line->from.size : MAX_RECORD_BYTES;
    hfi_records_open(&file, (text){line->from.at, window}, line->line, line->separator);
    const record_result result = hfi_next_record(&file);
    line->columns.width = file.ends.count;
    for (size_t i = 0; result == RECORD_READ && i < file.ends.count && i < MAX_CELLS; i++)
        match_cell(job, line, hfi_cell(&file, i), i);
    hfi_records_close(&file);
    return result != RECORD_NO_MEMORY || out_of_memory(job);
}

/* A comma stands for a single column too, and after a quote the record may go on. */
static bool could_separate(text line, char separator)
{
    return separator == ',' || memchr(line.at, separator, line.size) ||
           memchr(line.at, '"', line.size);
}

/* A seat can look like a header (row Y, flags "x" and "No"), and so can a title that lists the
 * columns. `follows` says that no line lies between the two. */
static bool is_better_header(const candidate *line, const candidate *best, bool follows)
{
    const bool names_seat = line->matches[HF_COLUMN_SEAT] == MATCH_USUAL;
    if (line->has_number && !names_seat && best->matches[HF_COLUMN_SEAT] >= MATCH_USUAL)
        return false;
    return line->score > best->score || (line->score == best->score && follows && names_seat);
}

static bool search(reading *job, text content, candidate *best, uint32_t *lines_above)
{
    for (uint32_t number = 1, tried = 0; content.size && tried < LINES_SEARCHED; number++) {
        const text from = content;
        const text first = hfi_take_line(&content);
        if (hfi_is_blank_line(first))
            continue;
        for (const char *separator = ",;\t|"; *separator; separator++) {
            if (!could_separate(first, *separator))
                continue;
            candidate line = blank_candidate(from, number, *separator);
            if (!match_line(job, &line))
                return false;
            if (is_better_header(&line, best, tried == *lines_above + 1)) {
                *best = line;
                *lines_above = tried;
            }
        }
        tried++;
    }
    return true;
}

static bool check_columns(reading *job, const records *file, const candidate *line)
{
    const size_t *cell_of = line->columns.cell_of;
    for (hf_column column = 0; column < COLUMNS; column++) {
        const char *wanted = named_header(job, column);
        if (wanted && wanted[0] && cell_of[column] == NO_CELL)
            return REFUSE(job, "line %u: the header has no column \"%.40s\", named as the %s",
                          file->line, wanted, hf_column_name(column));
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
    if (cell_of[HF_COLUMN_SEAT] == NO_CELL && cell_of[HF_COLUMN_CAPACITY] == NO_CELL)
        return REFUSE(job, "line %u: the header has no seat column; call one \"seat\", or name it",
                      file->line);
    return true;
}

typedef struct name_list {
    char words[400];
} name_list;

static void add_item(name_list *list, text cell, const char *meaning)
{
    const size_t used = strlen(list->words);
    (void)snprintf(list->words + used, sizeof list->words - used, "%s\"%.*s\"%s%s",
                   used ? ", " : "", QUOTED(cell), *meaning ? " as " : "", meaning);
}

static void describe_columns(const reading *job, const records *file, const header *columns)
{
    name_list renamed = {{0}}, ignored = {{0}};
    for (size_t i = 0; i < file->ends.count; i++) {
        const text cell = hfi_cell(file, i);
        hf_column column = 0;
        while (column < COLUMNS && columns->cell_of[column] != i)
            column++;
        const char *name = hf_column_name(column);
        if (!name && cell.size)
            add_item(&ignored, cell, "");
        else if (name && (cell.size != strlen(name) || strncasecmp(cell.at, name, cell.size) != 0))
            add_item(&renamed, cell, name);
    }
    if (renamed.words[0])
        hfi_note(job, "columns read: %s", renamed.words);
    if (ignored.words[0])
        hfi_note(job, "columns ignored: %s", ignored.words);
    if (columns->cell_of[HF_COLUMN_SECTION] == NO_CELL)
        hfi_note(job, "no section column: everything is in one section without a name");
    if (columns->cell_of[HF_COLUMN_ROW] == NO_CELL && columns->cell_of[HF_COLUMN_SEAT] != NO_CELL)
        hfi_note(job, "no row column: each section is one row without a name");
}

static const char *separator_name(char separator)
{
    return separator == ';' ? "semicolon" : separator == '\t' ? "tab" : "vertical bar";
}

bool hfi_find_header(reading *job, text content, records *file, header *found)
{
    candidate best = {0};
    uint32_t lines_above = 0;
    if (!search(job, content, &best, &lines_above))
        return false;
    if (best.score == 0 && memmem(content.at, content.size, "\"zones\"", strlen("\"zones\"")))
        return REFUSE(job, "line 1: invalid JSON: a pretix seating plan must begin with '{'");
    if (best.score == 0)
        return REFUSE(job,
                      "line 1: no header such as section,row,seat here or in the next %d lines; "
                      "add one, or name the columns",
                      LINES_SEARCHED - 1);
    hfi_records_open(file, best.from, best.line, best.separator);
    const record_result result = hfi_next_record(file);
    if (result == RECORD_NO_MEMORY)
        out_of_memory(job);
    else if (result != RECORD_READ || file->filled > MAX_CELLS)
        hfi_record_error(job, "line %u: the header is over the limit of %d bytes or %d columns",
                         best.line, MAX_RECORD_BYTES, MAX_CELLS);
    if (job->status != HF_OK || !check_columns(job, file, &best)) {
        hfi_records_close(file);
        return false;
    }
    if (best.separator != ',')
        hfi_note(job, "separator: %s", separator_name(best.separator));
    if (lines_above)
        hfi_note(job, "lines ignored above the header on line %u: %u", best.line, lines_above);
    describe_columns(job, file, &best.columns);
    *found = best.columns;
    if (found->cell_of[HF_COLUMN_AISLE_BEFORE] != NO_CELL ||
        found->cell_of[HF_COLUMN_AISLE_AFTER] != NO_CELL ||
        named_header(job, HF_COLUMN_AISLE_BEFORE) || named_header(job, HF_COLUMN_AISLE_AFTER))
        found->bare_aisle = NO_CELL;
    return true;
}
