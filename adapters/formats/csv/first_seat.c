#include "csv/first_seat.h"

#include "csv/column_names.h"
#include "csv/records.h"

#include <stdlib.h>

/* The start of a text, with every number replaced by # and every lone letter or pair of capitals by
 * @. "Row A seat 9" and "Row BB seat 10" have the same shape, which a header seldom shares. */
typedef struct shape {
    char characters[96];
} shape;

/* One line. Its key is its seat's label or, if it has none, its capacity. */
typedef struct sampled_line {
    text from;
    uint32_t line;
    size_t width, filled;
    char key[64];
    shape key_shape, others_shape;
    bool key_names_column; /* such as "Seat" or "Seat 2025" */
    bool other_names_column;
    bool numbers_columns; /* such as "0,1,2" or "Column1,Column2" */
} sampled_line;

typedef struct sample {
    size_t seat_cell, capacity_cell;
    char separator;
    uint32_t count;
    sampled_line lines[LINES_SEARCHED];
} sample;

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

static void add_to_shape(shape *out, text cell)
{
    size_t used = strlen(out->characters);
    for (size_t i = 0, run; i < cell.size && used + 2 < sizeof *out; i += run) {
        const char *at = cell.at + i;
        bool (*const same_class)(char) = is_digit(*at) ? is_digit : is_letter;
        for (run = 1; same_class(*at) && i + run < cell.size && same_class(at[run]);)
            run++;
        const bool code = is_letter(*at) && (run == 1 || (run == 2 && is_capital(at[1])));
        const text part = is_digit(*at) ? text_of("#") : code ? text_of("@") : (text){at, run};
        for (size_t k = 0; k < part.size && used + 2 < sizeof *out; k++)
            out->characters[used++] = part.at[k];
    }
    if (used + 1 < sizeof *out)
        out->characters[used] = '\n';
}

/* A single letter does not count: a seat may be in row X. */
static bool is_column_name(plain_name name)
{
    hf_column column;
    return strlen(name.letters) > 1 && hfi_recognise_column(name, &column) == MATCH_USUAL;
}

/* Programs that have no names for the columns count them from 0, or from 1 after a word. */
static bool numbers_columns(const records *file)
{
    const plain_name first = hfi_plain_name(hfi_cell(file, 0));
    const plain_name word = hfi_without_digits(first);
    if (file->filled == 1) {
        char spaced[sizeof word + 2];
        (void)snprintf(spaced, sizeof spaced, " %s ", word.letters);
        return strstr(" col column field spalte feld colonne unnamed ", spaced) != NULL;
    }
    const size_t start = word.letters[0] && first.letters[strlen(word.letters)] == '1';
    for (size_t i = 0; i < file->filled; i++) {
        char expected[sizeof word + 24];
        (void)snprintf(expected, sizeof expected, "%s%zu", word.letters, start + i);
        if (strcmp(hfi_plain_name(hfi_cell(file, i)).letters, expected) != 0)
            return false;
    }
    return true;
}

static void describe_line(const sample *all, const records *file, sampled_line *line)
{
    const size_t key_cell =
        hfi_cell(file, all->seat_cell).size ? all->seat_cell : all->capacity_cell;
    const text key = hfi_cell(file, key_cell);
    line->width = file->ends.count;
    line->filled = file->filled;
    (void)snprintf(line->key, sizeof line->key, "%.*s", (int)key.size, key.at);
    add_to_shape(&line->key_shape, key);
    line->key_names_column = is_column_name(hfi_without_digits(hfi_plain_name(key)));
    line->numbers_columns = numbers_columns(file);
    for (size_t i = 0; i < file->filled && i < MAX_CELLS; i++) {
        if (i == key_cell)
            continue;
        add_to_shape(&line->others_shape, hfi_cell(file, i));
        line->other_names_column |= is_column_name(hfi_plain_name(hfi_cell(file, i)));
    }
}

static bool take_sample(reading *job, text content, sample *all)
{
    all->count = 0;
    for (uint32_t number = 1; content.size && all->count < LINES_SEARCHED; number++) {
        const text from = content;
        if (hfi_is_blank_line(hfi_take_line(&content)))
            continue;
        sampled_line *line = &all->lines[all->count++];
        *line = (sampled_line){.from = from, .line = number};
        records file;
        const record_result result = hfi_peek_record(&file, from, all->separator, padding_for(job));
        if (result == RECORD_READ)
            describe_line(all, &file, line);
        hfi_records_close(&file);
        if (result == RECORD_NO_MEMORY)
            return out_of_memory(job);
    }
    return true;
}

