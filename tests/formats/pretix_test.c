#include "support.h"

#include <stdlib.h>

#define PLAN(rows) "{\"zones\":[{\"name\":\"Z\",\"rows\":[" rows "]}]}"
#define ROW(seats) "{\"row_number\":\"1\",\"seats\":[" seats "]}"
#define SEAT(number) "{\"seat_number\":\"" number "\"}"

Test(pretix, places_are_sums_and_pieces_of_a_row_stay_apart)
{
    hf_venue *venue = read_path(SAMPLES "pretix/plan.json");
    char *csv = csv_of(venue);
    cr_expect_str_eq(csv, "section,category,row,seat,aisle_before,x,y,new_row\n"
                          "Floor,Front,1,1,0,80.5,196,0\n"
                          "Floor,Front,1,2,0,110.5,196,0\n"
                          "Floor,Front,1,3,1,160.5,196,0\n"
                          "Floor,Back,1,4,1,190.5,196,1\n"
                          "Floor,Back,1,5,1,220,200,1\n"
                          "Zone 2,,1,1,0,0,0,0\n"
                          "Zone 2,,1,2,0,0,0,0\n");
    free(csv);
    cr_expect(strstr(notes, "seat_guid ignored, as seats go by zone, row and number: 1"));
    expect_venue(venue, "1 2 | 3 / 4 / 5 / 1 2");
}

Test(pretix, a_true_duplicate_is_refused_with_both_places)
{
    expect_refused(PLAN(ROW(SEAT("1") "," SEAT("2")) ",\r\n" ROW(SEAT("2"))),
                   "line 1 (zones[0].rows[0].seats[1]) and line 2 (zones[0].rows[1].seats[0])");
}

Test(pretix, a_bad_plan_is_refused_with_its_line_and_cause)
{
    static const char *const cases[][2] = {
        {"{}", "not a pretix plan: this JSON has no \"zones\""},
        {"[{}]", "not a pretix plan"},
        {"{\"zones\":{\"list\":[]}}", "not a pretix plan"},
        {"{\"zones\":[{\"id\":1,\"capacity\":50}]}", "not a pretix plan"},
        {"{\"zones\":[\"North\"]}", "not a pretix plan"},
        {PLAN(ROW("{\"label\":\"1\"}")), "not a pretix plan"},
        {"{\"zones\":[]}", "no seats"},
        {"{\"zones\":\n7}", "line 2: not a pretix plan: expected zones as a JSON array"},
        {"{\"zones\":[],\"zones\":[]}", "occurs twice"},
        {"{\"zones\":[{\"rows\":[\n{\"seats\":[{\"seat_n", "line 2: invalid JSON"},
        {"{\"zones\":[{}", "but the file ends"},
        {"// saved\n" PLAN(ROW(SEAT("1"))), "must begin with '{'"},
        {PLAN(ROW(SEAT("1"))) "\n{}", "line 2: invalid JSON: expected nothing after"},
        {PLAN(ROW(SEAT("1") ",")), "invalid JSON"},
        {PLAN(ROW(SEAT("1") ",{}")), "seats[1] has no seat_number"},
        {PLAN(ROW("{\"seat_number\":[]}")), "\"seat_number\" is not text"},
        {PLAN(ROW(SEAT("a\\u0000b"))), "invalid JSON"},
        {PLAN(ROW("{\"seat_number\":1,\"position\":{\"x\":1}}")), "a position needs"},
        {PLAN(ROW("{\"seat_number\":1,\"position\":{\"x\":1e300,\"y\":0}}")), "a position needs"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refused(cases[i][0], cases[i][1]);
}

Test(pretix, each_ignored_key_is_named)
{
    expect_seats(
        "{\"name\":\"Hall\",\"size\":{},\"edition\":2,"
        "\"categories\":[{\"name\":\"c\",\"color\":\"red\",\"accessible\":true}],"
        "\"zones\":[{\"name\":\"Z\",\"hidden\":true,\"rows\":[\n"
        "{\"row_number\":\"1\",\"row_label\":\"Table %s\",\"breaks\":[2],\"seat_label\":\"\","
        "\"position\":{\"x\":0,\"y\":0,\"z\":3},\"seats\":[\n"
        "{\"seat_number\":\"1\",\"wheelchair\":true},\n"
        "{\"seat_number\":\"2\",\"wheelchair\":true}]}]}]}",
        "1 2");
    expect_note("key \"wheelchair\" of a seat ignored, first on line 3: 2\n");
    expect_note("key \"breaks\" of a row ignored, first on line 2: 1\n");
    expect_note("\"row_label\" of a row");
    expect_note("\"seat_label\" of a row");
    expect_note("\"hidden\" of a zone");
    expect_note("\"edition\" of the plan");
    expect_note("\"accessible\" of a category");
    expect_note("\"z\" of a position");
    expect_no_note("\"name\"");
    expect_seats(PLAN(ROW(SEAT("1"))), "1");
    expect_no_note("key");
}

Test(pretix, ignored_keys_past_the_hundredth_are_counted)
{
    char file[4096] = "{";
    for (int i = 0; i < 103; i++)
        (void)sprintf(file + strlen(file), "\"k%d\":0,", i);
    (void)sprintf(file + strlen(file), "%s", &PLAN(ROW(SEAT("1")))[1]);
    expect_seats(file, "1");
    expect_note("\"k99\"");
    expect_note("further keys ignored: 3\n");
}
