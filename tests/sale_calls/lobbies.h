/* A venue of pools that are all in category 0, as a game's lobbies are. */
#ifndef TESTS_SALE_CALLS_LOBBIES_H
#define TESTS_SALE_CALLS_LOBBIES_H

#include "sale_calls/fixture.h"

enum {
    SLOTS = 16 /* in each pool */
};

#define ANY_POOL(units)                                                                            \
    {                                                                                              \
        HF_LINE_POOL_IN_CATEGORY, 0, (units), 0, 0                                                 \
    }

static inline hf_venue *lobbies_venue(uint32_t pools)
{
    hf_venue *venue;
    CHECK(hf_venue_create(&venue) == HF_OK);
    for (uint32_t i = 0; i < pools; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%u", i);
        CHECK(hf_venue_add_area(venue, &(hf_area){name, "Lobby", true, SLOTS}, NULL) == HF_OK);
    }
    return venue;
}

static inline hf_sale *open_lobbies(uint32_t pools)
{
    return open_sale((hf_sale_options){.venue = lobbies_venue(pools)});
}

/* Holds that many units of any pool, and says which it was. `id` may be NULL. */
static inline uint32_t hold_any_pool(hf_sale *sale, uint32_t units, hf_hold_id *id)
{
    hf_line granted;
    const hf_hold_id made = held(
        sale, &(hf_request){.ttl_ms = TTL, LINES(ANY_POOL(units)), .granted = &granted, .room = 1});
    if (id)
        *id = made;
    return granted.id;
}

#endif
