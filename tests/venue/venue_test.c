#include "ledger.h"
#include "venue/layout.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static hf_venue *venue;

static void create(void)
{
    cr_assert_eq(hf_venue_create(&venue), HF_OK);
}

static void destroy(void)
{
    hf_venue_destroy(venue);
}

TestSuite(venue, .init = create, .fini = destroy);

static uint32_t add_area(const char *section, const char *category, uint32_t pool)
{
    uint32_t id;
    cr_assert_eq(hf_venue_add_area(venue, &(hf_area){section, category, pool > 0, pool}, &id),
                 HF_OK);
    return id;
}

static uint32_t add_row(uint32_t area, const char *name, uint32_t seats, const hf_place *places)
{
    uint32_t first;
    cr_assert_eq(hf_venue_add_row(venue, &(hf_row){area, name, seats, places}, &first), HF_OK);
    return first;
}

static hf_venue_info info_of(const hf_venue *of)
{
    hf_venue_info info;
    cr_assert_eq(hf_venue_get_info(of, &info), HF_OK);
    return info;
}

Test(venue, getters_give_back_copies_of_what_was_added)
{
    char label[] = "14C";
    add_area("Pit", "Standing", 300);
    add_row(add_area("Stalls", NULL, 0), "A", 12, NULL);
    cr_assert_eq(add_row(1, "B", 2, (hf_place[]){{NULL}, {label, 7, true, 1.5F, -2}}), 12);
    label[0] = 'x';

    hf_seat_info seat;
    cr_assert_eq(hf_venue_get_seat(venue, 11, &seat), HF_OK);
    cr_assert_str_eq(seat.place.label, "12");
    cr_assert_eq(hf_venue_get_seat(venue, 13, &seat), HF_OK);
    cr_assert(seat.area == 1 && seat.row == 1 && seat.category == 1 && seat.place.rank == 7);
    cr_assert(seat.place.aisle_before && seat.place.x == 1.5F && seat.place.y == -2);
    cr_assert_str_eq(seat.section, "Stalls");
    cr_assert_str_eq(seat.row_name, "B");
    cr_assert_str_eq(seat.place.label, "14C");
    hf_area area;
    hf_row row;
    const char *name;
    cr_assert(hf_venue_get_area(venue, 0, &area, NULL) == HF_OK && area.units == 300);
    cr_assert(hf_venue_get_area(venue, 1, &area, NULL) == HF_OK && area.units == 14);
    cr_assert(hf_venue_get_row(venue, 1, &row, NULL) == HF_OK && !*row.places[0].label);
    cr_assert(hf_venue_get_category(venue, 1, &name) == HF_OK && !*name);
    cr_assert_eq(hf_venue_get_seat(venue, 14, &seat), HF_INVALID);
    cr_assert_eq(hf_venue_get_row(venue, 2, &row, NULL), HF_INVALID);
    cr_assert_eq(hf_venue_get_area(venue, 2, &area, NULL), HF_INVALID);
    cr_assert_eq(hf_venue_get_category(venue, 2, &name), HF_INVALID);
}

