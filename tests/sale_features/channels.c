#include "sale_features/fixture.h"

enum {
    PUBLIC,
    FANS,
    HOUSE
};

/* The first row is the fan club's. Fans may also take public seats. */
static hf_sale *open_presale(void)
{
    const hf_tariff tariffs[] = {
        {0}, {.channels = 1 << PUBLIC | 1 << FANS}, {.channels = 1 << HOUSE}};
    hf_sale *sale = open_sale((hf_sale_options){.tariffs = tariffs, .tariff_count = 3});
    for (uint32_t seat = 0; seat < 10; seat++)
        cr_assert_eq(hf_sale_assign(sale, seat, FANS), HF_OK);
    return sale;
}

Test(channels, a_named_seat_needs_a_tariff_of_its_channel)
{
    hf_sale *sale = open_presale();
    const hf_refusal why = refusal_of(sale, ASK(1, SEAT(10), SEAT(3)), HF_RESTRICTED);
    cr_assert(why.line == 1 && why.scope == HF_SCOPE_CHANNEL && why.scope_id == FANS);
    refusal_of(sale, ASK(1, SEAT_ON(10, HOUSE)), HF_RESTRICTED);
    release(sale, held(sale, ASK(1, SEAT_ON(3, FANS), SEAT_ON(10, FANS))));
    refusal_of(sale, ASK(1, SEAT(3)), HF_RESTRICTED);
    cr_assert_eq(stats_of(sale).refused_restricted, 3);
    close_sale(sale);
}

Test(channels, a_presale_stays_on_the_fast_path)
{
    hf_sale *sale = open_presale();
    for (uint32_t i = 0; i < 100; i++)
        release(sale, held(sale, ASK(1, SEAT_ON(2, FANS), SEAT_ON(3, FANS))));
    cr_assert_eq(stats_of(sale).general_path_calls, 0);
    close_sale(sale);
}

Test(channels, the_first_assign_binds_a_sale_that_was_made_with_none)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0), SEAT(1)));
    cr_assert_eq(hf_sale_assign(sale, 0, HOUSE), HF_OK);
    hf_hold hold;
    cr_assert_eq(hf_sale_amend(sale, CHANGE(id, SEAT(0), SEAT(2)), &hold, NULL), HF_OK);
    release(sale, id);
    refusal_of(sale, ASK(1, SEAT(0)), HF_RESTRICTED);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(held(sale, ASK(1, SEAT(1))), SEAT(0)), &hold, NULL),
                 HF_RESTRICTED);
    close_sale(sale);
}

Test(channels, best_available_offers_each_tariff_only_its_own)
{
    hf_sale *sale = open_presale();
    for (uint32_t i = 0; i < 3; i++)
        cr_assert_geq(line_of(sale, held(sale, ASK(1, BEST(10, 0))), 0).id, 10);
    refusal_of(sale, ASK(1, BEST(1, 0)), HF_NO_RUN);
    refusal_of(sale, ASK(1, BEST_ON(1, HOUSE)), HF_NO_RUN);
    cr_assert_eq(hf_sale_assign(sale, 9, HOUSE), HF_OK);
    cr_assert_eq(line_of(sale, held(sale, ASK(1, BEST_ON(1, HOUSE))), 0).id, 9);
    cr_assert_eq(line_of(sale, held(sale, ASK(1, BEST_ON(9, FANS))), 0).id, 0);
    close_sale(sale);
}

Test(channels, a_party_on_two_tariffs_gets_seats_that_both_may_take)
{
    hf_sale *sale = open_presale();
    const hf_line friend = {HF_LINE_BEST, HF_ANY_AREA, 1, PUBLIC, HF_BESIDE_PREVIOUS};
    cr_assert_geq(line_of(sale, held(sale, ASK(1, BEST_ON(1, FANS), friend)), 0).id, 10);
    close_sale(sale);
}

