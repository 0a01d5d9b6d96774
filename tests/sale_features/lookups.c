#include "sale_features/fixture.h"
#include "support/random.h"

Test(lookups, a_seat_leads_to_its_live_hold)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id cart = held(sale, ASK(1, SEAT(0))), order = bought(sale, ASK(2, SEAT(1)));
    cr_assert_eq(hf_sale_block(sale, 2), HF_OK);
    cr_assert(holder_of(sale, 0) == cart && holder_of(sale, 1) == order);
    cr_assert(!holder_of(sale, 2) && !holder_of(sale, 3));
    pass_ms(TTL);
    cr_assert(!holder_of(sale, 0) && holder_of(sale, 1) == order);
    cr_assert_eq(hf_sale_seat_holder(sale, SEATS, &(hf_hold_id){0}), HF_INVALID);
    close_sale(sale);
}

enum {
    SLOTS = 5000,
    BUYERS = 3
};

static void expect_walk(hf_sale *sale, uint64_t buyer, const hf_hold_id *ids)
{
    uint64_t cursor = 0, sum = 0, count = 0;
    for (hf_hold_id id; hf_sale_next_hold_of(sale, buyer, &cursor, &id) == HF_OK; count++)
        sum += id;
    for (uint64_t slot = buyer - 1; slot < SLOTS; slot += BUYERS) {
        sum -= ids[slot];
        count -= ids[slot] != 0;
    }
    cr_assert(!sum && !count);
}

static void walk_after_churn(hf_sale_options options)
{
    static hf_hold_id ids[SLOTS];
    uint64_t state = test_seed("lookups");
    options.max_holds = SLOTS;
    hf_sale *sale = open_sale(options);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, SLOTS), HF_OK);
    for (uint32_t step = 1; step <= 4 * SLOTS; step++) {
        const uint32_t slot = (uint32_t)(random_next(&state) % SLOTS);
        hf_request request = *ASK(1 + slot % BUYERS, POOL(LAWN, 1));
        /* Some keys are the names that the index gives to a buyer's other entries. */
        request.key = slot % 4 == 0 ? 0 : slot % 4 == 1 ? slot : ~((uint64_t)1 << 32 | slot / 2);
        request.key -= slot % 4 == 3 ? SLOTS : 0;
        if (ids[slot])
            release(sale, ids[slot]);
        ids[slot] = ids[slot] ? 0 : held(sale, &request);
        if (step % 997 == 0 || step < 20)
            expect_walk(sale, request.buyer, ids);
    }
    audit(sale);
    pass_ms(TTL);
    cr_assert_eq(hf_sale_next_hold_of(sale, 1, &(uint64_t){0}, &(hf_hold_id){0}), HF_NOT_FOUND);
    close_sale(sale);
}

Test(lookups, a_buyers_holds_are_found_by_a_walk)
{
    walk_after_churn((hf_sale_options){0});
}

Test(lookups, a_buyers_holds_are_found_by_the_index)
{
    walk_after_churn((hf_sale_options){.index_buyers = true});
}

Test(lookups, a_buyers_holds_are_found_under_a_buyer_limit)
{
    walk_after_churn((hf_sale_options){.buyer_limit = SLOTS});
}

Test(lookups, a_refusal_for_a_tariffs_limit_uses_up_no_id_of_a_seeded_sale)
{
    hf_hold_id next[2];
    for (int refuses = 0; refuses < 2; refuses++) {
        const hf_tariff one_each = {.buyer_limit = 1};
        hf_sale *sale =
            open_sale((hf_sale_options){.tariffs = &one_each, .tariff_count = 1, .seed = 1});
        release(sale, held(sale, ASK(1, SEAT(0))));
        if (refuses)
            refusal_of(sale, ASK(2, SEAT(0), SEAT(1)), HF_OVER_LIMIT);
        next[refuses] = held(sale, ASK(3, SEAT(0)));
        close_sale(sale);
    }
    cr_assert_eq(next[0], next[1]);
}
