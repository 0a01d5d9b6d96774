#include "support.h"

#include <stdlib.h>
#include <uchar.h>

static const char clean[] = "section,category,row,seat,x,y\nSüd,€,A,1,0.5,2\nSüd,€,A,2,1.5,2\n";

static void expect_as_clean(const void *bytes, size_t size)
{
    hf_venue *expected = read_bytes(clean, strlen(clean)), *got = read_bytes(bytes, size);
    cr_expect(same_venue(expected, got), "%.*s", (int)size, (const char *)bytes);
    hf_venue_destroy(expected);
    hf_venue_destroy(got);
}

Test(csv, a_file_as_people_save_it_gives_the_clean_venue)
{
    static const char *const saved[] = {
        "section;category;row;seat;x;y\r\nSüd;€;A;1;0,5;2\r\nSüd;€;A;2;1,5;2,0",
        "section\tcategory\trow\tseat\tx\ty\rSüd\t€\tA\t1\t0.5\t2\rSüd\t€\tA\t2\t1.5\t2\r\x1a",
        "\ufeffsection,category,row,seat,x,y\nSüd,€,A,1,\"0,5\",2\nSüd,€,A,2,\"1,5\",2\n",
        "section,category,row,seat,x,y\nS\374d,\200,A,1,.5,2\nS\374d,\200,A,2,15e-1,+2\n",
        ("[Draft] \"Hall, Block, 12\" risers\nsep=;\n;;\nSection;Category;Row;Seat;X;Y;;\n\n"
         "Süd;€;A;1;0.5;2;;\n;;;;;\n \nSüd;€;A;2;1.5;2\n\n"),
        (" section , category,row,seat,x,y\n Süd\u00a0, \" € \" ,A,\t1 ,0.5 ,2\n"
         "\"Süd\",\"€\",\"A\",\"2\",\"1.5\",\"2\"\n"),
        ("No.,Y,\"SEAT\nNR.\",Notes,Price-Level,Row number,Block #,x\n"
         "7,2,1,12\" step,€,A,Süd,0.5\n8,2,2,\"a,\r\nb\",€,A,Süd,1.5\n"),
        ("Zone,Category,Row No,Number,x,y\nSüd,€,A,1,0.5,2\n"
         "Zone,Category,Row No,Number,x,y\nSüd,€,A,2,1.5,2\n"),
    };
    for (size_t i = 0; i < sizeof saved / sizeof *saved; i++)
        expect_as_clean(saved[i], strlen(saved[i]));
}

Test(csv, utf16_is_read_in_either_byte_order_with_or_without_a_mark)
{
    char16_t wide[] = u"\ufeffsector,category,row,seat,x,y\nSüd,€,A,1,0.5,2\nSüd,€,A,2,1.5,2\n";
    for (int order = 0; order < 2; order++) {
        expect_as_clean(wide, sizeof wide - 2);
        expect_as_clean(wide + 1, sizeof wide - 4);
        expect_bytes_refused((const char *)wide, sizeof wide - 5, "line 3: this is not text");
        for (size_t i = 0; wide[i]; i++)
            wide[i] = __builtin_bswap16(wide[i]);
    }
}

Test(csv, neither_a_title_nor_a_seat_passes_for_the_header)
{
    expect_seats("Seats by section, row, seat, category\n\nSection,Row,Seat\nA,1,1\n", "1");
    expect_seats("section,category,row,seat,aisle_before\n,,,\"a;seat;row;block;x;y;rank;b\",0\n",
                 "a;seat;row;block;x;y;rank;b");
    expect_seats("Number,12\nRow,Seat,2025 price\nA,1,30\n", "1");
    expect_seats("Row,Seat,Wheelchair,Restricted\nW,1,,No\nY,1,x,No\nY,2,,No\n", "1 / 1 2");
}

Test(csv, a_column_called_aisle_is_ignored_unless_it_flags_seats)
{
    expect_seats("section,aisle,seat\nA,1,1\nA,1,2\nB,12,1\n", "1 2 / 1");
    expect_seats("seat,aisle\n1,\n2,no\n9,\n", "1 2 | 9");
}

Test(csv, three_decimals_after_a_comma_are_not_taken_for_thousands)
{
    expect_seats("seat;x\n1;87,875\n2;100\n3;112,125\n4;150\n", "1 2 3 | 4");
    expect_seats("seat;x;y\n1;1,125;100\n2;2,250;100\n3;3,375;100\n4;6;100\n", "1 2 3 | 4");
}

Test(csv, a_header_may_carry_a_number_sign_or_a_unit)
{
    expect_seats("Seat N°,X (m),Y [m]\n1,0,0\n2,1,0\n3,2,0\n4,5,0\n", "1 2 3 | 4");
}

