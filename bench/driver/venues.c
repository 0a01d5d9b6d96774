#include "driver/venues.h"

#include "common/hall.h"

#include <holdfast/formats.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SEATS = 14000,
    SECTIONS_A_TIER = 4,
    SECTION_ROWS = VENUE_SECTION_SEATS / VENUE_ROW_SEATS,
};

static bench_venue *generated;
static bench_venue *chosen;

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static bench_venue *rank_seats(hf_venue *venue)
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

    bench_venue *made = bench_allocate(1, sizeof *made);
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
    char name[16];
    (void)snprintf(name, sizeof name, "%u", number + 1);
    const hall_section section = {.area = {.section = name, .category = "Seated"},
                                  .seats = VENUE_SECTION_SEATS,
                                  .row_seats = VENUE_ROW_SEATS,
                                  .first_rank = number / SECTIONS_A_TIER * SECTION_ROWS,
                                  .rank_step = 1};
    return hall_add_section(venue, &section, NULL);
}

const bench_venue *venue_generated(uint32_t seats)
{
    for (const bench_venue *known = generated; known; known = known->next)
        if (known->seats == seats)
            return known;

    const hf_area floor = {
        .section = "Floor", .category = "Standing", .pooled = true, .units = VENUE_POOL_UNITS};
    hf_venue *venue = NULL;
    uint32_t pool = 0;
    hf_status status = hf_venue_create(&venue);
    for (uint32_t section = 0; section < seats / VENUE_SECTION_SEATS && status == HF_OK; section++)
        status = add_section(venue, section);
    if (status == HF_OK)
        status = hf_venue_add_area(venue, &floor, &pool);
    bench_expect_ok(status, "building a venue");

    bench_venue *made = rank_seats(venue);
    made->pool = pool;
    made->next = generated;
    return generated = made;
}

const bench_venue *venue_chosen(void)
{
    return chosen ? chosen : venue_generated(DEFAULT_SEATS);
}

bool venue_choose(const char *path, hf_error *error)
{
    hf_venue *venue;
    if (hf_venue_read_file(path, NULL, &venue, error) != HF_OK)
        return false;
    chosen = rank_seats(venue);
    if (chosen->seats >= 2)
        return true;
    (void)snprintf(error->message, sizeof error->message, "the benchmark needs 2 seats or more");
    return false;
}

static void destroy_list(bench_venue **list)
{
    while (*list) {
        bench_venue *first = *list;
        *list = first->next;
        hf_venue_destroy(first->venue);
        free(first->best_first);
        free(first);
    }
}

void venues_destroy(void)
{
    destroy_list(&generated);
    destroy_list(&chosen);
}