Test(venue, a_name_is_found_only_if_one_thing_bears_it)
{
    uint32_t id;
    cr_assert_eq(hf_venue_find_category(venue, "Gold", &id), HF_NOT_FOUND);
    add_row(add_area("A", "Gold", 0), "1", 2, NULL);
    add_row(add_area("A", "Silver", 0), "1", 3, NULL);
    add_row(1, "1", 1, NULL);
    add_area("A", "Gold", 9);

    cr_assert(hf_venue_find_category(venue, "Silver", &id) == HF_OK && id == 1);
    cr_assert_eq(hf_venue_find_category(venue, "silver", &id), HF_NOT_FOUND);
    cr_assert_eq(hf_venue_find_area(venue, "A", NULL, false, &id), HF_INVALID);
    cr_assert(hf_venue_find_area(venue, "A", "Gold", false, &id) == HF_OK && id == 0);
    cr_assert(hf_venue_find_area(venue, "A", NULL, true, &id) == HF_OK && id == 2);
    cr_assert_eq(hf_venue_find_area(venue, "A", "Silver", true, &id), HF_NOT_FOUND);
    cr_assert(hf_venue_find_seat(venue, "A", NULL, "1", "3", &id) == HF_OK && id == 4);
    cr_assert_eq(hf_venue_find_seat(venue, "A", "Gold", "1", "3", &id), HF_NOT_FOUND);
    cr_assert_eq(hf_venue_find_seat(venue, "A", NULL, "1", "2", &id), HF_INVALID);
    cr_assert(hf_venue_find_seat(venue, "A", "Silver", "1", "2", &id) == HF_OK && id == 3);
    cr_assert(hf_venue_find_seat(venue, "A", "Gold", "1", "1", &id) == HF_OK && id == 0);
    cr_assert_eq(hf_venue_find_seat(venue, "A", "Silver", "1", "1", &id), HF_INVALID);
    cr_assert_eq(hf_venue_find_seat(venue, "A", "Bronze", "1", "1", &id), HF_NOT_FOUND);
    cr_assert_eq(hf_venue_find_seat(venue, "A1", NULL, "", "3", &id), HF_NOT_FOUND);
}

Test(venue, every_seat_of_a_large_hall_is_found_by_name)
{
    add_area("Hall", "", 0);
    for (int row = 0; row < 2000; row++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d", row);
        add_row(0, name, 40, NULL);
    }
    uint32_t found = 0;
    for (uint32_t i = 0, id; i < 80000; i++) {
        hf_seat_info seat;
        hf_venue_get_seat(venue, i, &seat);
        found +=
            hf_venue_find_seat(venue, "Hall", "", seat.row_name, seat.place.label, &id) == HF_OK &&
            id == i;
    }
    cr_assert_eq(found, 80000);
}

Test(venue, a_row_can_be_copied_from_the_same_venue)
{
    add_row(add_area("A", "", 0), "0", 50, NULL);
    for (uint32_t i = 0; i < 200; i++) {
        hf_row row;
        hf_venue_get_row(venue, i, &row, NULL);
        add_row(0, row.name, row.seat_count, row.places);
    }
    hf_seat_info last;
    cr_assert_eq(hf_venue_get_seat(venue, 201 * 50 - 1, &last), HF_OK);
    cr_assert_str_eq(last.place.label, "50");
}

Test(venue, a_refused_addition_adds_nothing)
{
    char name[HF_VENUE_MAX_NAME + 2] = {0};
    memset(name, 'n', HF_VENUE_MAX_NAME + 1);
    add_area("Pit", "", 5);
    add_row(add_area(name + 1, name + 1, 0), name + 1, 1, &(hf_place){name + 1});
    const hf_venue_info before = info_of(venue);
    const hf_row *bad[] = {
        &(hf_row){0, "in a pool", 1},
        &(hf_row){2, "in no area", 1},
        &(hf_row){1, "empty", 0},
        &(hf_row){1, "too many", HF_VENUE_MAX_SEATS},
        &(hf_row){1, "far too many", UINT32_MAX},
        &(hf_row){1, name, 1},
        &(hf_row){1, "long label", 2, (hf_place[]){{"1"}, {name}}},
        &(hf_row){1, "nowhere", 1, &(hf_place){.x = NAN}},
        &(hf_row){1, "far away", 1, &(hf_place){.y = INFINITY}},
    };
    for (size_t i = 0; i < sizeof bad / sizeof(void *); i++)
        cr_assert_eq(hf_venue_add_row(venue, bad[i], NULL), HF_INVALID, "%s", bad[i]->name);
    cr_assert_eq(hf_venue_add_area(venue, &(hf_area){name, "new"}, NULL), HF_INVALID);
    cr_assert_eq(hf_venue_add_area(venue, &(hf_area){"new", name}, NULL), HF_INVALID);
    const hf_venue_info after = info_of(venue);
    cr_assert(after.fingerprint == before.fingerprint && after.rows == 1 && after.categories == 2);
    hf_venue *other;
    cr_assert_eq(hf_venue_create_with(&(hf_allocator){ledger_allocate}, &other), HF_INVALID);
}

