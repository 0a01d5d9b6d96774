/* The builder of rectangular halls. */
#include "common/hall.h"

#include <criterion/criterion.h>

static void expect_seat(const hf_venue *venue, uint32_t seat, uint32_t area, const char *row,
                        const char *label, uint32_t rank)
{
    hf_seat_info info;
    cr_assert_eq(hf_venue_get_seat(venue, seat, &info), HF_OK);
    cr_assert(info.area == area && info.place.rank == rank, "seat %u", seat);
    cr_assert_str_eq(info.row_name, row);
    cr_assert_str_eq(info.place.label, label);
}

Test(hall, sections_get_their_rows_names_and_ranks)
{
    const hall_section sections[] = {
        {.area = {.section = "Stalls"},
         .seats = 7,
         .row_seats = 3,
         .first_rank = 5,
         .rank_step = 2},
        {.area = {.section = "Pit", .pooled = true, .units = 50}},
        {.area = {.section = "Circle"}, .seats = 27, .row_seats = 1, .lettered = true},
        {.area = {.section = "Bench"}, .seats = 12},
    };
    hf_venue *venue;
    cr_assert_eq(hall_build(sections, 4, &venue), HF_OK);
    hf_venue_info info;
    cr_assert_eq(hf_venue_get_info(venue, &info), HF_OK);
    cr_assert(info.areas == 4 && info.rows == 3 + 27 + 1 && info.seats == 7 + 27 + 12);
    expect_seat(venue, 2, 0, "1", "3", 5);
    expect_seat(venue, 6, 0, "3", "1", 9);
    expect_seat(venue, 32, 2, "Z", "1", 0);
    expect_seat(venue, 33, 2, "27", "1", 0);
    expect_seat(venue, 45, 3, "1", "12", 0);
    uint32_t area = 0;
    cr_assert_eq(hall_add_section(venue, &(hall_section){.seats = 1}, &area), HF_OK);
    cr_assert_eq(area, 4);
    hf_venue_destroy(venue);
}

Test(hall, a_failure_leaves_no_venue)
{
    hf_venue *venue;
    cr_assert_eq(hall_build(&(hall_section){.area.pooled = true, .seats = 1}, 1, &venue),
                 HF_INVALID);
    cr_assert_null(venue);
}