static bool most_lines_are_split(const sample *all)
{
    uint32_t split = 0;
    for (uint32_t i = 0; i < all->count; i++)
        split += all->lines[i].width > 1 && all->lines[i].key[0];
    return split > all->count / 2;
}

/* Tries the tab and the semicolon before the comma, which may be a decimal mark. The comma comes
 * again at the end, for a file of one column. */
static bool sample_with_best_separator(reading *job, text content, sample *all)
{
    for (const char *separator = "\t;,|,"; *separator; separator++) {
        all->separator = *separator;
        if (!take_sample(job, content, all))
            return false;
        if (most_lines_are_split(all))
            break;
    }
    return true;
}

static bool same_shape(const shape *one, const shape *other)
{
    return strcmp(one->characters, other->characters) == 0;
}

static bool key_has_number(const sampled_line *line)
{
    return strpbrk(line->key, "0123456789") != NULL;
}

/* Whether another line has a different key of the same shape. An equal key proves nothing, since a
 * header may be repeated. */
static bool key_shape_recurs(const sample *all, const sampled_line *line)
{
    for (const sampled_line *other = all->lines; other < all->lines + all->count; other++)
        if (same_shape(&line->key_shape, &other->key_shape) && strcmp(line->key, other->key) != 0)
            return true;
    return false;
}

/* The line below, or NULL. */
static const sampled_line *next_line(const sample *all, const sampled_line *line)
{
    return line + 1 < all->lines + all->count ? line + 1 : NULL;
}

/* Whether the line has cells besides its key, and they look like those of the next line. */
static bool others_match_next(const sample *all, const sampled_line *line)
{
    const sampled_line *next = next_line(all, line);
    return next && line->filled > 1 && same_shape(&line->others_shape, &next->others_shape);
}

static bool is_clearly_header(const sample *all, const sampled_line *line)
{
    const bool like_a_neighbour =
        others_match_next(all, line) || (line > all->lines && others_match_next(all, line - 1));
    return line->key[0] && !key_has_number(line) && !key_shape_recurs(all, line) &&
           (line->key_names_column || (line->other_names_column && !like_a_neighbour));
}

static bool looks_like_seat(const sample *all, const sampled_line *line)
{
    if (!line->key[0] || (line->numbers_columns && !others_match_next(all, line)))
        return false;
    if (key_shape_recurs(all, line) || others_match_next(all, line))
        return true;
    if (!key_has_number(line) || line->key_names_column)
        return false;
    /* The key has a number, but is unlike all others. "Royal Box 1" above "Stalls 1" is a seat.
     * "Season 2025" is not one if it is above wider lines, or above a label that is just a number.
     */
    const sampled_line *next = next_line(all, line);
    if (!next || same_shape(&line->key_shape, &(shape){"#\n"}))
        return true;
    return !line->other_names_column && line->width >= next->filled &&
           !same_shape(&next->key_shape, &(shape){"#\n"});
}

/* A line that looks like a seat counts only if it is the last, or if the next is like it or is a
 * seat too. Otherwise it is a title with a number in it, above the header. */
static const sampled_line *first_seat_in(const sample *all)
{
    for (uint32_t i = 0; i < all->count; i++)
        if (is_clearly_header(all, &all->lines[i]))
            return NULL;
    for (const sampled_line *line = all->lines; line < all->lines + all->count; line++) {
        const sampled_line *next = next_line(all, line);
        if (looks_like_seat(all, line) &&
            (!next || looks_like_seat(all, next) || others_match_next(all, line)))
            return line;
    }
    return NULL;
}

bool hfi_find_first_seat(reading *job, text content, size_t seat_cell, size_t capacity_cell,
                         first_seat *first)
{
    *first = (first_seat){0};
    sample *all = malloc(sizeof *all);
    if (!all)
        return out_of_memory(job);
    all->seat_cell = seat_cell;
    all->capacity_cell = capacity_cell;
    const bool ok = sample_with_best_separator(job, content, all);
    const sampled_line *line = ok ? first_seat_in(all) : NULL;
    if (line) {
        *first =
            (first_seat){true,           line->from,  line->line,   (uint32_t)(line - all->lines),
                         all->separator, line->width, line->filled, 0};
        for (uint32_t i = 0; i < all->count; i++)
            if (all->lines[i].width > first->widest)
                first->widest = all->lines[i].width;
    }
    free(all);
    return ok;
}
