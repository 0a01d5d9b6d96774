/* Sealing: arranging a venue for selling, in linear time and one allocation. */
#include "venue/store.h"

#include "base/memory.h"

/* The layout's arrays while they can still be written. Every item is made of 32-bit words. */
typedef struct draft {
    const hf_venue *venue;
    uint32_t segment_count;
    bool ranks_vary;
    uint32_t *seat_area, *seat_segment, *seat_rank;
    segment *segments;
    layout_area *areas;
    layout_category *categories;
    uint32_t *category_areas, *category_pools;
    uint32_t *segment_at[SEATING_ORDERS], *position_of[SEATING_ORDERS];
    uint32_t *open_kinds; /* by category: the kind_bit of each area that is not on request */
    span any_area;
} draft;

static bool starts_segment(const hf_venue *venue, uint32_t seat)
{
    return seat == 0 || place_at(venue, seat)->aisle_before ||
           *seat_row_at(venue, seat) != *seat_row_at(venue, seat - 1);
}

static draft survey(const hf_venue *venue)
{
    draft plan = {.venue = venue};
    for (uint32_t seat = 0; seat < venue->seat_count; seat++) {
        if (starts_segment(venue, seat))
            plan.segment_count++;
        else if (place_at(venue, seat)->rank != place_at(venue, seat - 1)->rank)
            plan.ranks_vary = true;
    }
    return plan;
}

static void *take(char *memory, size_t *used, size_t count, size_t item_size)
{
    void *items = memory ? memory + *used : NULL;
    *used += count * item_size;
    return items;
}

/* Places the arrays in `memory` and returns the bytes used. With NULL it only measures. */
static size_t bump_take(draft *plan, char *memory)
{
    const hf_venue *venue = plan->venue;
    const size_t word = sizeof(uint32_t);
    size_t used = sizeof(sealed_layout);
    plan->seat_area = take(memory, &used, venue->seat_count, word);
    plan->seat_segment = take(memory, &used, venue->seat_count, word);
    plan->seat_rank = plan->ranks_vary ? take(memory, &used, venue->seat_count, word) : NULL;
    plan->segments = take(memory, &used, plan->segment_count, sizeof(segment));
    plan->areas = take(memory, &used, venue->area_count, sizeof(layout_area));
    plan->categories = take(memory, &used, venue->category_count, sizeof(layout_category));
    plan->category_areas = take(memory, &used, venue->area_count, word);
    plan->category_pools = take(memory, &used, venue->area_count, word);
    plan->open_kinds = take(memory, &used, venue->category_count, word);
    for (int order = 0; order < SEATING_ORDERS; order++) {
        plan->segment_at[order] = take(memory, &used, plan->segment_count, word);
        plan->position_of[order] = take(memory, &used, plan->segment_count, word);
    }
    return used;
}

static void cut_segments(draft *plan)
{
    const hf_venue *venue = plan->venue;
    uint32_t count = 0;
    for (uint32_t seat = 0; seat < venue->seat_count; seat++) {
        const venue_row *row = row_at(venue, *seat_row_at(venue, seat));
        const uint32_t rank = place_at(venue, seat)->rank;
        if (starts_segment(venue, seat))
            plan->segments[count++] = (segment){{seat, seat}, row->seats, rank};
        segment *current = &plan->segments[count - 1];
        current->seats.end++;
        if (rank < current->best_rank)
            current->best_rank = rank;
        plan->seat_area[seat] = row->area;
        plan->seat_segment[seat] = count - 1;
        if (plan->ranks_vary)
            plan->seat_rank[seat] = rank;
    }
}

static uint32_t kind_bit(const venue_area *area)
{
    return area->shown.pooled ? 2 : 1;
}

static bool category_may_choose(const draft *plan, const venue_area *area)
{
    return !area->shown.on_request || !(plan->open_kinds[area->category] & kind_bit(area));
}

/* A counting sort's middle step: a group whose `end` holds its size becomes empty at `*next`. */
static void open_span(span *group, uint32_t *next)
{
    const uint32_t size = group->end;
    *group = (span){*next, *next};
    *next += size;
}