Test(channels, more_audiences_than_indexes_are_each_served)
{
    hf_tariff tariffs[HF_SALE_CHANNELS] = {0};
    for (uint32_t i = 0; i < HF_SALE_CHANNELS; i++)
        tariffs[i].channels = 1U << i;
    hf_sale *sale =
        open_sale((hf_sale_options){.tariffs = tariffs, .tariff_count = HF_SALE_CHANNELS});
    for (uint32_t seat = 0; seat < HF_SALE_CHANNELS; seat++)
        cr_assert_eq(hf_sale_assign(sale, seat, seat), HF_OK);
    for (uint32_t i = HF_SALE_CHANNELS - 1; i > 0; i--) {
        refusal_of(sale, ASK(1, BEST_ON(2, i)), HF_NO_RUN);
        cr_assert_eq(line_of(sale, held(sale, ASK(1, BEST_ON(1, i))), 0).id, i);
    }
    close_sale(sale);
}

Test(channels, a_merge_comes_at_its_time_with_no_call)
{
    hf_sale *sale = open_presale();
    bought(sale, ASK(1, BEST(30, HF_MAY_SPLIT)));
    cr_assert_eq(hf_sale_merge_channel(sale, FANS, HOUSE, 500), HF_OK);
    cr_assert_eq(hf_sale_merge_channel(sale, FANS, PUBLIC, 1000), HF_OK);
    pass_ms(999);
    refusal_of(sale, ASK(1, BEST(2, 0)), HF_NO_RUN);
    refusal_of(sale, ASK(1, SEAT(0)), HF_RESTRICTED);
    uint32_t into, in_ms;
    cr_assert(hf_sale_get_merge(sale, FANS, &into, &in_ms) == HF_OK && into == PUBLIC &&
              in_ms == 1);
    pass_ms(1);
    uint8_t channel;
    cr_assert(hf_sale_seat_channels(sale, 0, 1, &channel) == HF_OK && channel == PUBLIC);
    held(sale, ASK(1, SEAT(0)));
    audit(sale);
    held(sale, ASK(1, BEST(9, 0)));
    cr_assert_eq(hf_sale_assign(sale, 0, FANS), HF_INVALID);
    cr_assert_eq(hf_sale_merge_channel(sale, FANS, HOUSE, 1), HF_INVALID);
    cr_assert_eq(hf_sale_merge_channel(sale, HOUSE, FANS, 1), HF_INVALID);
    cr_assert_eq(hf_sale_restore_merge(sale, HOUSE, FANS, 0), HF_OK);
    close_sale(sale);
}

Test(channels, merges_form_no_circle)
{
    hf_sale *sale = open_presale();
    cr_assert_eq(hf_sale_merge_channel(sale, FANS, FANS, 1), HF_INVALID);
    cr_assert_eq(hf_sale_merge_channel(sale, FANS, HOUSE, 10), HF_OK);
    cr_assert_eq(hf_sale_merge_channel(sale, HOUSE, PUBLIC, 5), HF_OK);
    cr_assert_eq(hf_sale_merge_channel(sale, PUBLIC, FANS, 20), HF_INVALID);
    cr_assert_eq(hf_sale_merge_channel(sale, HF_SALE_CHANNELS, 0, 1), HF_INVALID);
    pass_ms(10);
    held(sale, ASK(1, SEAT(0)));
    close_sale(sale);
}

Test(channels, each_has_counts)
{
    hf_sale *sale = open_presale();
    held(sale, ASK(1, SEAT_ON(0, FANS), SEAT_ON(10, FANS)));
    bought(sale, ASK(1, SEAT_ON(1, FANS), SEAT_ON(2, FANS)));
    cr_assert_eq(hf_sale_block(sale, 3), HF_OK);
    const hf_count fans = count_of(sale, HF_SCOPE_CHANNEL, FANS);
    cr_assert(fans.limit == 9 && fans.free == 6 && fans.held == 1 && fans.sold == 2);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_CHANNEL, FANS, 1), HF_INVALID);
    cr_assert_eq(hf_sale_merge_channel(sale, FANS, PUBLIC, 0), HF_OK);
    cr_assert_eq(count_of(sale, HF_SCOPE_CHANNEL, FANS).limit, 0);
    cr_assert_eq(count_of(sale, HF_SCOPE_CHANNEL, PUBLIC).free, 35);
    close_sale(sale);
}
