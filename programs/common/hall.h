/* Builds a venue out of rectangular sections, for code that needs seats but has no seat map.
 *
 *     const hall_section sections[] = {
 *         {.area = {.section = "Stalls"}, .seats = 500, .row_seats = 25},
 *         {.area = {.section = "Pit", .pooled = true, .units = 50}},
 *     };
 *     hf_venue *venue;
 *     hf_status status = hall_build(sections, 2, &venue);
 *
 * The functions are inline so that they call whichever build of the engine their user links.
 */
#ifndef COMMON_HALL_H
#define COMMON_HALL_H

#include <holdfast/venue.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* One area. Its rows have no aisles, and the seats of each are labelled from 1. */
typedef struct hall_section {
    hf_area area;
    uint32_t seats;     /* 0 for a pool */
    uint32_t row_seats; /* the last row takes what is left; 0 puts all the seats in one row */
    bool lettered;      /* rows are named A to Z, then 27, 28, ...; otherwise 1, 2, ... */
    /* Row i, counted from 0, has the rank first_rank + i * rank_step. */
    uint32_t first_rank, rank_step;
} hall_section;

/* Part of hall_add_section: adds `row` with one rank for all its seats. */
static inline hf_status hall_add_ranked_row(hf_venue *venue, hf_row row, uint32_t rank)
{
    if (rank == 0)
        return hf_venue_add_row(venue, &row, NULL);
    hf_place *places = calloc(row.seat_count, sizeof *places);
    char(*labels)[sizeof "4294967295"] = calloc(row.seat_count, sizeof *labels);
    hf_status status = HF_NO_MEMORY;
    if (places && labels) {
        for (uint32_t i = 0; i < row.seat_count; i++) {
            (void)snprintf(labels[i], sizeof labels[i], "%" PRIu32, i + 1);
            places[i] = (hf_place){.label = labels[i], .rank = rank};
        }
        row.places = places;
        status = hf_venue_add_row(venue, &row, NULL);
    }
    free(labels);
    free(places);
    return status;
}

/* Adds the area and its rows. `area` receives the area's number, and may be NULL.
 * Fails as hf_venue_add_area and hf_venue_add_row do, and the rows added until then stay. */
static inline hf_status hall_add_section(hf_venue *venue, const hall_section *section,
                                         uint32_t *area)
{
    char name[sizeof "4294967295"];
    hf_row row = {.name = name};
    hf_status status = hf_venue_add_area(venue, &section->area, &row.area);
    if (status == HF_OK && area)
        *area = row.area;
    for (uint32_t i = 0, left = section->seats; left && status == HF_OK; i++) {
        if (section->lettered && i < 26)
            (void)snprintf(name, sizeof name, "%c", (char)('A' + i));
        else
            (void)snprintf(name, sizeof name, "%" PRIu32, i + 1);
        const bool full = section->row_seats && section->row_seats < left;
        row.seat_count = full ? section->row_seats : left;
        left -= row.seat_count;
        status = hall_add_ranked_row(venue, row, section->first_rank + i * section->rank_step);
    }
    return status;
}

/* Creates a venue in which area i is sections[i]. The caller destroys it. On failure it is NULL. */
static inline hf_status hall_build(const hall_section *sections, size_t count, hf_venue **venue)
{
    *venue = NULL;
    hf_status status = hf_venue_create(venue);
    for (size_t i = 0; i < count && status == HF_OK; i++)
        status = hall_add_section(*venue, &sections[i], NULL);
    if (status != HF_OK) {
        hf_venue_destroy(*venue);
        *venue = NULL;
    }
    return status;
}

#endif
