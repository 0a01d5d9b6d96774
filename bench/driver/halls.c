#include "driver/halls.h"

#include <holdfast/formats.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SEATS = 14000,
    SECTIONS_A_TIER = 4,
    SECTION_ROWS = HALL_SECTION_SEATS / HALL_ROW_SEATS,
};

static hall *generated;
static hall *chosen;

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static hall *hall_of(hf_venue *venue)
{
    hf_venue_info info = {0};
    hf_venue_get_info(venue, &info);
    uint64_t *keys = bench_allocate(info.seats, sizeof *keys);
    for (uint32_t seat = 0; seat < info.seats; seat++) {
        hf_seat_info about = {0};
        hf_venue_get_seat(venue, seat, &about);
        keys[seat] = (uint64_t)about.place.rank << 32 | seat;
    }
    qsort(keys, info.seats, sizeof *keys, compare_keys);

    hall *made = bench_allocate(1, sizeof *made);
    made->venue = venue;
    made->seats = info.seats;
    made->best_first = bench_allocate(info.seats, sizeof *made->best_first);
    for (uint32_t i = 0; i < info.seats; i++)
        made->best_first[i] = (uint32_t)keys[i];
    free(keys);
    return made;
}

static hf_status add_section(hf_venue *venue, uint32_t number)
{
    char name[16], labels[HALL_ROW_SEATS][4];
    hf_place places[HALL_ROW_SEATS];
    hf_row row = {.name = name, .seat_count = HALL_ROW_SEATS, .places = places};
    (void)snprintf(name, sizeof name, "%u", number + 1);
    hf_status status =
        hf_venue_add_area(venue, &(hf_area){.section = name, .category = "Seated"}, &row.area);
    for (uint32_t depth = 0; depth < SECTION_ROWS && status == HF_OK; depth++) {
        for (uint32_t i = 0; i < HALL_ROW_SEATS; i++) {
            (void)snprintf(labels[i], sizeof labels[i], "%u", i + 1);
            places[i] = (hf_place){.label = labels[i],
                                   .rank = number / SECTIONS_A_TIER * SECTION_ROWS + depth};
        }
        (void)snprintf(name, sizeof name, "%u", depth + 1);
        status = hf_venue_add_row(venue, &row, NULL);
    }
    return status;
}

const hall *hall_generated(uint32_t seats)
{
    for (const hall *known = generated; known; known = known->next)
        if (known->seats == seats)
            return known;

    const hf_area floor = {
        .section = "Floor", .category = "Standing", .pooled = true, .units = HALL_POOL_UNITS};
    hf_venue *venue = NULL;
    uint32_t pool = 0;
    hf_status status = hf_venue_create(&venue);
    for (uint32_t section = 0; section < seats / HALL_SECTION_SEATS && status == HF_OK; section++)
        status = add_section(venue, section);
    if (status == HF_OK)
        status = hf_venue_add_area(venue, &floor, &pool);
    bench_expect_ok(status, "building a hall");

    hall *made = hall_of(venue);
    made->pool = pool;
    made->next = generated;
    return generated = made;
}

const hall *hall_chosen(void)
{
    return chosen ? chosen : hall_generated(DEFAULT_SEATS);
}

bool hall_choose(const char *path, hf_error *error)
{
    hf_venue *venue;
    if (hf_venue_read_file(path, NULL, &venue, error) != HF_OK)
        return false;
    chosen = hall_of(venue);
    if (chosen->seats >= 2)
        return true;
    (void)snprintf(error->message, sizeof error->message, "the benchmark needs 2 seats or more");
    return false;
}

static void destroy_list(hall **list)
{
    while (*list) {
        hall *first = *list;
        *list = first->next;
        hf_venue_destroy(first->venue);
        free(first->best_first);
        free(first);
    }
}

void halls_destroy(void)
{
    destroy_list(&generated);
    destroy_list(&chosen);
}
