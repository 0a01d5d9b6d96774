/* Columns named by number, in files with and without a header. */
#include "support.h"

/* Columns count from 1, and 0 means that the file has none. */
typedef struct numbers {
    int section, row, seat, capacity;
} numbers;

static hf_status read_numbered(const char *file, numbers at, hf_venue **venue, hf_error *error)
{
    static const char *const names[] = {NULL, "#1", "#2", "#3", "#4"};
    const hf_named_column all[] = {{HF_COLUMN_SECTION, names[at.section]},
                                   {HF_COLUMN_ROW, names[at.row]},
                                   {HF_COLUMN_SEAT, names[at.seat]},
                                   {HF_COLUMN_CAPACITY, names[at.capacity]}};
    hf_named_column columns[4];
    hf_read_options options = {columns, .note = keep_note, .note_context = notes};
    for (size_t i = 0; i < 4; i++)
        if (all[i].header)
            columns[options.column_count++] = all[i];
    notes[0] = 0;
    return hf_venue_read_memory(file, strlen(file), &options, venue, error);
}

static void expect_numbered(const char *file, numbers at, const char *picture)
{
    hf_venue *venue;
    hf_error error;
    cr_assert_eq(read_numbered(file, at, &venue, &error), HF_OK, "%s in:\n%s", error.message, file);
    expect_venue(venue, picture);
}

static const numbers first = {.seat = 1}, three = {1, 2, 3}, four = {1, 2, 3, 4};

Test(headerless, a_file_without_a_header_keeps_its_first_seat)
{
    expect_numbered("\"East r1 s1\",\"free\"\n\"East r1 s2\",\"free\"\n", first,
                    "East r1 s1 East r1 s2");
    expect_note("no header: the seats begin on line 1");
    expect_numbered("A1\nA2\nA3\n", first, "A1 A2 A3");
    expect_numbered("1\n2\n", first, "1 2");
    expect_numbered("A\nB\nC\n", first, "A B C");
    expect_numbered("Seat 1\nSeat 2\n", first, "Seat 1 Seat 2");
    expect_numbered("Box 1\nStalls 1\nStalls 2\n", first, "Box 1 | Stalls 1 Stalls 2");
    expect_numbered("Left,free\nRight,free\n", first, "Left Right");
    expect_numbered("Floor,A,1\n", three, "1");
    expect_numbered("1,2,3\n1,2,4\n", three, "3 4");
    expect_numbered("Floor,A,1\nFloor,A,2\nFloor,B,1\n", three, "1 2 / 1");
    expect_numbered("Floor,1,A\nFloor,1,B\n", three, "A B");
    expect_numbered("Block,A,Aisle\nBlock,A,Window\n", three, "Aisle Window");
    expect_numbered("Pit,,,600\nFloor,A,1\nFloor,A,2\n", four, "1 2");
    expect_numbered("Floor,A,1\nFloor,A,2\nPit,,,600\n", four, "1 2");
}

Test(headerless, a_later_seat_does_not_pass_for_the_header)
{
    expect_numbered("Floor,W,W1\nFloor,X,X1\nFloor,Y,Y1\n", (numbers){.seat = 3}, "W1 | X1 | Y1");
    expect_numbered("1\n2\nBox\n3\n", first, "1 2 Box 3");
}

Test(headerless, separators_and_titles_make_no_difference)
{
    expect_numbered("A1;0,5\r\nA2;1,5\r\n", first, "A1 A2");
    expect_numbered("\ufeffA1\tfree\nA2\tfree\n", first, "A1 A2");
    expect_numbered("Season 2025\n\nFloor|A|1\nFloor|A|2\n", three, "1 2");
    expect_note("lines ignored above the first seat: 1");
    expect_numbered("Season 2025\nA1,free\nA2,free\n", first, "A1 A2");
}

Test(headerless, a_header_of_any_words_is_not_a_seat)
{
    expect_numbered("Chair\n1\n2\n", first, "1 2");
    expect_note("line 1 is read as the header");
    expect_numbered("Chair\nA\nB\n", first, "A B");
    expect_numbered("Chair\nBox\n1\n2\n", first, "Box 1 2");
    expect_numbered("Chair;State\nA1;free\nA2;free\n", first, "A1 A2");
    expect_numbered("Plan\nChair,State\nA1,free\nA2,free\n", first, "A1 A2");
    expect_numbered("2025 season\nChair\n1\n2\n", first, "1 2");
    expect_numbered("Seat 2025\nA1\nA2\n", first, "A1 A2");
    expect_numbered("Column1\nA1\nA2\n", first, "A1 A2");
    expect_numbered("V1,V2,V3\nFloor,A,A1\nFloor,A,A2\n", three, "A1 A2");
    expect_numbered("0,1,2\nFloor,A,1\nFloor,A,2\n", three, "1 2");
    expect_numbered("Part,Line,ID\nFloor,A,1\nPart,Line,ID\nFloor,A,2\n", three, "1 2");
    expect_numbered("Year,2025\nSeats,3\nRow,Chair\nA,1\nB,1\n", (numbers){.seat = 2}, "1 / 1");
}

Test(headerless, a_bad_file_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"Floor,1\nFloor,2\n", "no header"},
        {"Floor,A,1\nFloor,A,1\n", "line 1 and line 2"},
        {"Floor,A,1\nFloor,A,2\nFloor,left,A,3\n", "line 3 has 4 cells, but the first line has 3"},
        {"Floor,A,1\nFloor,A,2\nTotal,,2\n", "line 3 looks like a total"},
    };
    hf_venue *venue;
    hf_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_assert_eq(read_numbered(cases[i][0], (numbers){i ? 1 : 0, i ? 2 : 0, 3}, &venue, &error),
                     HF_INVALID);
        cr_expect(strstr(error.message, cases[i][1]), "%s", error.message);
    }
    cr_assert_eq(read_numbered("1,A\n2,A\n", (numbers){.row = 3, .seat = 1}, &venue, &error),
                 HF_INVALID);
    cr_expect(strstr(error.message, "no column \"#3\", named as the row"), "%s", error.message);
}
