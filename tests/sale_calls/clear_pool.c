#include "sale_calls/lobbies.h"

#include <criterion/criterion.h>

static uint32_t clear(hf_sale *sale, uint32_t pool)
{
    uint32_t ended = UINT32_MAX;
    cr_assert_eq(hf_sale_clear_pool(sale, pool, &ended), HF_OK);
    hf_count left;
    cr_assert_eq(hf_sale_estimate(sale, HF_SCOPE_AREA, pool, &left), HF_OK);
    cr_assert(!left.held && !left.sold);
    return ended;
}

static bool stands(hf_sale *sale, hf_hold_id id)
{
    return hf_sale_inspect(sale, id, &(hf_hold){0}, NULL, 0) == HF_OK;
}

Test(clear_pool, ends_the_held_and_the_sold_of_that_pool_and_no_others)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_expired = 8});
    const hf_hold_id seat = held(sale, ASK(1, SEAT(PIT))), lawn = held(sale, ASK(1, POOL(LAWN, 2)));
    const hf_hold_id cart = held(sale, ASK(1, POOL(PIT, 3)));
    const hf_hold_id order = bought(sale, ASK(1, POOL(PIT, 4)));
    cr_assert_eq(clear(sale, PIT), 2);
    cr_assert(!stands(sale, cart) && !stands(sale, order));
    cr_assert(stands(sale, seat) && stands(sale, lawn));
    cr_assert_eq(hf_sale_take_expired(sale, &(hf_hold){0}, NULL, 0), HF_NOT_FOUND);
    cr_assert_eq(clear(sale, PIT), 0);
    close_sale(sale);
}

Test(clear_pool, a_lapsed_hold_leaves_its_notice_and_is_not_counted)
{
    hf_sale *sale = open_sale((hf_sale_options){.max_expired = 8});
    const hf_hold_id lapsed = held(sale, ASK(1, POOL(PIT, 3)));
    pass_ms(TTL - 1);
    held(sale, ASK(2, POOL(PIT, 3)));
    pass_ms(1);
    cr_assert_eq(clear(sale, PIT), 1);
    hf_hold notice;
    cr_assert(hf_sale_take_expired(sale, &notice, NULL, 0) == HF_OK && notice.id == lapsed);
    cr_assert_eq(hf_sale_take_expired(sale, &notice, NULL, 0), HF_NOT_FOUND);
    close_sale(sale);
}

Test(clear_pool, a_mixed_cart_ends_whole_and_frees_its_key_and_its_buyer)
{
    hf_sale *sale = open_sale((hf_sale_options){.buyer_limit = 8});
    const hf_request cart = {
        .buyer = 1,
        .key = 1,
        .ttl_ms = TTL,
        LINES(SEAT(0), SEAT(1), SEAT(2), SEAT(3), POOL(LAWN, 3), POOL(PIT, 1))};
    const hf_hold_id first = held(sale, &cart);
    cr_assert_eq(clear(sale, PIT), 1);
    cr_assert_eq(count_of(sale, HF_SCOPE_SALE, 0).held, 0);
    cr_assert_neq(held(sale, &cart), first);
    close_sale(sale);
}

Test(clear_pool, goes_by_the_lines_that_a_hold_has_now)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id left = held(sale, ASK(1, POOL(PIT, 2)));
    const hf_hold_id joined = held(sale, ASK(2, SEAT(0))), swapped = bought(sale, ASK(3, SEAT(1)));
    hf_hold hold;
    cr_assert_eq(hf_sale_amend(sale, CHANGE(left, POOL(LAWN, 2)), &hold, NULL), HF_OK);
    cr_assert_eq(hf_sale_amend(sale, CHANGE(joined, POOL(PIT, 2)), &hold, NULL), HF_OK);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(swapped, POOL(PIT, 1)), &hold, NULL), HF_OK);
    cr_assert_eq(clear(sale, PIT), 2);
    cr_assert(stands(sale, left) && !stands(sale, joined) && !stands(sale, swapped));
    close_sale(sale);
}

Test(clear_pool, finds_restored_holds)
{
    hf_sale *before = open_sale((hf_sale_options){0}), *after = open_sale((hf_sale_options){0});
    const hf_request request = {LINES(POOL(PIT, 2))};
    hf_hold hold;
    cr_assert_eq(hf_sale_buy(before, &request, &hold, NULL), HF_OK);
    cr_assert_eq(hf_sale_restore(after, &hold, request.lines, NULL), HF_OK);
    cr_assert_eq(clear(after, PIT), 1);
    close_sale(before);
    close_sale(after);
}

Test(clear_pool, empties_a_pool_that_is_far_from_its_limit)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, 100000), HF_OK);
    for (int i = 0; i < 1000; i++)
        held(sale, ASK(1, POOL(LAWN, 2)));
    cr_assert_eq(clear(sale, LAWN), 1000);
    close_sale(sale);
}

/* So many pools share their deadline trees. */
Test(clear_pool, an_old_party_cannot_confirm_into_a_recycled_lobby)
{
    enum {
        POOLS = 64,
        RECYCLED = 40
    };
    hf_sale *sale = open_lobbies(POOLS);
    hf_hold_id old[POOLS];
    for (uint32_t pool = 0; pool < POOLS; pool++)
        cr_assert_eq(hold_any_pool(sale, SLOTS, &old[pool]), pool);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, RECYCLED, 0), HF_OK);
    cr_assert_eq(clear(sale, RECYCLED), 1);
    cr_assert_eq(try_hold(sale, ASK(1, ANY_POOL(1))), HF_SOLD_OUT);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, RECYCLED, SLOTS), HF_OK);
    hf_hold_id next;
    cr_assert_eq(hold_any_pool(sale, SLOTS, &next), RECYCLED);
    for (uint32_t pool = 0; pool < POOLS; pool++)
        cr_assert_eq(hf_sale_confirm(sale, old[pool], 1, NULL), pool == RECYCLED ? HF_GONE : HF_OK);
    cr_assert_eq(hf_sale_confirm(sale, next, 1, NULL), HF_OK);
    close_sale(sale);
}

Test(clear_pool, refuses_what_is_not_a_pool_and_needs_no_place_for_its_count)
{
    hf_sale *sale = open_sale((hf_sale_options){0});
    const hf_hold_id id = held(sale, ASK(1, SEAT(0), POOL(PIT, 1)));
    uint32_t ended = 77;
    cr_assert_eq(hf_sale_clear_pool(NULL, PIT, &ended), HF_INVALID);
    cr_assert_eq(hf_sale_clear_pool(sale, STALLS, &ended), HF_INVALID);
    cr_assert_eq(hf_sale_clear_pool(sale, LAWN + 1, &ended), HF_INVALID);
    cr_assert_eq(hf_sale_clear_pool(sale, HF_ANY_AREA, &ended), HF_INVALID);
    cr_assert(ended == 77 && stands(sale, id));
    cr_assert(hf_sale_clear_pool(sale, PIT, NULL) == HF_OK && !stands(sale, id));
    close_sale(sale);
}