static void group_areas(draft *plan)
{
    const hf_venue *venue = plan->venue;
    for (uint32_t i = 0; i < venue->area_count; i++) {
        const venue_area *area = area_at(venue, i);
        plan->areas[i] =
            (layout_area){area->shown.units, area->category, area->shown.pooled, {0, 0}};
        if (!area->shown.on_request)
            plan->open_kinds[area->category] |= kind_bit(area);
    }
    for (uint32_t i = 0; i < venue->area_count; i++) {
        const venue_area *area = area_at(venue, i);
        plan->categories[area->category].areas.end++;
        if (area->shown.pooled && category_may_choose(plan, area))
            plan->categories[area->category].pools.end++;
    }
    for (uint32_t i = 0, next_area = 0, next_pool = 0; i < venue->category_count; i++) {
        open_span(&plan->categories[i].areas, &next_area);
        open_span(&plan->categories[i].pools, &next_pool);
    }
    for (uint32_t i = 0; i < venue->area_count; i++) {
        const venue_area *area = area_at(venue, i);
        layout_category *category = &plan->categories[area->category];
        plan->category_areas[category->areas.end++] = i;
        if (area->shown.pooled && category_may_choose(plan, area))
            plan->category_pools[category->pools.end++] = i;
    }
}

/* All segments by best_rank and first seat. A radix sort, because qsort may call malloc; it borrows
 * position_of, which is filled last. */
static const uint32_t *sort_by_rank(draft *plan)
{
    uint32_t *from = plan->position_of[0], *to = plan->position_of[1];
    for (uint32_t i = 0; i < plan->segment_count; i++)
        from[i] = i;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        span digits[256] = {0};
        for (uint32_t i = 0; i < plan->segment_count; i++)
            digits[plan->segments[i].best_rank >> shift & 255].end++;
        for (uint32_t digit = 0, next = 0; digit < 256; digit++)
            open_span(&digits[digit], &next);
        for (uint32_t i = 0; i < plan->segment_count; i++)
            to[digits[plan->segments[from[i]].best_rank >> shift & 255].end++] = from[i];
        uint32_t *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* The span that a segment belongs to in one order, or `left_out`. */
static span *group_of(draft *plan, seating_order order, uint32_t of_segment, span *left_out)
{
    const uint32_t id = plan->seat_area[plan->segments[of_segment].seats.first];
    const venue_area *area = area_at(plan->venue, id);
    if (order == BY_AREA)
        return &plan->areas[id].segments;
    if (order == BY_VENUE)
        return area->shown.on_request ? left_out : &plan->any_area;
    return category_may_choose(plan, area) ? &plan->categories[area->category].segments : left_out;
}

static void order_segments(draft *plan, seating_order order, const uint32_t *by_rank)
{
    span left_out = {0, 0};
    for (uint32_t i = 0; i < plan->segment_count; i++)
        group_of(plan, order, i, &left_out)->end++;
    uint32_t next = 0;
    for (uint32_t i = 0; order == BY_AREA && i < plan->venue->area_count; i++)
        open_span(&plan->areas[i].segments, &next);
    for (uint32_t i = 0; order == BY_CATEGORY && i < plan->venue->category_count; i++)
        open_span(&plan->categories[i].segments, &next);
    if (order == BY_VENUE)
        open_span(&plan->any_area, &next);
    open_span(&left_out, &next);
    for (uint32_t i = 0; i < plan->segment_count; i++)
        plan->segment_at[order][group_of(plan, order, by_rank[i], &left_out)->end++] = by_rank[i];
}

static layout arrange(draft *plan)
{
    cut_segments(plan);
    group_areas(plan);
    const uint32_t *by_rank = sort_by_rank(plan);
    for (seating_order order = 0; order < SEATING_ORDERS; order++)
        order_segments(plan, order, by_rank);
    layout done = {
        .fingerprint = venue_fingerprint(plan->venue),
        .seat_count = plan->venue->seat_count,
        .area_count = plan->venue->area_count,
        .category_count = plan->venue->category_count,
        .segment_count = plan->segment_count,
        .seat_area = plan->seat_area,
        .seat_segment = plan->seat_segment,
        .seat_rank = plan->seat_rank,
        .segments = plan->segments,
        .areas = plan->areas,
        .categories = plan->categories,
        .category_areas = plan->category_areas,
        .category_pools = plan->category_pools,
        .any_area = plan->any_area,
    };
    for (seating_order order = 0; order < SEATING_ORDERS; order++) {
        for (uint32_t at = 0; at < plan->segment_count; at++)
            plan->position_of[order][plan->segment_at[order][at]] = at;
        done.segment_at[order] = plan->segment_at[order];
        done.position_of[order] = plan->position_of[order];
    }
    return done;
}

static sealed_layout *seal(hf_venue *venue)
{
    hfi_mutex_lock(&venue->sealing);
    sealed_layout *sealed = atomic_load_explicit(&venue->sealed, memory_order_relaxed);
    if (!sealed) {
        draft plan = survey(venue);
        sealed = hfi_allocate(&venue->allocator, bump_take(&plan, NULL));
        if (sealed) {
            sealed->bytes = bump_take(&plan, (char *)sealed);
            sealed->layout = arrange(&plan);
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
