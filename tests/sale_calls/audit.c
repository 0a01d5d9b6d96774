/* Damages a sale from inside, one word at a time. */
#include "sale/state/thread.h"
#include "sale/stock/seats.h"
#include "sale_calls/fixture.h"

#include <criterion/criterion.h>

Test(audit, it_catches_each_word_that_is_off_by_one)
{
    const uint32_t quota = 0, limit = 20;
    hf_sale *sale = open_sale((hf_sale_options){.quota_limits = &limit,
                                                .quota_count = 1,
                                                .tariffs = &(hf_tariff){&quota, 1},
                                                .tariff_count = 1,
                                                .buyer_limit = 9});
    held(sale, ASK(1, SEAT(0), POOL(PIT, 2)));
    thread_state *own = thread_at(sale, 1);
    /* The hold's entry is the last thing that the heap has handed out. */
    entry *buyers = heap_item(sale, sale->heap_cells);
    const struct {
        _Atomic uint64_t *word;
        uint64_t by;
    } damage[] = {
        {&sale->counters[area_scope(PIT)].direct, 1},
        {&sale->counters[quota_scope(sale, 0)].direct, UINT64_MAX},
        {&sale->counters[SALE_SCOPE].leased, 1},
        {(_Atomic uint64_t *)&sale->counters[area_scope(STALLS)].blocked, 1},
        {&own->shares[SALE_SCOPE].taken, 1},
        {&own->shares[area_scope(STALLS)].taken, 1},
        {&own->shares[area_scope(PIT)].sold, 1},
        {&own->stats[STAT_ENDED], 1},
        {&buyers->units, 1},
        {&sale->pool_room.nodes[0], BOUND_MASK},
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
    close_sale(sale);
}

Test(audit, it_catches_an_index_that_hides_a_run)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    held(sale, ASK(1, BEST(2, 0)));
    run_tree(sale, BY_VENUE).nodes[3] = UINT64_C(1) << 9;
    cr_assert_eq(hf_sale_audit(sale, NULL), HF_CORRUPT);
    hf_sale_destroy(sale);
}
