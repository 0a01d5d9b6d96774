#include "csv/totals.h"

#include "csv/column_names.h"
#include "csv/values.h"
#include "map/label.h"

#include <stdlib.h>
#include <strings.h>

/* Release 0.1 knew the first WORDS_IN_0_1 of these. */
static const text total_words[] = {
    LITERAL("total"),       LITERAL("totals"),        LITERAL("subtotal"),
    LITERAL("grandtotal"),  LITERAL("sum"),           LITERAL("summe"),
    LITERAL("gesamt"),      LITERAL("count"),         LITERAL("anzahl"),
    LITERAL("gesamtsumme"), LITERAL("zwischensumme"), LITERAL("gesamtergebnis"),
    LITERAL("ergebnis"),    LITERAL("totaal"),        LITERAL("totale"),
};

enum {
    WORDS_IN_0_1 = 7,
    ALL_WORDS = sizeof total_words / sizeof *total_words,
};

typedef struct suspect {
    uint32_t seat, caption;
    uint32_t figure; /* what the line would report as a total: its seat's number, or its capacity */
    bool adds_up;    /* the figure is the sum of the lines above */
    bool bare_caption; /* the caption has no other word */
    bool in_seat_cell; /* the caption is the seat's label */
} suspect;

static bool is_total_word(text word, size_t known_words)
{
    for (size_t i = 0; i < known_words; i++)
        if (word.size == total_words[i].size && (word.at[0] | 0x20) == total_words[i].at[0] &&
            strncasecmp(word.at, total_words[i].at, word.size) == 0)
            return true;
    return false;
}

static bool is_bare_total_word(text cell, size_t known_words)
{
    const plain_name name = hfi_plain_name(cell);
    return is_total_word(text_of(name.letters), known_words);
}

bool hfi_is_called_total(const records *file, const column_layout *columns)
{
    return is_bare_total_word(hfi_cell(file, 0), WORDS_IN_0_1) ||
           is_bare_total_word(hfi_cell(file, columns->cell_of[HF_COLUMN_SECTION]), WORDS_IN_0_1);
}

/* Whether the first or the last word is one for a total, as in "Total seats" and "Stalls total". */
static bool is_caption(text cell)
{
    if (cell.size < strlen("sum"))
        return false;
    text first = {0}, last = {0};
    for (size_t i = 0; i < cell.size; i++) {
        const size_t start = i;
        while (i < cell.size && is_letter(cell.at[i]))
            i++;
        if (i > start)
            last = (text){cell.at + start, i - start};
        if (!first.size)
            first = last;
    }
    return (first.size && is_total_word(first, ALL_WORDS)) ||
           (last.at != first.at && is_total_word(last, ALL_WORDS));
}

/* The cell of the current line that is a caption, or NO_CELL. */
static size_t find_caption(const records *file, const column_layout *columns)
{
    const size_t *cell_of = columns->cell_of;
    const size_t cells[] = {cell_of[HF_COLUMN_SEAT], cell_of[HF_COLUMN_ROW],
                            cell_of[HF_COLUMN_SECTION], cell_of[HF_COLUMN_CATEGORY]};
    bool tried_first_cell = false;
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        if (is_caption(hfi_cell(file, cells[i])))
            return cells[i];
        tried_first_cell |= cells[i] == 0;
    }
    return !tried_first_cell && is_caption(hfi_cell(file, 0)) ? 0 : NO_CELL;
}

/* The number in a label such as "1,200" or "961 seats"; 0 if there is none. */
static uint32_t figure_in(const char *label)
{
    uint32_t whole;
    if (hfi_parse_whole(text_of(label), &whole))
        return whole;
    const int64_t number = hfi_numbering(label).number;
    return number <= UINT32_MAX ? (uint32_t)number : 0;
}

static bool add_suspect(total_finder *finder, suspect line, text caption)
{
    const plain_name letters = hfi_without_digits(hfi_plain_name(caption));
    line.bare_caption = is_total_word(text_of(letters.letters), ALL_WORDS);
    const intern_result result =
        hfi_intern(&finder->captions, letters.letters, strlen(letters.letters), &line.caption);
    if (result == INTERN_FAILED ||
        (result == INTERN_NEW && !hfi_append(&finder->caption_repeats, 1, sizeof(bool))))
        return false;
    ((bool *)finder->caption_repeats.items)[line.caption] = result == INTERN_KNOWN;
    suspect *added = hfi_append(&finder->suspects, 1, sizeof line);
    if (added)
        *added = line;
    return added != NULL;
}

