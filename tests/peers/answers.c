/* A comparison is only fair if each peer keeps a sale's promises. Checks those that have a server.
 */
#include "driver/clock.h"
#include "driver/venues.h"
#include "peers/peer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEATS = VENUE_SECTION_SEATS,
    LONG_MS = 600000,
    RACERS = 4,
    RACED_SEATS = 240,
    TRIPLE = 3,
};

static const variant *tested;

#define CHECK(condition) ((void)((condition) || bench_fail("line %d: %s", __LINE__, #condition)))

/* The id, or 0 for a refusal. */
static hf_hold_id hold_lines(hf_sale *link, const hf_line *lines, uint32_t count, uint32_t ttl_ms)
{
    const hf_request request = {.buyer = 1, .ttl_ms = ttl_ms, .lines = lines, .line_count = count};
    hf_hold hold;
    return peer_calls.hold(link, &request, &hold, NULL) == HF_OK ? hold.id : 0;
}

static hf_hold_id hold(hf_sale *link, uint32_t first, uint32_t count, uint32_t ttl_ms)
{
    hf_line lines[MAX_CART];
    for (uint32_t i = 0; i < count; i++)
        lines[i] = (hf_line){.kind = HF_LINE_SEAT, .id = first + i, .units = 1};
    return hold_lines(link, lines, count, ttl_ms);
}

static bool confirm(hf_sale *link, hf_hold_id id)
{
    return peer_calls.confirm(link, id, HF_ANY_REVISION, NULL) == HF_OK;
}

static bool release(hf_sale *link, hf_hold_id id)
{
    return peer_calls.release(link, id, HF_ANY_REVISION) == HF_OK;
}

static bool cancel(hf_sale *link, hf_hold_id id)
{
    return peer_calls.cancel(link, id, HF_ANY_REVISION) == HF_OK;
}

/* Whether the first seats are as drawn: . free, h held, s sold. */
static bool seats_are(hf_sale *link, const char *drawn)
{
    uint8_t states[SEATS];
    peer_calls.seat_states(link, 0, SEATS, states);
    for (size_t i = 0; drawn[i]; i++)
        if (".hsb"[states[i]] != drawn[i])
            return false;
    return true;
}

static void carts_are_all_or_nothing_and_sales_stand(hf_sale *link)
{
    const hf_hold_id id = hold(link, 1, 2, LONG_MS);
    CHECK(id && !hold(link, 0, 2, LONG_MS) && !hold(link, 2, 2, LONG_MS));
    CHECK(!hold(link, 2, 1, LONG_MS) && !cancel(link, id) && seats_are(link, ".hh."));
    CHECK(confirm(link, id) && !release(link, id) && !hold(link, 1, 2, LONG_MS));
    CHECK(seats_are(link, ".ss.") && cancel(link, id) && seats_are(link, "...."));
}

static void a_lapsed_hold_cannot_touch_its_successor(hf_sale *link)
{
    for (uint32_t size = 1; size <= 2; size++) {
        const hf_hold_id lapsed = hold(link, 0, size, 1);
        /* The servers keep their own time. A longer sleep changes nothing. */
        sleep_ns(30 * NS_PER_MS);
        const hf_hold_id next = hold(link, 0, size, LONG_MS);
        CHECK(lapsed && next && !confirm(link, lapsed) && !release(link, lapsed));
        CHECK(seats_are(link, "h") && release(link, next) && seats_are(link, ".."));
    }
}

static uint32_t pool_taken(hf_sale *link)
{
    hf_count count = {0};
    peer_calls.count(link, HF_SCOPE_AREA, venue_generated(SEATS)->pool, &count);
    return count.held + count.sold;
}

static void a_pool_stops_at_its_size(hf_sale *link)
{
    const hf_line line = {.kind = HF_LINE_POOL, .id = venue_generated(SEATS)->pool, .units = 7};
    const hf_hold_id sold = hold_lines(link, &line, 1, LONG_MS);
    CHECK(!cancel(link, sold) && confirm(link, sold) && !release(link, sold));
    const hf_hold_id held = hold_lines(link, &line, 1, LONG_MS);
    uint32_t carts = 2;
    while (carts <= VENUE_POOL_UNITS && hold_lines(link, &line, 1, LONG_MS))
        carts++;
    CHECK(carts == VENUE_POOL_UNITS / line.units && pool_taken(link) == carts * line.units);
    CHECK(cancel(link, sold) && release(link, held) && !release(link, held));
    CHECK(pool_taken(link) == (carts - 2) * line.units);
}

static hf_sale *open_link(void *store)
{
    return tested->open ? tested->open(store) : store;
}

static void close_link(hf_sale *link)
{
    if (tested->close)
        tested->close(link);
}

static atomic_uint next_cart, grants[SEATS];

static void *race(void *store)
{
    hf_sale *link = open_link(store);
    for (uint32_t first; (first = next_cart++) < RACED_SEATS;)
        if (hold(link, first, TRIPLE, LONG_MS))
            for (uint32_t i = 0; i < TRIPLE; i++)
                grants[first + i]++;
    close_link(link);
    return NULL;
}

static void overlapping_carts_leave_no_seat_shared_or_stranded(void *store, hf_sale *link)
{
    pthread_t racers[RACERS];
    next_cart = 0;
    for (size_t i = 0; i < RACERS; i++)
        if (pthread_create(&racers[i], NULL, race, store))
            abort();
    for (size_t i = 0; i < RACERS; i++)
        pthread_join(racers[i], NULL);
    uint8_t states[SEATS];
    peer_calls.seat_states(link, 0, SEATS, states);
    for (size_t seat = 0; seat < SEATS; seat++)
        CHECK(atomic_exchange(&grants[seat], 0) == (states[seat] == HF_SEAT_HELD));
}

int main(void)
{
    clock_select(COARSE_CLOCK);
    for (size_t i = 0; !bench_has_failed() && (tested = variant_at(i)); i++) {
        if (tested->calls != &peer_calls || (tested->unavailable && tested->unavailable()))
            continue;
        void *store = tested->create(&(hf_sale_options){.venue = venue_generated(SEATS)->venue});
        hf_sale *link = open_link(store);
        carts_are_all_or_nothing_and_sales_stand(link);
        a_lapsed_hold_cannot_touch_its_successor(link);
        a_pool_stops_at_its_size(link);
        overlapping_carts_leave_no_seat_shared_or_stranded(store, link);
        close_link(link);
        tested->destroy(store);
        printf("%s: %s\n", tested->name, bench_has_failed() ? bench_failure() : "passed");
    }
    venues_destroy();
    return bench_has_failed();
}
