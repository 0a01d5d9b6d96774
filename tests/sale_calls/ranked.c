#include "sale_calls/ranked.h"

#include <criterion/criterion.h>

enum {
    ROWS = 70,
    WIDTH = 24,
    MOST = 18,
    REQUESTS = 900
};

static void sell_and_compare(const ranked_hall *hall, uint64_t *random)
{
    hf_sale *sale = open_sale((hf_sale_options){.venue = ranked_venue(hall)});
    hf_hold_id ids[REQUESTS] = {0};
    for (uint32_t i = 0; i < REQUESTS; i++) {
        const uint32_t size = 1 + random_below(random, i % 8 ? 4 : MOST);
        const uint32_t area = i % 3 ? HF_ANY_AREA : random_below(random, 2);
        const hf_line asked = i % 3 == 1 ? (hf_line){HF_LINE_BEST_IN_CATEGORY, 0, size}
                                         : (hf_line){HF_LINE_BEST, area, size};
        uint8_t states[ROWS * WIDTH];
        cr_assert_eq(hf_sale_seat_states(sale, 0, ROWS * WIDTH, states), HF_OK);
        const uint32_t expected = best_by_brute_force(hall, states, area, size);
        hf_line granted[MOST] = {{.id = UINT32_MAX}};
        hf_hold hold = {0};
        const hf_request request = {.ttl_ms = TTL, .granted = granted, .room = MOST, LINES(asked)};
        cr_assert_eq(hf_sale_hold(sale, &request, &hold, NULL),
                     expected == UINT32_MAX ? HF_NO_RUN : HF_OK);
        cr_assert_eq(granted[0].id, expected, "ranking %d, request %u", hall->ranking, i);
        ids[i] = hold.id;
        if (i % 2)
            (void)hf_sale_release(sale, ids[random_below(random, i)], HF_ANY_REVISION);
        if (i % 4 == 0)
            (void)hf_sale_block(sale, random_below(random, ROWS * WIDTH));
        if (i % 50 == 0)
            audit(sale);
    }
    close_sale(sale);
}

Test(ranked, a_party_gets_the_place_that_brute_force_finds)
{
    uint64_t random = test_seed("ranked");
    for (ranking how = 0; how < RANKINGS; how++)
        for (uint32_t aisle = 0; aisle < WIDTH; aisle += 13)
            sell_and_compare(&(ranked_hall){ROWS, WIDTH, aisle, how}, &random);
}