bool hfi_totals_add_line(total_finder *finder, const seat_map *map, const records *file,
                         const column_layout *columns)
{
    const uint32_t number = (uint32_t)map->seats.count - 1;
    const map_seat *seat = map_seat_at(map, number);
    const map_row *row = map_row_at(map, seat->row);
    const uint64_t seats = finder->seats, standing = finder->standing;
    finder->seats += !row->pooled;
    finder->standing += row->pooled ? row->units : 0;

    /* A total says nothing about aisles. Every line of hf_venue_write_csv does, so what it writes
     * reads back whatever the names are. */
    if (hfi_cell(file, columns->cell_of[HF_COLUMN_AISLE_BEFORE]).size)
        return true;
    const size_t cell = find_caption(file, columns);
    if (cell == NO_CELL)
        return true;
    const uint32_t figure = row->pooled ? row->units : figure_in(map_name(map, seat->label));
    const suspect line = {
        .seat = number,
        .figure = figure,
        .adds_up =
            figure && (figure == seats + standing || figure == (row->pooled ? standing : seats)),
        .in_seat_cell = cell == columns->cell_of[HF_COLUMN_SEAT],
    };
    return add_suspect(finder, line, hfi_cell(file, cell)) || out_of_memory(map->job);
}

static bool has_neighbour_in_row(const seat_map *map, uint32_t seat)
{
    const uint32_t row = map_seat_at(map, seat)->row;
    return (seat > 0 && map_seat_at(map, seat - 1)->row == row) ||
           (seat + 1 < map->seats.count && map_seat_at(map, seat + 1)->row == row);
}

static bool is_total(const total_finder *finder, const seat_map *map, const suspect *line)
{
    const map_row *row = map_row_at(map, map_seat_at(map, line->seat)->row);
    const bool only_use = !((const bool *)finder->caption_repeats.items)[line->caption];
    if (row->pooled)
        return line->adds_up;
    /* "Total" or "Total: 961" in the seat's place. */
    if (line->in_seat_cell && line->bare_caption)
        return line->figure == 0 || line->adds_up || only_use;
    /* Seat 1 of a box that has just one. */
    if (line->figure <= 1 && (row->name != EMPTY_NAME || !line->adds_up))
        return false;
    if (line->adds_up && !has_neighbour_in_row(map, line->seat))
        return true;
    /* A total may be out of date, or stand above the lines that it counts. */
    return only_use && (line->bare_caption || row->name == EMPTY_NAME);
}

/* A total needs no caption: the last line may have just the count, under the seats. */
static bool ends_with_bare_count(const total_finder *finder, const seat_map *map)
{
    if (map->seats.count < 3 || map->aisles_given)
        return false;
    const map_seat *last = map_seat_at(map, map->seats.count - 1);
    const map_row *row = map_row_at(map, last->row);
    uint32_t count;
    return !row->pooled && row->name == EMPTY_NAME && row->seat_count == 1 &&
           map_row_at(map, last[-1].row)->name != EMPTY_NAME &&
           map_row_at(map, last[-1].row)->section == row->section &&
           hfi_parse_whole(text_of(map_name(map, last->label)), &count) &&
           count == finder->seats - 1;
}

static bool refuse_total(const seat_map *map, size_t number)
{
    const map_seat *seat = map_seat_at(map, number);
    return REFUSE(map->job, "line %u looks like a total, not a %s; remove it", seat->line,
                  map_row_at(map, seat->row)->pooled ? "standing area" : "seat");
}

/* A total may have a caption that is not among our words, as in "Razem,,961". But a last line that
 * stands apart and adds up the others may also be a real place, so it gets only a note. */
static void note_if_last_line_adds_up(const total_finder *finder, const seat_map *map)
{
    if (map->seats.count < 3)
        return;
    const map_seat *last = map_seat_at(map, map->seats.count - 1);
    const map_row *row = map_row_at(map, last->row);
    const uint64_t figure = row->pooled ? row->units : figure_in(map_name(map, last->label));
    const uint64_t seats = finder->seats - !row->pooled;
    const uint64_t standing = finder->standing - (row->pooled ? row->units : 0);
    const bool sums_pools = row->pooled && figure == standing && map->seats.count - seats > 2;
    const bool adds_up = figure == seats + standing || (!row->pooled && figure == seats);
    if (row->seat_count == 1 && figure > 1 && (adds_up || sums_pools))
        hfi_note(map->job,
                 "line %u is read as a %s, but its number is the sum of the lines above; if it is "
                 "a total, remove it",
                 last->line, row->pooled ? "standing area" : "seat");
}

bool hfi_totals_check(const total_finder *finder, const seat_map *map)
{
    const suspect *suspects = finder->suspects.items;
    for (size_t i = 0; i < finder->suspects.count; i++)
        if (is_total(finder, map, &suspects[i]))
            return refuse_total(map, suspects[i].seat);
    if (ends_with_bare_count(finder, map))
        return refuse_total(map, map->seats.count - 1);
    note_if_last_line_adds_up(finder, map);
    return true;
}

void hfi_totals_free(total_finder *finder)
{
    free(finder->suspects.items);
    free(finder->caption_repeats.items);
    hfi_dictionary_free(&finder->captions);
}
