/* Files that could be taken for something they are not: each is refused, or gets a note. */
#include "support.h"

#define HEADER "section,row,seat\n"
#define FLOOR "Floor,A,1\nFloor,A,2\nFloor,A,3\n"

Test(misreading, a_total_is_refused_with_its_line)
{
    static const char *const files[] = {
        HEADER FLOOR "Total,,3\n",
        HEADER FLOOR "TOTAL:,1,3\n",
        HEADER FLOOR "Grand total,,250\n",
        HEADER FLOOR "Total seats,,3 seats\n",
        HEADER FLOOR "Floor Total,,3\nCircle,A,1\nCircle Total,,1\n",
        HEADER FLOOR "Subtotal,,3\nCircle,A,1\nCircle,A,2\nSubtotal,,2\n",
        HEADER FLOOR "Floor,Summe,3\n",
        HEADER FLOOR "Floor,A,Total\n",
        "seat\nA1\nA2\nA3\nTotal: 3\n",
        "id,row,seat\n1,A,1\n2,A,2\n3,A,3\nCount,,3\n",
        "row,seat\nA,1\nA,2\nB,1\n,3\n",
        "section,seat,capacity\nFloor,1,\nPit,,20\nLawn,,30\nStanding total,,50\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        expect_refused(files[i], "line 5 looks like a total");
    expect_refused(HEADER "Total,,3\n" FLOOR, "line 2 looks like a total");
}

Test(misreading, a_last_line_that_adds_up_is_noted_in_any_language)
{
    expect_seats(HEADER FLOOR "Razem,,3\n", "1 2 3 / 3");
    expect_note("line 5 is read as a seat, but its number is the sum");
    expect_seats("section,seat,capacity\nFloor,1,\nPit,,20\nLawn,,30\nInsgesamt,,50\n", "1");
    expect_note("line 5 is read as a standing area, but its number is the sum");
    expect_seats(HEADER FLOOR "Box,,1\n", "1 2 3 / 1");
    expect_no_note("the sum");
    expect_seats(HEADER "Box,A,1\nFloor,A,1\nFloor,A,2\n", "1 / 1 2");
    expect_no_note("the sum");
    expect_seats("section,seat,capacity\nFloor,1,\nPit,,20\nLawn,,20\n", "1");
    expect_no_note("the sum");
}

Test(misreading, a_stand_may_be_called_total)
{
    expect_seats(HEADER FLOOR "Total,A,3\nTotal,A,4\n", "1 2 3 / 3 4");
    expect_seats(HEADER FLOOR "Total Lounge,,1\nTotal Lounge,,2\n", "1 2 3 / 1 2");
    expect_seats(HEADER FLOOR "Total,A,1\n", "1 2 3 / 1");
    expect_seats(HEADER FLOOR "Total Box,W,12\n", "1 2 3 / 12");
    expect_seats(HEADER FLOOR "Summer Deck,,3\n", "1 2 3 / 3");
    expect_seats("seat\nTotal 1\nTotal 2\n", "Total 1 Total 2");
    expect_seats("section,seat,capacity\nFloor,1,\nTotal Terrace,,50\n", "1");
    expect_seats("section,seat,aisle_before\nFloor,1,0\nFloor,2,0\nTotal,2,0\n", "1 2 / 2");
}

Test(misreading, one_seat_in_two_spellings_that_print_alike_is_refused)
{
    static const char *const files[] = {
        HEADER "S\u00fcd,A,1\nS\u00fcd,A,2\nSu\u0308d,A,1\n",
        HEADER "Floor,\u00c5,1\nFloor,B,1\nFloor,\u212b,1\n",
        HEADER "Floor,A,\uac00\nFloor,A,2\nFloor,A,\u1100\u1161\n",
        HEADER "Block A,A,1\nBlock A,A,2\nBlock\u00a0A,A,1\n",
        HEADER "Floor,A,1\nFloor,A,2\nFloor,A,1\u200e\n",
        "section,capacity\nS\u00fcd,5\nNord,5\nSu\u0308d,5\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        expect_refused(files[i], "line 2 and line 4: ");
        expect_refused(files[i], "two Unicode spellings");
    }
    expect_refused("{\"zones\":[{\"rows\":[{\"seats\":[{\"seat_number\":\"\\u00e9\"},\n"
                   "{\"seat_number\":\"e\\u0301\"}]}]}]}",
                   "line 1 (zones[0].rows[0].seats[0]) and line 2");
}

Test(misreading, names_keep_their_spelling)
{
    const char *file = "section,cate\u0301gorie,row,seat\nSu\u0308d,Or,A,1\n";
    hf_venue *venue = read_bytes(file, strlen(file));
    uint32_t seat;
    cr_expect_eq(hf_venue_find_seat(venue, "Su\u0308d", "Or", "A", "1", &seat), HF_OK);
    hf_venue_destroy(venue);
}

Test(misreading, any_white_space_is_padding)
{
    expect_seats(HEADER "Floor,A,1\nFloor\u2003,\u2009A,\u202f2\u2028\n", "1 2");
}

Test(misreading, names_that_look_alike_get_a_note)
{
    expect_seats(HEADER "S\u00fcd,A,1\nSu\u0308d,A,2\n", "1 / 2");
    expect_note("sections that look alike");
    expect_note("on lines 2 and 3");
    expect_seats(HEADER "B1,A,1\n\uff22\uff11,A,1\n", "1 / 1");
    expect_note("\"B1\" and \"\uff22\uff11\"");
    expect_seats("category,seat\n\u041b\u043e\u0436\u0430,1\n\u043b\u043e\u0436\u0430,2\n",
                 "1 / 2");
    expect_note("categories that look alike");
    expect_seats(HEADER "Floor,A,1\nFloor,\uff21,1\n", "1 / 1");
    expect_note("rows that look alike");
    expect_seats(HEADER "Floor,A,1\nFloor,A,\uff11\n", "1 \uff11");
    expect_note("seats that look alike");
    expect_seats(HEADER "Floor,A,1-11\nFloor,A,11-1\nFloor,B,x\nCircle,a,X\n",
                 "1-11 | 11-1 / x / X");
    expect_no_note("look alike");
}

Test(misreading, whole_numbers_written_as_decimals_get_a_note)
{
    expect_seats(HEADER "Floor,A,1.0\nFloor,A,2.0\n", "1.0 2.0");
    expect_note("seats named like decimals, as \"1.0\" is on line 2");
    expect_seats("section;row;seat\n101.00;7,0;1\n", "1");
    expect_note("rows named like decimals");
    expect_note("sections named like decimals");
    expect_seats(HEADER "Floor,#REF!,1.2E+01\n", "1.2E+01");
    expect_note("seats named like decimals");
    expect_note("rows named like spreadsheet errors");
    expect_seats("section,row,seat,capacity\nFloor,1.05,10,\nPit,,,600.0\n", "10");
    expect_no_note("decimals");
}

Test(misreading, a_list_of_rows_is_told_first_that_it_has_no_seat_column)
{
    expect_refused("section_id,section_name,row_id,row_name\n7,East,0,A\n", "no seat column");
    expect_refused("block,zone,row\nA,B,1\n", "no seat column");
    expect_refused("section,row,capacity\nEast,A,20\nEast,B,22\n", "no seat column");
}

Test(misreading, seats_without_rows_get_a_note_that_says_what_to_do)
{
    expect_seats("seat\nA1\nA2\nB1\n", "A1 A2 | B1");
    expect_note("no row column: 3 seats are read as one row, in the middle of which");
    expect_note("a column of its own");
    expect_seats("section,seat\nEast,1\nWest,1\n", "1 / 1");
    expect_note("one row for each section");
    expect_seats(HEADER "East,,1\nEast,,2\n", "1 2");
    expect_note("fill in the row");
    expect_seats("section,capacity\nPit,5\n", "");
    expect_no_note("one row");
}

Test(misreading, every_ignored_column_is_named)
{
    char file[2048] = "seat";
    for (int i = 0; i < 60; i++)
        (void)sprintf(file + strlen(file), ",remark %d", i);
    (void)sprintf(file + strlen(file), "\n1\n");
    expect_seats(file, "1");
    expect_note("\"remark 0\"");
    expect_note("\"remark 59\"");
}
