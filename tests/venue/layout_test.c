/* Sealed layouts of random halls, checked against the public getters. */
#include "support/random.h"
#include "venue/layout.h"

#include <criterion/criterion.h>

static hf_venue *random_hall(uint64_t *seed)
{
    static const char *const categories[] = {"a", "b", "c"};
    static const uint32_t ranks[] = {0, 1, 255, 256, 1 << 16, 1 << 24, UINT32_MAX};
    hf_venue *venue;
    cr_assert_eq(hf_venue_create(&venue), HF_OK);
    const uint32_t areas = random_below(seed, 9), rank_kinds = 1 + random_below(seed, 7);
    for (uint32_t i = 0; i < areas; i++) {
        const hf_area area = {"", categories[random_below(seed, 3)], random_below(seed, 3) == 0, 5,
                              random_below(seed, 3) == 0};
        hf_venue_add_area(venue, &area, NULL);
    }
    for (uint32_t row = 0; row < areas * 3; row++) {
        hf_place places[8];
        for (int i = 0; i < 8; i++)
            places[i] =
                (hf_place){"", ranks[random_below(seed, rank_kinds)], random_below(seed, 4) == 0};
        /* Rows that fall in a pool are refused. */
        hf_venue_add_row(
            venue, &(hf_row){random_below(seed, areas), "", 1 + random_below(seed, 8), places},
            NULL);
    }
    return venue;
}

static bool within(span range, uint32_t at)
{
    return at >= range.first && at < range.end;
}

static void check_segment(const hf_venue *venue, const layout *sealed, uint32_t id)
{
    const segment *piece = &sealed->segments[id];
    uint32_t best = UINT32_MAX;
    cr_assert_eq(piece->seats.first, id ? piece[-1].seats.end : 0);
    for (uint32_t i = piece->seats.first; i < piece->seats.end; i++) {
        hf_seat_info seat;
        hf_row row;
        uint32_t first;
        hf_venue_get_seat(venue, i, &seat);
        hf_venue_get_row(venue, seat.row, &row, &first);
        cr_assert_eq(i == piece->seats.first, i == first || seat.place.aisle_before);
        cr_assert(piece->row_seats.first == first &&
                  piece->row_seats.end == first + row.seat_count);
        cr_assert(sealed->seat_segment[i] == id && sealed->seat_area[i] == seat.area);
        cr_assert_eq(sealed->seat_rank ? sealed->seat_rank[i] : piece->best_rank, seat.place.rank);
        best = seat.place.rank < best ? seat.place.rank : best;
    }
    cr_assert_eq(piece->best_rank, best);
}

static void check_sorted(const layout *sealed, seating_order order, span range)
{
    for (uint32_t at = range.first; at < range.end; at++) {
        const uint32_t id = sealed->segment_at[order][at];
        cr_assert_eq(sealed->position_of[order][id], at);
        if (at == range.first)
            continue;
        const uint32_t before = sealed->segment_at[order][at - 1];
        const uint32_t earlier = sealed->segments[before].best_rank;
        const uint32_t later = sealed->segments[id].best_rank;
        cr_assert(earlier < later || (earlier == later && before < id));
    }
}

static bool category_chooses(const hf_venue *venue, const hf_area *area, uint32_t category)
{
    hf_area other;
    for (uint32_t i = 0, its; hf_venue_get_area(venue, i, &other, &its) == HF_OK; i++)
        if (area->on_request && its == category && other.pooled == area->pooled &&
            !other.on_request)
            return false;
    return true;
}

static bool lists(const uint32_t *areas, span range, uint32_t area)
{
    for (uint32_t at = range.first; at < range.end && areas[at] <= area; at++)
        if (areas[at] == area)
            return true;
    return false;
}

static void check_area(const hf_venue *venue, const layout *sealed, uint32_t id)
{
    hf_area area;
    uint32_t category;
    hf_venue_get_area(venue, id, &area, &category);
    const layout_area *own = &sealed->areas[id];
    const layout_category *group = &sealed->categories[category];
    const bool chosen = category_chooses(venue, &area, category);
    cr_assert(own->units == area.units && own->pooled == area.pooled && own->category == category);
    cr_assert(lists(sealed->category_areas, group->areas, id));
    cr_assert_eq(lists(sealed->category_pools, group->pools, id), area.pooled && chosen);
    check_sorted(sealed, BY_AREA, own->segments);
    check_sorted(sealed, BY_CATEGORY, group->segments);
    for (uint32_t i = 0; i < sealed->segment_count; i++) {
        const bool its_own = sealed->seat_area[sealed->segments[i].seats.first] == id;
        cr_assert_eq(within(own->segments, sealed->position_of[BY_AREA][i]), its_own);
        if (!its_own)
            continue;
        cr_assert_eq(within(group->segments, sealed->position_of[BY_CATEGORY][i]), chosen);
        cr_assert_eq(within(sealed->any_area, sealed->position_of[BY_VENUE][i]), !area.on_request);
    }
}

Test(layout, each_order_holds_the_right_segments_best_first)
{
    uint64_t seed = test_seed("layout");
    for (int hall = 0; hall < 500; hall++) {
        hf_venue *venue = random_hall(&seed);
        const layout *sealed = hfi_venue_retain(venue);
        const uint32_t count = sealed->segment_count;
        cr_assert_eq(count ? sealed->segments[count - 1].seats.end : 0, sealed->seat_count);
        for (uint32_t i = 0; i < count; i++)
            check_segment(venue, sealed, i);
        for (uint32_t i = 0; i < sealed->area_count; i++)
            check_area(venue, sealed, i);
        check_sorted(sealed, BY_VENUE, sealed->any_area);
        hf_venue_destroy(venue);
        hf_venue_destroy(venue);
    }
}
