/* Requests for any pool of a category. */
#include "sale_calls/lobbies.h"
#include "support/random.h"

#include <criterion/criterion.h>

enum {
    POOLS = 100 /* so that the tree over them has several levels */
};

/* Every pool is sold out. `ids`, which may be NULL, receives each one's hold. */
static hf_sale *open_full(hf_hold_id *ids)
{
    hf_sale *sale = open_lobbies(POOLS);
    for (uint32_t pool = 0; pool < POOLS; pool++) {
        const hf_hold_id id = bought(sale, ASK(1, POOL(pool, SLOTS)));
        if (ids)
            ids[pool] = id;
    }
    cr_assert_eq(try_hold(sale, ASK(1, ANY_POOL(1))), HF_SOLD_OUT);
    return sale;
}

static void raise_by(hf_sale *sale, uint32_t pool, uint32_t units)
{
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, pool, SLOTS + units), HF_OK);
}

static hf_refusal refusal_of(hf_sale *sale, const hf_request *request)
{
    hf_refusal why;
    cr_assert_eq(hf_sale_hold(sale, request, &(hf_hold){0}, &why), HF_SOLD_OUT);
    cr_assert(why.scope == HF_SCOPE_CATEGORY && why.scope_id == 0);
    return why;
}

Test(any_pool, a_refusal_tells_the_most_room_in_any_one_pool)
{
    hf_sale *sale = open_full(NULL);
    cr_assert_eq(refusal_of(sale, ASK(1, ANY_POOL(6))).free, 0);
    raise_by(sale, 3, 2);
    raise_by(sale, 70, 5);
    raise_by(sale, 99, 3);
    cr_assert_eq(refusal_of(sale, ASK(1, ANY_POOL(6))).free, 5);
    const hf_refusal why = refusal_of(sale, ASK(1, ANY_POOL(4), ANY_POOL(4)));
    cr_assert(why.line == 1 && why.free == 3);
    close_sale(sale);
}

Test(any_pool, a_pool_that_was_found_full_is_found_again_however_its_room_comes_back)
{
    hf_hold_id ids[POOLS];
    hf_sale *sale = open_full(ids);
    raise_by(sale, 90, 4);
    cr_assert_eq(hold_any_pool(sale, 4, NULL), 90);
    cr_assert_eq(hf_sale_cancel(sale, ids[80], 1), HF_OK);
    cr_assert_eq(hold_any_pool(sale, SLOTS, NULL), 80);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(ids[70], POOL(70, 9)), &(hf_hold){0}, NULL), HF_OK);
    hf_hold_id id;
    cr_assert_eq(hold_any_pool(sale, 7, &id), 70);
    cr_assert_eq(try_hold(sale, ASK(1, ANY_POOL(1))), HF_SOLD_OUT);
    cr_assert_eq(hf_sale_release(sale, id, 1), HF_OK);
    cr_assert_eq(hold_any_pool(sale, 7, NULL), 70);
    pass_ms(TTL);
    cr_assert_eq(hold_any_pool(sale, 8, NULL), 80);
    close_sale(sale);
}

static uint32_t exchange_for_any_pool(hf_sale *sale, hf_hold_id id, uint32_t units)
{
    hf_line granted;
    const hf_change change = {id, HF_ANY_REVISION, LINES(ANY_POOL(units)), .granted = &granted,
                              .room = 1};
    cr_assert_eq(hf_sale_exchange(sale, &change, &(hf_hold){0}, NULL), HF_OK);
    return granted.id;
}

Test(any_pool, a_change_may_choose_the_units_that_it_gives_up)
{
    hf_hold_id ids[POOLS];
    hf_sale *sale = open_full(ids);
    cr_assert_eq(exchange_for_any_pool(sale, ids[50], SLOTS), 50);
    raise_by(sale, 60, SLOTS);
    cr_assert_eq(exchange_for_any_pool(sale, ids[50], SLOTS), 50);
    cr_assert_eq(hf_sale_set_limit(sale, HF_SCOPE_AREA, 50, 0), HF_OK);
    cr_assert_eq(exchange_for_any_pool(sale, ids[50], SLOTS - 1), 50);
    cr_assert_eq(exchange_for_any_pool(sale, ids[70], SLOTS), 60);

    hf_refusal why;
    cr_assert_eq(hf_sale_cancel(sale, ids[70], HF_ANY_REVISION), HF_OK);
    raise_by(sale, 20, 1);
    cr_assert_eq(hf_sale_exchange(sale, CHANGE(ids[20], ANY_POOL(20)), &(hf_hold){0}, &why),
                 HF_SOLD_OUT);
    cr_assert_eq(why.free, SLOTS + 1);
    close_sale(sale);
}

Test(any_pool, many_parties_in_one_request_each_get_the_first_pool_with_room)
{
    enum {
        PARTIES = 60
    };
    uint64_t random = test_seed("any_pool");
    hf_sale *sale = open_lobbies(POOLS);
    uint32_t taken[POOLS] = {0};
    for (int round = 0; round < 200; round++) {
        const uint32_t pool = random_below(&random, POOLS / 2);
        if (taken[pool] < SLOTS) {
            bought(sale, ASK(1, POOL(pool, 1)));
            taken[pool]++;
        }
        hf_line lines[PARTIES], granted[PARTIES];
        for (uint32_t i = 0; i < PARTIES; i++)
            lines[i] = (hf_line)ANY_POOL(1 + random_below(&random, 12));
        const hf_hold_id id =
            held(sale, &(hf_request){1, 0, TTL, lines, PARTIES, 0, granted, PARTIES});
        uint32_t asked[POOLS] = {0};
        for (uint32_t i = 0; i < PARTIES; i++) {
            uint32_t first = 0;
            while (taken[first] + asked[first] + lines[i].units > SLOTS)
                first++;
            cr_assert_eq(granted[i].id, first);
            asked[first] += lines[i].units;
        }
        cr_assert_eq(hf_sale_release(sale, id, 1), HF_OK);
    }
    close_sale(sale);
}
