/* Buyer limits by tariff, restocking and consuming. */
#include "sale_features/fixture.h"

enum {
    POTION,
    SWORD
};

static hf_sale *open_shop(uint32_t buyer_limit)
{
    const hf_tariff tariffs[] = {{.buyer_limit = 5}, {.buyer_limit = 1}, {0}};
    return open_sale(
        (hf_sale_options){.tariffs = tariffs, .tariff_count = 3, .buyer_limit = buyer_limit});
}

static uint32_t limit_of(hf_sale *sale, hf_scope scope, uint32_t id)
{
    uint32_t limit;
    cr_assert_eq(hf_sale_get_limit(sale, scope, id, &limit), HF_OK);
    return limit;
}

static void consume(hf_sale *sale, hf_hold_id id)
{
    cr_assert_eq(hf_sale_consume(sale, id, HF_ANY_REVISION), HF_OK);
}

Test(shop, five_potions_do_not_block_a_sword)
{
    hf_sale *sale = open_shop(0);
    const hf_hold_id potions = bought(sale, ASK(1, POOL_ON(LAWN, 4, POTION)));
    const hf_refusal why =
        refusal_of(sale, ASK(1, POOL_ON(PIT, 1, SWORD), POOL_ON(LAWN, 2, POTION)), HF_OVER_LIMIT);
    cr_assert(why.line == 1 && why.free == 1);
    held(sale, ASK(1, POOL_ON(PIT, 1, SWORD), POOL_ON(LAWN, 1, POTION), POOL_ON(LAWN, 50, 2)));
    held(sale, ASK(2, POOL_ON(PIT, 1, SWORD)));
    refusal_of(sale, ASK(1, SEAT_ON(0, SWORD)), HF_OVER_LIMIT);
    refusal_of(sale, ASK(0, SEAT_ON(0, 2)), HF_INVALID);
    held(sale,
         &(hf_request){
             .buyer = 2, .ttl_ms = TTL, .flags = HF_IGNORE_BUYER_LIMIT, LINES(SEAT_ON(0, SWORD))});
    audit(sale);
    pass_ms(TTL);
    cancel(sale, potions);
    held(sale, ASK(1, POOL_ON(PIT, 1, SWORD), POOL_ON(LAWN, 5, POTION)));
    close_sale(sale);
}

Test(shop, a_change_needs_room_only_for_its_net_gain_on_each_tariff)
{
    hf_sale *sale = open_shop(6);
    const hf_hold_id id = held(sale, ASK(1, SEAT_ON(0, SWORD), POOL_ON(LAWN, 5, POTION)));
    hf_hold hold;
    cr_assert_eq(
        hf_sale_amend(sale, CHANGE(id, SEAT_ON(1, SWORD), POOL_ON(PIT, 4, POTION)), &hold, NULL),
        HF_OK);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT_ON(1, SWORD), SEAT_ON(2, SWORD)), &hold, NULL),
                 HF_OVER_LIMIT);
    held(sale, ASK(1, POOL_ON(LAWN, 1, POTION)));
    refusal_of(sale, ASK(1, POOL_ON(LAWN, 1, 2)), HF_OVER_LIMIT);
    close_sale(sale);
}

Test(shop, a_restored_hold_counts_on_its_tariff)
{
    hf_sale *sale = open_shop(0), *copy = open_shop(0);
    const hf_hold_id id = bought(sale, ASK(1, SEAT_ON(0, SWORD)));
    const hf_hold hold = hold_of(sale, id);
    const hf_line sword = line_of(sale, id, 0);
    cr_assert_eq(hf_sale_restore(copy, &hold, &sword, NULL), HF_OK);
    refusal_of(copy, ASK(1, SEAT_ON(1, SWORD)), HF_OVER_LIMIT);
    close_sale(sale);
    close_sale(copy);
}

