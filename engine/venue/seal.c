/* Sealing a venue: building its layout (layout.h), in linear time and with one allocation. */
#include "venue/store.h"

#include "base/memory.h"

/* The layout's arrays while they are being filled. Every item needs only the alignment of a 32-bit
 * word, so the arrays follow each other without padding. */
typedef struct layout_builder {
    const hf_venue *venue;
    uint32_t segment_count;
    bool ranks_vary;
    uint32_t *seat_area, *group_area, *seat_segment, *seat_rank;
    segment *segments;
    layout_area *areas;
    layout_category *categories;
    uint32_t *category_areas, *category_pools;
    uint32_t *segment_at[SEATING_ORDERS], *position_of[SEATING_ORDERS];
    uint32_t *open_kinds; /* by category: the kind_bit of each area that is not on request */
    span any_area;
} layout_builder;

static bool starts_segment(const hf_venue *venue, uint32_t seat)
{
    return seat == 0 || place_at(venue, seat)->aisle_before ||
           *seat_row_at(venue, seat) != *seat_row_at(venue, seat - 1);
}

static layout_builder count_segments(const hf_venue *venue)
{
    layout_builder builder = {.venue = venue};
    for (uint32_t seat = 0; seat < venue->seat_count; seat++) {
        if (starts_segment(venue, seat))
            builder.segment_count++;
        else if (place_at(venue, seat)->rank != place_at(venue, seat - 1)->rank)
            builder.ranks_vary = true;
    }
    return builder;
}

static void *take(char *memory, size_t *used, size_t count, size_t item_size)
{
    void *items = memory ? memory + *used : NULL;
    *used += count * item_size;
    return items;
}

/* Places the arrays in `memory` and returns the bytes used. If `memory` is NULL, it only computes
 * the size. */
static size_t place_arrays(layout_builder *builder, char *memory)
{
    const hf_venue *venue = builder->venue;
    const size_t word = sizeof(uint32_t);
    size_t used = sizeof(sealed_layout);
    builder->seat_area = take(memory, &used, venue->seat_count, word);
    builder->group_area = take(memory, &used, venue->seat_count / SEATS_PER_AREA_GROUP + 1, word);
    builder->seat_segment = take(memory, &used, venue->seat_count, word);
    builder->seat_rank = builder->ranks_vary ? take(memory, &used, venue->seat_count, word) : NULL;
    builder->segments = take(memory, &used, builder->segment_count, sizeof(segment));
    builder->areas = take(memory, &used, venue->area_count, sizeof(layout_area));
    builder->categories = take(memory, &used, venue->category_count, sizeof(layout_category));
    builder->category_areas = take(memory, &used, venue->area_count, word);
    builder->category_pools = take(memory, &used, venue->area_count, word);
    builder->open_kinds = take(memory, &used, venue->category_count, word);
    for (int order = 0; order < SEATING_ORDERS; order++) {
        builder->segment_at[order] = take(memory, &used, builder->segment_count, word);
        builder->position_of[order] = take(memory, &used, builder->segment_count, word);
    }
    return used;
}

static void cut_segments(layout_builder *builder)
{
    const hf_venue *venue = builder->venue;
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < venue->seat_count; seat++) {
        const venue_row *row = row_at(venue, *seat_row_at(venue, seat));
        const uint32_t rank = place_at(venue, seat)->rank;
        if (starts_segment(venue, seat))
            builder->segments[count++] = (segment){{seat, seat}, row->seats, rank};
        segment *current = &builder->segments[count - 1];
        current->seats.end++;
        if (rank < current->best_rank)
            current->best_rank = rank;
        builder->seat_area[seat] = row->area;
        uint32_t *shared = &builder->group_area[seat / SEATS_PER_AREA_GROUP];
        *shared =
            seat % SEATS_PER_AREA_GROUP == 0 || *shared == row->area ? row->area : SEVERAL_AREAS;
        builder->seat_segment[seat] = count - 1;
        if (builder->ranks_vary)
            builder->seat_rank[seat] = rank;
    }
}

static uint32_t kind_bit(const venue_area *area)
{
    return area->shown.pooled ? 2 : 1;
}

/* A request for a category skips its on-request areas, unless the category has no other area of
 * that kind (seated or pooled). */
static bool category_may_choose(const layout_builder *builder, const venue_area *area)
{
    return !area->shown.on_request || !(builder->open_kinds[area->category] & kind_bit(area));
}

/* The middle step of a counting sort. The group's `end` holds its size. This turns it into an empty
 * span at *next, to be filled by raising `end`, and moves *next past the positions that it will
 * take. */
static void open_span(span *group, uint32_t *next)
{
    const uint32_t size = group->end;
    *group = (span){*next, *next};
    *next += size;
}

