/* A venue: what there is to sell. Areas, rows, seats and categories number from 0 as added.
 *
 * One thread builds a venue. The first sale made from it seals it: later additions get HF_INVALID.
 * Any threads may overlap the calls that take a const venue, while nothing is being added.
 * Inputs are copied. Strings and places that a getter hands out last until the next addition or
 * the venue's end. A NULL name is the empty one. Names are compared byte for byte.
 */
#ifndef HOLDFAST_VENUE_H
#define HOLDFAST_VENUE_H

#include <holdfast/allocator.h>
#include <holdfast/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HF_VENUE_MAX_SEATS 16777216u
#define HF_VENUE_MAX_AREAS 262144u
#define HF_VENUE_MAX_NAME 255u /* bytes in a section, category, row name or label */

typedef struct hf_venue hf_venue;

/* A section, or the slice of one that is in one category: seats, or a pool of units. */
typedef struct hf_area {
    const char *section;
    const char *category;
    bool pooled;
    uint32_t units; /* of a pool; hf_venue_get_area gives a seated area's seats here */
    /* Wheelchair places, restricted view: never chosen for HF_ANY_AREA, and chosen for its category
     * only if all the category's areas of its kind (seated or pooled) are on request too. */
    bool on_request;
} hf_area;

typedef struct hf_place {
    const char *label;
    uint32_t rank; /* lower is better; equal ranks go by the order of rows, then the row's middle */
    bool aisle_before; /* not adjacent to the previous seat */
    float x, y;
} hf_place;

typedef struct hf_row {
    uint32_t area;
    const char *name;
    uint32_t seat_count;
    const hf_place *places; /* in physical order; NULL: adjacent, labelled 1..seat_count */
} hf_row;

/* HF_OK, HF_INVALID or HF_NO_MEMORY. */
hf_status hf_venue_create(hf_venue **venue);
hf_status hf_venue_create_with(const hf_allocator *allocator, hf_venue **venue);

/* Safe while sales made from the venue live on. NULL is ignored. */
void hf_venue_destroy(hf_venue *venue);

/* `id` and `first_seat` may be NULL. A failure adds nothing.
 * HF_INVALID: past a limit above, a sealed venue, an empty row, a row in a pool or in no area, or a
 * coordinate that is not finite. HF_NO_MEMORY. */
hf_status hf_venue_add_area(hf_venue *venue, const hf_area *area, uint32_t *id);
hf_status hf_venue_add_row(hf_venue *venue, const hf_row *row, uint32_t *first_seat);

typedef struct hf_venue_info {
    uint32_t areas, rows, seats, categories;
    /* Covers what a stored seat or area number means: names, labels, their order, and which areas
     * are pools. Ranks, coordinates, aisles, pool sizes and on_request may change under it.
     * Stable over releases. */
    uint64_t fingerprint;
    size_t bytes; /* taken from the allocator */
} hf_venue_info;

typedef struct hf_seat_info {
    uint32_t area, row, category;
    const char *section;
    const char *row_name;
    hf_place place;
} hf_seat_info;

/* HF_INVALID for a number out of range. `category` and `first_seat` may be NULL. */
hf_status hf_venue_get_info(const hf_venue *venue, hf_venue_info *out);
hf_status hf_venue_get_area(const hf_venue *venue, uint32_t area, hf_area *out, uint32_t *category);
hf_status hf_venue_get_row(const hf_venue *venue, uint32_t row, hf_row *out, uint32_t *first_seat);
hf_status hf_venue_get_seat(const hf_venue *venue, uint32_t seat, hf_seat_info *out);
hf_status hf_venue_get_category(const hf_venue *venue, uint32_t category, const char **name);

/* Look-up by name, in constant time. Here a NULL `category` stands for any.
 * HF_NOT_FOUND; HF_INVALID if several match. */
hf_status hf_venue_find_category(const hf_venue *venue, const char *name, uint32_t *category);
hf_status hf_venue_find_area(const hf_venue *venue, const char *section, const char *category,
                             bool pooled, uint32_t *area);
hf_status hf_venue_find_seat(const hf_venue *venue, const char *section, const char *category,
                             const char *row, const char *label, uint32_t *seat);

#ifdef __cplusplus
}
#endif
#endif