Test(shop, added_units_move_a_limit_within_its_range)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, 5), HF_OK);
    cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, -16), HF_INVALID);
    cr_assert_eq(count_of(sale, HF_SCOPE_SALE, 0).limit, SEATS + PIT_UNITS + 5 + LAWN_UNITS);
    cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_SALE, 0, -1), HF_OK);
    cr_assert_eq(limit_of(sale, HF_SCOPE_SALE, 0), HF_NO_LIMIT);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, HF_NO_LIMIT - 2), HF_OK);
    cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, 2), HF_INVALID);
    cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, STALLS, 1), HF_INVALID);
    close_sale(sale);
}

Test(shop, consuming_frees_the_record_and_the_buyer_but_no_stock)
{
    const uint32_t quota = 0, quota_limit = 20;
    hf_sale *sale =
        open_sale((hf_sale_options){.capacity = 30,
                                    .buyer_limit = 4,
                                    .max_holds = 1,
                                    .quota_limits = &quota_limit,
                                    .quota_count = 1,
                                    .tariffs = &(hf_tariff){.quotas = &quota, .quota_count = 1},
                                    .tariff_count = 1});
    const hf_hold_id id = held(
        sale, &(hf_request){.buyer = 1, .key = 7, .ttl_ms = TTL, LINES(SEAT(0), POOL(PIT, 3))});
    cr_assert_eq(hf_sale_consume(sale, id, 1), HF_NOT_SOLD);
    cr_assert_eq(hf_sale_confirm(sale, id, 1, NULL), HF_OK);
    cr_assert_eq(hf_sale_consume(sale, id, 2), HF_CHANGED);
    consume(sale, id);
    cr_assert_eq(hf_sale_consume(sale, id, 1), HF_GONE);
    cr_assert(limit_of(sale, HF_SCOPE_SALE, 0) == 26 && limit_of(sale, HF_SCOPE_QUOTA, 0) == 16);
    const hf_count pit = count_of(sale, HF_SCOPE_AREA, PIT);
    cr_assert(pit.limit == 7 && pit.free == 7 && !pit.sold && !pit.held);
    cr_assert_eq(state_of(sale, 0), HF_SEAT_BLOCKED);
    audit(sale);
    cr_assert_eq(hf_sale_unblock(sale, 0), HF_OK);
    held(sale, &(hf_request){.buyer = 1, .key = 7, .ttl_ms = TTL, LINES(SEAT(0), POOL(LAWN, 3))});
    close_sale(sale);
}

Test(shop, a_limit_falls_to_0_at_the_least)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id first = bought(sale, ASK(1, POOL(PIT, 5)));
    bought(sale, ASK(1, POOL(PIT, 1)));
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, 2), HF_OK);
    consume(sale, first);
    cr_assert_eq(limit_of(sale, HF_SCOPE_AREA, PIT), 0);
    cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, 4), HF_OK);
    cr_assert_eq(refusal_of(sale, ASK(1, POOL(PIT, 4)), HF_SOLD_OUT).free, 3);
    close_sale(sale);
}

/* In all, many times more units pass through each pool than its counter's limit has bits for. */
Test(shop, it_runs_for_ever)
{
    enum {
        BATCH = 2000000000
    };
    hf_sale *sale = open_sale((hf_sale_options){.max_holds = 2});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, HF_NO_LIMIT), HF_OK);
    for (uint32_t i = 0; i < 10000; i++) {
        cr_assert_eq(hf_sale_add_units(sale, HF_SCOPE_AREA, PIT, BATCH), HF_OK);
        refusal_of(sale, ASK(1, POOL(PIT, BATCH + PIT_UNITS + 1)), HF_SOLD_OUT);
        consume(sale, bought(sale, ASK(1, POOL(PIT, BATCH), POOL(LAWN, BATCH))));
    }
    cr_assert(limit_of(sale, HF_SCOPE_AREA, PIT) == PIT_UNITS &&
              limit_of(sale, HF_SCOPE_AREA, LAWN) == HF_NO_LIMIT);
    close_sale(sale);
}