static void group_areas(layout_builder *builder)
{
    const hf_venue *venue = builder->venue;
    for (uint32_t i = 0; i < venue->area_count; i++) {
        const venue_area *area = area_at(venue, i);
        builder->areas[i] =
            (layout_area){area->shown.units, area->category, area->shown.pooled, {0, 0}};
        if (!area->shown.on_request)
            builder->open_kinds[area->category] |= kind_bit(area);
    }
    for (uint32_t i = 0; i < venue->area_count; i++) {
        const venue_area *area = area_at(venue, i);
        builder->categories[area->category].areas.end++;
        if (area->shown.pooled && category_may_choose(builder, area))
            builder->categories[area->category].pools.end++;
    }
    for (uint32_t i = 0, next_area = 0, next_pool = 0; i < venue->category_count; i++) {
        open_span(&builder->categories[i].areas, &next_area);
        open_span(&builder->categories[i].pools, &next_pool);
    }
    for (uint32_t i = 0; i < venue->area_count; i++) {
        const venue_area *area = area_at(venue, i);
        layout_category *category = &builder->categories[area->category];
        builder->category_areas[category->areas.end++] = i;
        if (area->shown.pooled && category_may_choose(builder, area))
            builder->category_pools[category->pools.end++] = i;
    }
}

/* Returns all segments, sorted by best_rank and then by first seat. It is a radix sort, because
 * qsort may call malloc and so bypass the venue's allocator. Two of the position_of arrays serve as
 * its scratch space, since they are filled only afterwards. */
static const uint32_t *sort_by_rank(layout_builder *builder)
{
    uint32_t *from = builder->position_of[0], *to = builder->position_of[1];
    for (uint32_t i = 0; i < builder->segment_count; i++)
        from[i] = i;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        span digits[256] = {0};
        for (uint32_t i = 0; i < builder->segment_count; i++)
            digits[builder->segments[i].best_rank >> shift & 255].end++;
        for (uint32_t digit = 0, next = 0; digit < 256; digit++)
            open_span(&digits[digit], &next);
        for (uint32_t i = 0; i < builder->segment_count; i++)
            to[digits[builder->segments[from[i]].best_rank >> shift & 255].end++] = from[i];
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* The span that a segment belongs to in one order, or `left_out`. */
static span *group_of(layout_builder *builder, seating_order order, uint32_t of_segment,
                      span *left_out)
{
    const uint32_t id = builder->seat_area[builder->segments[of_segment].seats.first];
    const venue_area *area = area_at(builder->venue, id);
    if (order == BY_AREA)
        return &builder->areas[id].segments;
    if (order == BY_VENUE)
        return area->shown.on_request ? left_out : &builder->any_area;
    return category_may_choose(builder, area) ? &builder->categories[area->category].segments
                                              : left_out;
}

static void order_segments(layout_builder *builder, seating_order order, const uint32_t *by_rank)
{
    span left_out = {0, 0};
    for (uint32_t i = 0; i < builder->segment_count; i++)
        group_of(builder, order, i, &left_out)->end++;
    uint32_t next = 0;
    for (uint32_t i = 0; order == BY_AREA && i < builder->venue->area_count; i++)
        open_span(&builder->areas[i].segments, &next);
    for (uint32_t i = 0; order == BY_CATEGORY && i < builder->venue->category_count; i++)
        open_span(&builder->categories[i].segments, &next);
    if (order == BY_VENUE)
        open_span(&builder->any_area, &next);
    open_span(&left_out, &next);
    for (uint32_t i = 0; i < builder->segment_count; i++)
        builder->segment_at[order][group_of(builder, order, by_rank[i], &left_out)->end++] =
            by_rank[i];
}

static layout arrange(layout_builder *builder)
{
    cut_segments(builder);
    group_areas(builder);
    const uint32_t *by_rank = sort_by_rank(builder);
    for (seating_order order = 0; order < SEATING_ORDERS; order++)
        order_segments(builder, order, by_rank);
    layout done = {
        .fingerprint = venue_fingerprint(builder->venue),
        .seat_count = builder->venue->seat_count,
        .area_count = builder->venue->area_count,
        .category_count = builder->venue->category_count,
        .segment_count = builder->segment_count,
        .seat_area = builder->seat_area,
        .group_area = builder->group_area,
        .seat_segment = builder->seat_segment,
        .seat_rank = builder->seat_rank,
        .segments = builder->segments,
        .areas = builder->areas,
        .categories = builder->categories,
        .category_areas = builder->category_areas,
        .category_pools = builder->category_pools,
        .any_area = builder->any_area,
    };
    for (seating_order order = 0; order < SEATING_ORDERS; order++) {
        for (uint32_t at = 0; at < builder->segment_count; at++)
            builder->position_of[order][builder->segment_at[order][at]] = at;
        done.segment_at[order] = builder->segment_at[order];
        done.position_of[order] = builder->position_of[order];
    }
    return done;
}

static sealed_layout *seal(hf_venue *venue)
{
    hfi_mutex_lock(&venue->sealing);
    sealed_layout *sealed = atomic_load_explicit(&venue->sealed, memory_order_relaxed);
    if (!sealed) {
        layout_builder builder = count_segments(venue);
        sealed = hfi_allocate(&venue->allocator, place_arrays(&builder, NULL));
        if (sealed) {
            sealed->bytes = place_arrays(&builder, (char *)sealed);
            sealed->layout = arrange(&builder);
            atomic_store_explicit(&venue->sealed, sealed, memory_order_release);
        }
    }
    hfi_mutex_unlock(&venue->sealing);
    return sealed;
}

const layout *hfi_venue_retain(const hf_venue *venue)
{
    hf_venue *shared = (hf_venue *)venue;
    /* Acquires the layout that seal() released. */
    const sealed_layout *sealed = atomic_load_explicit(&shared->sealed, memory_order_acquire);
    if (!sealed)
        sealed = seal(shared);
    if (!sealed)
        return NULL;
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return &sealed->layout;
}
