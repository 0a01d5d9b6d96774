/* Races that other booking systems have lost, on real threads. */
#include "sale_concurrency/workers.h"

#include <stdatomic.h>

static hf_sale *sale;
static hf_hold_id first;
static atomic_uint winners;

static void hold_the_whole_pool(uint32_t number)
{
    const hf_status answer = try_hold(sale, ASK(number, POOL(PIT, 2)));
    CHECK(answer == HF_OK || answer == HF_SOLD_OUT);
    winners += answer == HF_OK;
    const hf_count count = count_of(sale, HF_SCOPE_AREA, PIT);
    CHECK(count.free == 0 && count.held == 2);
}

static void confirm_or_try_to_get_in(uint32_t number)
{
    hf_hold out;
    if (number < 2) {
        CHECK(hf_sale_renew(sale, first, TTL, NULL) != HF_GONE);
        CHECK(hf_sale_confirm(sale, first, 1, &out) == HF_OK);
        winners += !out.repeat;
    }
    for (int i = 0; i < 200; i++)
        CHECK(try_hold(sale, ASK(2, POOL(LAWN, 1))) == HF_SOLD_OUT);
}

static void repeat_one_request(uint32_t number)
{
    (void)number;
    const hf_request request = {.buyer = 1, .key = 1, .ttl_ms = TTL, LINES(POOL(PIT, 1), SEAT(0))};
    hf_hold out;
    hf_status answer;
    while ((answer = hf_sale_hold(sale, &request, &out, NULL)) == HF_BUSY)
        sched_yield();
    CHECK(answer == HF_OK);
    winners += !out.repeat;
}

static void expect_one_winner(uint32_t threads, void (*work)(uint32_t))
{
    winners = 0;
    run_threads(threads, work);
    CHECK(winners == 1);
    close_sale(sale);
}

int main(void)
{
    for (int round = 0; round < 40; round++) {
        sale = open_sale((hf_sale_options){0});
        CHECK(hf_sale_set_limit(sale, HF_SCOPE_AREA, PIT, 2) == HF_OK);
        expect_one_winner(16, hold_the_whole_pool);

        sale = open_sale((hf_sale_options){.capacity = 1});
        first = held(sale, ASK(1, POOL(LAWN, 1)));
        expect_one_winner(4, confirm_or_try_to_get_in);

        sale = open_sale((hf_sale_options){.max_holds = 1, .buyer_limit = 2});
        expect_one_winner(4, repeat_one_request);
    }
    return 0;
}
