#include "theatre.h"

#include <stdio.h>
#include <stdlib.h>

static hf_tick tick;
static hf_venue *venue;

void unexpected(const char *file, int line, const char *condition)
{
    (void)fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(1);
}

hf_clock theatre_clock(void)
{
    return hf_clock_tick(&tick);
}

void time_passes(uint64_t ms)
{
    hf_tick_set(&tick, hf_clock_now_ms(theatre_clock()) + ms);
}

static void build_venue(void)
{
    EXPECT(hf_venue_create(&venue) == HF_OK);
    const hf_area stalls = {.section = "Stalls", .category = "Seated"};
    const hf_area standing = {
        .section = "Pit", .category = "Standing", .pooled = true, .units = 50};
    EXPECT(hf_venue_add_area(venue, &stalls, NULL) == HF_OK);
    EXPECT(hf_venue_add_area(venue, &standing, NULL) == HF_OK);
    for (char name[] = "A"; name[0] <= 'C'; name[0]++) {
        const hf_row row = {.area = STALLS, .name = name, .seat_count = 10};
        EXPECT(hf_venue_add_row(venue, &row, NULL) == HF_OK);
    }
}

hf_sale_options theatre_options(void)
{
    if (!venue)
        build_venue();
    static const uint32_t quota_limits[] = {[CHILD_QUOTA] = 4};
    static const uint32_t child_quotas[] = {CHILD_QUOTA};
    static const hf_tariff tariffs[] = {
        [ADULT] = {0},
        [CHILD] = {.quotas = child_quotas, .quota_count = 1},
    };
    const hf_sale_options options = {
        .venue = venue,
        .capacity = 70,
        .quota_limits = quota_limits,
        .quota_count = 1,
        .tariffs = tariffs,
        .tariff_count = 2,
        .buyer_limit = 6,
        .max_lifetime_ms = 15 * MINUTE,
        .max_expired = 1024,
        .clock = theatre_clock(), /* leave it out for the system's */
    };
    return options;
}

hf_sale *theatre_open(void)
{
    const hf_sale_options options = theatre_options();
    hf_sale *sale;
    EXPECT(hf_sale_create(&options, &sale, NULL) == HF_OK);
    return sale;
}

hf_line seat(uint32_t number)
{
    return (hf_line){.kind = HF_LINE_SEAT, .id = number, .units = 1, .tariff = ADULT};
}

hf_count count_of(hf_sale *sale, hf_scope scope, uint32_t id)
{
    hf_count count;
    EXPECT(hf_sale_count(sale, scope, id, &count) == HF_OK);
    return count;
}
