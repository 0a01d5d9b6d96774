/* A venue's layout: the arrays that a sale needs in order to find seats. Creating the first sale
 * seals the venue, which builds the layout (seal.c) and forbids further additions. The layout never
 * changes, and all the venue's sales share it. */
#ifndef HOLDFAST_VENUE_LAYOUT_H
#define HOLDFAST_VENUE_LAYOUT_H

#include <holdfast/venue.h>

/* The positions first..end-1 of some array. */
typedef struct span {
    uint32_t first, end;
} span;

/* Adjacent seats, from one aisle or row's end to the next. */
typedef struct segment {
    span seats;
    span row_seats;
    uint32_t best_rank; /* the lowest rank among its seats */
} segment;

/* A best-available request is for one area, one category or the whole venue, and each of the three
 * has its own ordering of the segments. In it, the segments of each area (or category, or the
 * venue) are consecutive, sorted by best_rank and then by first seat. Segments that `on_request`
 * hides from that kind of request come last, and belong to no span. */
typedef enum seating_order {
    BY_AREA,
    BY_CATEGORY,
    BY_VENUE,
    SEATING_ORDERS,
} seating_order;

typedef struct layout_area {
    uint32_t units; /* a pool's size, or its seats */
    uint32_t category;
    bool pooled;
    span segments; /* in order BY_AREA */
} layout_area;

typedef struct layout_category {
    span segments; /* in order BY_CATEGORY */
    span areas;    /* its areas, as positions in category_areas */
    span pools;    /* the pools that HF_LINE_POOL_IN_CATEGORY may choose, in category_pools */
} layout_category;

typedef struct layout {
    uint64_t fingerprint;
    uint32_t seat_count, area_count, category_count, segment_count;
    const uint32_t *seat_area;
    /* For each SEATS_PER_AREA_GROUP seats, their area, or SEVERAL_AREAS. Neighbouring seats nearly
     * always share their area, and this table is small enough to stay in the processor's cache. */
    const uint32_t *group_area;
    const uint32_t *seat_segment;
    const uint32_t *seat_rank; /* NULL if each segment's seats share one rank */
    const segment *segments;   /* by first seat */
    const layout_area *areas;
    const layout_category *categories;
    const uint32_t *category_areas, *category_pools; /* ascending within a category */
    span any_area;                                   /* in order BY_VENUE */
    const uint32_t *segment_at[SEATING_ORDERS];      /* position -> segment */
    const uint32_t *position_of[SEATING_ORDERS];     /* segment -> position */
} layout;

enum {
    SEATS_PER_AREA_GROUP = 32
};

#define SEVERAL_AREAS UINT32_MAX

/* Seals the venue if it is not sealed yet, and takes a reference to it, which hf_venue_destroy
 * drops. Any threads may call it at once. Returns NULL if memory ran out, and then the venue is
 * unchanged. */
const layout *hfi_venue_retain(const hf_venue *venue);

#endif
