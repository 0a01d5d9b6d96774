#include "support.h"
#include "support/random.h"

#include <holdfast/sale.h>

Test(adjacency, numbering_breaks_a_row_where_it_leaves_its_usual_step)
{
    expect_row("11 12 13 21 22", "11 12 13 | 21 22");
    expect_row("1 3 5 7", "1 3 5 7");
    expect_row("12 11 10 9 8", "12 11 10 9 8");
    expect_row("1 3 5 9 11", "1 3 5 | 9 11");
    expect_row("1 2 4 5", "1 2 | 4 5");
    expect_row("5 3 1 2 4 6", "5 3 1 | 2 4 6");
    expect_row("11 12 13 1 2 3", "11 12 13 | 1 2 3");
    expect_row("7-1 7-2 7-4", "7-1 7-2 | 7-4");
    expect_row("L1 L2 R3 R4", "L1 L2 | R3 R4");
    expect_row("1L 2L 1R 2R", "1L 2L | 1R 2R");
    expect_row("12 12A 13", "12 12A 13");
    expect_row("H J K", "H J K");
    expect_row("1.0 2.0 4.0", "1.0 2.0 | 4.0");
}

Test(adjacency, a_short_row_goes_by_its_section)
{
    expect_row("13 21", "13 | 21");
    expect_row("1 3", "1 3");
    expect_seats("row,seat\nA,1\nA,3\nB,1\nB,2\nB,3\n", "1 | 3 / 1 2 3");
    expect_seats("row,seat,x\nA,1,0\nA,2,90\nB,1,0\nB,2,30\nB,3,60\n", "1 | 2 / 1 2 3");
}

Test(adjacency, text_order_becomes_numeric_order)
{
    expect_row("1 10 11 2 3 4 5 6 7 8 9", "1 2 3 4 5 6 7 8 9 10 11");
    expect_row("A10 A11 A8 A9", "A8 A9 A10 A11");
    expect_row("9 8 11 10", "11 10 9 8");
    expect_row("10 9", "10 9");
    expect_seats("seat,aisle_before\n10,1\n11,0\n8,0\n9,0\n", "8 9 | 10 11");
}

Test(adjacency, stated_aisles_come_before_coordinates_and_those_before_numbering)
{
    expect_seats("seat,x,aisle_before\n1,0,0\n2,1,1\n9,2,0\n10,9,0\n", "1 | 2 9 10");
    expect_seats("seat,x,aisle after\n1,0,yes\n2,1,\n9,2,\n10,9,\n", "1 | 2 9 10");
    expect_seats("seat,x,aisle_before\n1,0,\n2,1,\n9,2,\n10,9,\n", "1 2 9 | 10");
    expect_seats("seat,x,y\n1,0,0\n2,0,0\n9,0,0\n10,0,0\n", "1 2 | 9 10");
    expect_seats("seat,x,y\n1,0,0\n2,5,0\n9,,\n10,7,0\n", "1 2 | 9 10");
    expect_seats("seat,x\n1,0\n2,10\n3,20\n4,35\n5,51\n6,61\n", "1 2 3 4 | 5 6");
}

Test(adjacency, coordinates_give_the_order)
{
    expect_seats("seat,x\n1,2\n2,5\n3,1\n4,6\n5,0\n6,7\n", "5 3 1 | 2 4 6");
    expect_seats("seat,x,y\n4,0,3\n5,0,4\n1,0,0\n2,0,1\n3,0,2\n", "1 2 3 4 5");
    expect_seats("seat,x\n1,9\n2,8\n3,7\n", "1 2 3");
    expect_seats("seat,x,y\n1,1,0\n2,2,0\n3,0,1\n4,3,1\n5,0,2\n6,3,2\n7,0,3\n8,3,3\n",
                 "7 5 3 1 2 4 6 8");
    expect_seats("seat,x,y\nN,0,1\nE,1,0\nS,0,-1\nW,-1,0\n", "N E S W");
}

Test(adjacency, a_row_gathers_its_lines_and_splits_where_its_category_changes)
{
    expect_seats("row,seat\nB,1\nA,7\nB,2\nA,8\n", "1 2 / 7 8");
    expect_seats("category,seat\nside,1\nmid,2\nmid,3\nside,4\n", "1 / 2 3 / 4");
    expect_seats("category,seat\na,10\na,11\nb,8\nb,9\n", "8 9 / 10 11");
    expect_seats("row,seat,new_row\nA,1,0\nB,1,0\nA,2,1\nA,3,0\n", "1 / 1 / 2 3");
}

Test(adjacency, each_category_of_a_row_may_have_its_own_order_and_step)
{
    expect_seats("category,seat\na,10\na,11\na,8\na,9\nb,12\nb,13\n", "8 9 10 11 / 12 13");
    expect_seats("category,seat\na,5\na,3\na,1\nb,101\nb,102\nb,103\nb,104\n",
                 "5 3 1 / 101 102 103 104");
    expect_seats("category,seat\na,7\na,5\na,3\nb,1\nb,2\nb,4\na,6\na,8\n",
                 "7 5 3 / 1 | 2 4 / 6 8");
    expect_seats("category,seat\na,1\na,5\na,9\nb,2\nb,3\nb,4\nb,6\nb,7\nb,8\n",
                 "1 | 5 | 9 / 2 3 4 | 6 7 8");
}

Test(adjacency, a_party_of_two_is_never_seated_across_the_middle_aisle)
{
    const char *file = "seat\n5\n3\n1\n2\n4\n6\n";
    hf_venue *venue = read_bytes(file, strlen(file));
    hf_sale *sale;
    cr_assert_eq(hf_sale_create(&(hf_sale_options){.venue = venue}, &sale, NULL), HF_OK);
    hf_line seats[2];
    hf_hold hold;
    const hf_request pair = {.lines = &(hf_line){HF_LINE_BEST, HF_ANY_AREA, 2},
                             .line_count = 1,
                             .granted = seats,
                             .room = 2};
    for (int party = 0; party < 2; party++) {
        cr_assert_eq(hf_sale_buy(sale, &pair, &hold, NULL), HF_OK);
        cr_assert_eq(seats[0].id / 3, seats[1].id / 3);
    }
    cr_assert_eq(hf_sale_buy(sale, &pair, &hold, NULL), HF_NO_RUN);
    hf_sale_destroy(sale);
    hf_venue_destroy(venue);
}

Test(adjacency, shuffled_lines_with_coordinates_give_the_same_runs)
{
    uint64_t seed = test_seed("adjacency");
    for (int round = 0; round < 200; round++) {
        int order[12];
        for (int i = 0; i < 12; i++) {
            const uint32_t other = random_below(&seed, i + 1);
            order[i] = i;
            order[i] = order[other];
            order[other] = i;
        }
        char file[512] = "seat,x,y\n";
        for (int i = 0; i < 12; i++)
            (void)sprintf(file + strlen(file), "%d,%d,%d\n", order[i] + 1,
                          order[i] * 30 + (order[i] >= 5 ? 40 : 0),
                          (order[i] - 6) * (order[i] - 6));
        expect_seats(file, "1 2 3 4 5 | 6 7 8 9 10 11 12");
    }
}