Test(venue, areas_stop_at_their_limit)
{
    uint32_t added = 0;
    while (added <= HF_VENUE_MAX_AREAS && hf_venue_add_area(venue, &(hf_area){0}, NULL) == HF_OK)
        added++;
    cr_assert_eq(added, HF_VENUE_MAX_AREAS);
}

Test(venue, a_sealed_venue_takes_no_additions_and_outlives_its_creator)
{
    add_row(add_area("A", "", 0), "1", 3, NULL);
    const layout *sealed = hfi_venue_retain(venue);
    cr_assert_eq(hf_venue_add_area(venue, &(hf_area){"B"}, NULL), HF_INVALID);
    cr_assert_eq(hf_venue_add_row(venue, &(hf_row){0, "2", 1}, NULL), HF_INVALID);
    hf_venue_destroy(venue);
    cr_assert_eq(sealed->fingerprint, info_of(venue).fingerprint);
}

static uint64_t fingerprint(hf_area pool, const char *row, hf_place first, hf_place second)
{
    destroy();
    create();
    cr_assert_eq(hf_venue_add_area(venue, &pool, NULL), HF_OK);
    add_row(add_area("Grand circle", "Première", 0), row, 2, (hf_place[]){first, second});
    return info_of(venue).fingerprint;
}

Test(venue, the_fingerprint_is_stable_and_covers_only_what_numbers_mean)
{
    const uint64_t stored = UINT64_C(0xd97bd17cc0998b4e);
    const hf_area pit = {"Pit", "GA", true, 10};
    const hf_place one = {"1"}, two = {"2"};
    const uint64_t now = fingerprint(pit, "A", one, two);
    cr_assert_eq(now, stored, "got %llx", (unsigned long long)now);
    cr_assert_eq(fingerprint((hf_area){"Pit", "GA", true, 99, true}, "A", one,
                             (hf_place){"2", 3, true, 4, 5}),
                 stored);
    cr_assert_neq(fingerprint(pit, "A", two, one), stored);
    cr_assert_neq(fingerprint(pit, "B", one, two), stored);
    cr_assert_neq(fingerprint(pit, "A", (hf_place){"12"}, (hf_place){""}), stored);
    cr_assert_neq(fingerprint((hf_area){"Pit", "GA", false}, "A", one, two), stored);
    cr_assert_neq(fingerprint((hf_area){"PitG", "A", true, 10}, "A", one, two), stored);
}

/* Builds and seals a venue, repeating whichever call runs out of memory. */
static uint64_t build_with_retries(ledger *book, unsigned *failures)
{
    const hf_allocator allocator = ledger_allocator(book);
    hf_venue *built;
    while (hf_venue_create_with(&allocator, &built) == HF_NO_MEMORY)
        ++*failures;
    for (uint32_t i = 0; i < 40; i++) {
        const char name[] = {(char)('A' + i), 0};
        while (hf_venue_add_area(built, &(hf_area){name, name}, NULL) == HF_NO_MEMORY)
            ++*failures;
        while (hf_venue_add_row(built, &(hf_row){i, name, 30}, NULL) == HF_NO_MEMORY)
            ++*failures;
    }
    while (!hfi_venue_retain(built))
        ++*failures;
    const hf_venue_info info = info_of(built);
    cr_assert(info.bytes == book->bytes && info.seats == 1200 && info.categories == 40);
    hf_venue_destroy(built);
    hf_venue_destroy(built);
    cr_assert_eq(book->bytes, 0);
    return info.fingerprint;
}

Test(venue, any_one_allocation_can_fail_without_harm)
{
    ledger whole = {0};
    unsigned failures = 0;
    const uint64_t expected = build_with_retries(&whole, &failures);
    for (unsigned call = 1; call <= whole.calls; call++)
        cr_assert_eq(build_with_retries(&(ledger){.failing_call = call}, &failures), expected);
    cr_assert_eq(failures, whole.calls);
}
