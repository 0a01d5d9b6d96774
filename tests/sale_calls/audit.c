/* Damages a sale from inside, one word at a time. */
#include "sale/state.h"
#include "sale_calls/shop.h"

#include <criterion/criterion.h>

Test(audit, it_catches_each_word_that_is_off_by_one)
{
    const uint32_t quota = 0, limit = 20;
    hf_sale *sale = open_shop((hf_sale_options){.quota_limits = &limit,
                                                .quota_count = 1,
                                                .tariffs = &(hf_tariff){&quota, 1},
                                                .tariff_count = 1,
                                                .buyer_limit = 9});
    held(sale, ASK(1, SEAT(0), POOL(PIT, 2)));
    lane *own = (lane *)(sale->lanes + sale->lane_size);
    const uint64_t one_taken = UINT64_C(1) << 32;
    const struct {
        _Atomic uint64_t *word;
        uint64_t by;
    } damage[] = {
        {&sale->gates[1 + PIT].word, one_taken},
        {&sale->gates[4].word, -one_taken},
        {&sale->gates[1 + STALLS].word, 1},
        {&own->tallies[0].taken, 1},
        {&own->tallies[1 + STALLS].taken, 1},
        {&own->tallies[1 + PIT].sold, 1},
        {&own->stats[STAT_ENDED], 1},
        {&sale->entries[1].value, 1},
        {&sale->seats[0], 1},
        {&sale->seats[1], 2},
        {&sale->area_limits, 1},
        {&sale->deadlines[0].nodes[0], UINT64_MAX},
        {&sale->deadlines[0].nodes[sale->deadlines[0].level_first[1]], UINT64_MAX},
    };
    for (size_t i = 0; i < sizeof damage / sizeof *damage; i++) {
        *damage[i].word += damage[i].by;
        cr_assert_eq(hf_sale_audit(sale, NULL), HF_CORRUPT, "damage %zu", i);
        *damage[i].word -= damage[i].by;
        audit(sale);
    }
    close_shop(sale);
}

Test(audit, it_catches_an_index_that_hides_a_run)
{
    hf_sale *sale = open_shop((hf_sale_options){0});
    held(sale, ASK(1, BEST(2, 0)));
    sale->seating[BY_VENUE].nodes[3] = UINT64_C(1) << 9;
    cr_assert_eq(hf_sale_audit(sale, NULL), HF_CORRUPT);
    hf_sale_destroy(sale);
}