Test(csv, what_was_inferred_or_ignored_is_noted)
{
    expect_venue(read_path(SAMPLES "csv/spreadsheet.csv"), "1 2 3 | 4 / 1 / 2 / 10");
    static const char *const expected[] = {"separator: semicolon", "above the header on line 3: 1",
                                           "\"Block\" as section", "ignored: \"Notes\"",
                                           "decimal commas",       "into numeric order: 1",
                                           "fewer cells"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        cr_expect(strstr(notes, expected[i]), "%s lacks %s", notes, expected[i]);
    expect_seats("section,seat\nStalls,1\nstalls.,1\n", "1 / 1");
    cr_expect(strstr(notes, "\"Stalls\" and \"stalls.\""));
    hf_venue_destroy(read_bytes(clean, strlen(clean)));
    cr_expect_str_empty(notes);
}

Test(csv, a_bad_or_ambiguous_file_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {" \n", "empty"},
        {"row,seat\n", "no seats"},
        {"A,1,1\nA,1,2\n", "no header"},
        {"PK\3\4", "workbook"},
        {"\nsection,row,chair\nA,1,1\n", "line 2: the header has no seat column"},
        {"block,zone,seat\nA,B,1\n", "line 1: ambiguous header: \"block\" (#1) and \"zone\" (#2)"},
        {"seat,aisle\n1,1\n", "line 1: ambiguous header: \"aisle\""},
        {"row,seat\r\n\r\nA,1\r\n\"B\r\n\",1\r\nA, 1\r\n", "line 3 and line 6: "},
        {"category,seat\nAdult,1\nChild,1\n", "listed twice, in two categories"},
        {"section,capacity\nPit,5\nPit,5\n", "line 2 and line 3: the standing area"},
        {"section,capacity\nPit,5\nTotal:,5\n", "line 3 looks like a total"},
        {"row,seat\nA,1\nA,\n", "line 3 has no seat"},
        {"section,seat\nA,1\n,2\n", "line 3 has no section"},
        {"seat,capacity\n1,50\n", "line 2 is ambiguous"},
        {"seat,x,y\n1,0,5,2\n", "line 2 has 4 cells"},
        {"seat,note\n1,\"open\n2,\n3,\"other\"\n", "line 2: a quote"},
        {"seat,note\n1,\n2,\"open\n3,\n", "line 3: a quote is not closed"},
        {"seat,x\n1,nan\n", "line 2: the x \"nan\""},
        {"seat,x\n1,1e39\n", "line 2: the x"},
        {"seat;x\n1;990\n2;1,020\n", "line 3 is ambiguous"},
        {"seat;x\n1;9,5\n2;1.020\n", "line 3 is ambiguous"},
        {"seat,rank\n1,-1\n", "line 2: the rank"},
        {"seat,rank\n1,1.5\n", "line 2: the rank"},
        {"seat,rank\n1,4294967296\n", "line 2: the rank"},
        {"seat,aisle_before\n1,\033[2J\n", "line 2: the aisle_before \"?[2J\""},
        {"seat,on_request\n1,0\n2,1\n", "line 2 and line 3: only part of section"},
        {"row,seat\nü,1\n\374,2\n", "line 3: not valid UTF-8"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refused(cases[i][0], cases[i][1]);
    expect_bytes_refused("seat\n1\0002\n", 9, "line 2 has a NUL");
}

Test(csv, the_caller_can_name_the_columns)
{
    const char *file = "Plan\nblock,zone,Line,Chair,rank\nA,North,7,12,gold\n";
    hf_named_column columns[] = {{HF_COLUMN_SECTION, "ZONE"},
                                 {HF_COLUMN_ROW, "#3"},
                                 {HF_COLUMN_SEAT, "Chair"},
                                 {HF_COLUMN_RANK, ""}};
    const hf_read_options options = {columns, 4};
    hf_venue *venue;
    hf_error error;
    uint32_t seat;
    cr_assert_eq(hf_venue_read_memory(file, strlen(file), &options, &venue, &error), HF_OK);
    cr_assert_eq(hf_venue_find_seat(venue, "North", NULL, "7", "12", &seat), HF_OK);
    hf_venue_destroy(venue);
    columns[2].header = "Stool";
    cr_assert_eq(hf_venue_read_memory(file, strlen(file), &options, &venue, &error), HF_INVALID);
    cr_assert(strstr(error.message, "line 2: the header has no column \"Stool\""));
}

Test(csv, optional_columns_give_ranks_pools_and_places_on_request)
{
    const char *file = "section;seat;rank;capacity;on request;x\nPit;;;1.200;;\n"
                       "A;1;7,0;1;YES;\u22121.234,5\nA;2;;;x;1 000\n";
    hf_venue *venue = read_bytes(file, strlen(file));
    hf_area area;
    hf_row row;
    hf_venue_get_area(venue, 0, &area, NULL);
    cr_assert(area.pooled && area.units == 1200 && !area.on_request);
    hf_venue_get_area(venue, 1, &area, NULL);
    cr_assert(!area.pooled && area.units == 2 && area.on_request);
    hf_venue_get_row(venue, 0, &row, NULL);
    cr_assert(row.places[0].rank == 7 && row.places[1].rank == 8);
    cr_assert(row.places[0].x == -1234.5F && row.places[1].x == 1000);
    expect_venue(venue, "1 2");
}

Test(csv, labels_stay_text_and_only_formulas_are_guarded)
{
    const char *file = "seat,aisle_before\n01,0\n1\n=1+1\n@a\n+b\n-c\n-1\n'd\n''=e\nf=\ng;=h\n";
    hf_venue *venue = read_bytes(file, strlen(file));
    char *csv = csv_of(venue);
    cr_expect_str_eq(csv, "section,category,row,seat,aisle_before\n,,,01,0\n,,,1,0\n,,,'=1+1,0\n"
                          ",,,'@a,0\n,,,'+b,0\n,,,'-c,0\n,,,-1,0\n,,,'d,0\n,,,''=e,0\n,,,f=,0\n"
                          ",,,\"g;=h\",0\n");
    free(csv);
    expect_venue(venue, "01 1 =1+1 @a +b -c -1 'd '=e f= g;=h");
}
