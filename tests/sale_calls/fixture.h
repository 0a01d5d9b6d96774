/* A small sale on a manual clock: 40 seats in 4 rows, and two pools. */
#ifndef TESTS_SALE_CALLS_FIXTURE_H
#define TESTS_SALE_CALLS_FIXTURE_H

#include "common/hall.h"
#include "support/check.h"

#include <holdfast/holdfast.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    STALLS,
    PIT,
    LAWN
};
enum {
    SEATS = 40,
    PIT_UNITS = 10,
    LAWN_UNITS = 100,
    TTL = 60000
};

#define SEAT(n)                                                                                    \
    {                                                                                              \
        HF_LINE_SEAT, (n), 1, 0, 0                                                                 \
    }
#define POOL(area, units)                                                                          \
    {                                                                                              \
        HF_LINE_POOL, (area), (units), 0, 0                                                        \
    }
#define BEST(units, flags)                                                                         \
    {                                                                                              \
        HF_LINE_BEST, HF_ANY_AREA, (units), 0, (flags)                                             \
    }
#define LINES(...)                                                                                 \
    .lines = (const hf_line[]){__VA_ARGS__},                                                       \
    .line_count = sizeof((const hf_line[]){__VA_ARGS__}) / sizeof(hf_line)
#define ASK(who, ...) (&(hf_request){.buyer = (who), .ttl_ms = TTL, LINES(__VA_ARGS__)})
#define CHANGE(hold, ...)                                                                          \
    (&(hf_change){.id = (hold), .revision = HF_ANY_REVISION, LINES(__VA_ARGS__)})

static hf_tick manual_time;

static inline void pass_ms(uint64_t ms)
{
    hf_tick_set(&manual_time, hf_clock_now_ms(hf_clock_tick(&manual_time)) + ms);
}

static inline hf_venue *small_venue(void)
{
    const hall_section sections[] = {
        {.area = {"Stalls", "A"}, .seats = 40, .row_seats = 10, .lettered = true},
        {.area = {"Stalls", "Standing", true, PIT_UNITS}},
        {.area = {"Lawn", "Standing", true, LAWN_UNITS}}};
    hf_venue *venue;
    CHECK(hall_build(sections, 3, &venue) == HF_OK);
    return venue;
}

/* Takes over the venue, if one is given. */
static inline hf_sale *open_sale(hf_sale_options options)
{
    hf_venue *venue = options.venue ? (hf_venue *)options.venue : small_venue();
    hf_sale *sale;
    options.venue = venue;
    options.clock = hf_clock_tick(&manual_time);
    CHECK(hf_sale_create(&options, &sale, NULL) == HF_OK);
    hf_venue_destroy(venue);
    return sale;
}

static inline void audit(hf_sale *sale)
{
    hf_error error;
    if (hf_sale_audit(sale, &error) != HF_OK) {
        (void)fprintf(stderr, "audit: %s\n", error.message);
        abort();
    }
}

static inline void close_sale(hf_sale *sale)
{
    audit(sale);
    hf_sale_destroy(sale);
}

static inline hf_status try_hold(hf_sale *sale, const hf_request *request)
{
    hf_hold hold;
    return hf_sale_hold(sale, request, &hold, NULL);
}

static inline hf_hold_id held(hf_sale *sale, const hf_request *request)
{
    hf_hold hold;
    CHECK(hf_sale_hold(sale, request, &hold, NULL) == HF_OK);
    return hold.id;
}

static inline hf_hold_id bought(hf_sale *sale, const hf_request *request)
{
    hf_hold hold;
    CHECK(hf_sale_buy(sale, request, &hold, NULL) == HF_OK);
    return hold.id;
}

static inline hf_count count_of(hf_sale *sale, hf_scope scope, uint32_t id)
{
    hf_count count;
    CHECK(hf_sale_count(sale, scope, id, &count) == HF_OK);
    return count;
}

static inline hf_seat_state state_of(hf_sale *sale, uint32_t seat)
{
    uint8_t state;
    CHECK(hf_sale_seat_states(sale, seat, 1, &state) == HF_OK);
    return state;
}

static inline hf_sale_stats stats_of(hf_sale *sale)
{
    hf_sale_stats stats;
    CHECK(hf_sale_get_stats(sale, &stats) == HF_OK);
    return stats;
}

#endif
