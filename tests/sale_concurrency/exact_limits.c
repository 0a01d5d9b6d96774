/* On real threads: exactly the limit is granted, wherever the leases lie, and a tiny sale serves
 * more threads than have private states. */
#include "sale_calls/lobbies.h"
#include "sale_concurrency/workers.h"

#include <stdatomic.h>

enum {
    FAR = 1000000,
    LIMIT = 3000,
    MANY_THREADS = 160,
};

static hf_sale *sale;
static _Atomic uint32_t granted;

static hf_status hold_until_answered(const hf_request *request, hf_hold *hold)
{
    hf_status answer;
    do
        answer = hf_sale_hold(sale, request, hold, NULL);
    while (answer == HF_BUSY);
    return answer;
}

/* Every third thread stops early, with most of a lease unused. */
static void hold_until_sold_out(uint32_t number)
{
    const uint32_t most = number % 3 == 1 ? 3 : UINT32_MAX;
    hf_hold hold;
    for (uint32_t i = 0; i < most; i++) {
        const hf_status answer = hold_until_answered(ASK(1, POOL(LAWN, 1)), &hold);
        CHECK(answer == HF_OK || answer == HF_SOLD_OUT);
        if (answer == HF_SOLD_OUT)
            return;
        if (i % 4 == 1)
            CHECK(hf_sale_release(sale, hold.id, hold.revision) == HF_OK);
        else
            CHECK(atomic_fetch_add(&granted, 1) < LIMIT);
    }
}

/* A thread may be refused over a unit that another is about to give back, or is withdrawing from a
 * void lease. So each may leave one unit, which a call that overlaps no other then gets. */
static void exactly_the_limit_is_granted(hf_scope scope, uint32_t threads)
{
    sale = open_sale((hf_sale_options){.quota_limits = (uint32_t[]){FAR},
                                       .quota_count = 1,
                                       .tariffs = &(hf_tariff){(uint32_t[]){0}, 1},
                                       .tariff_count = 1});
    const uint32_t id = scope == HF_SCOPE_AREA ? LAWN : 0;
    CHECK(hf_sale_set_limit(sale, HF_SCOPE_AREA, LAWN, FAR) == HF_OK);
    CHECK(hf_sale_set_limit(sale, scope, id, LIMIT) == HF_OK);
    granted = 0;
    run_threads(threads, hold_until_sold_out);
    CHECK(granted + threads >= LIMIT);
    hold_until_sold_out(0);
    CHECK(granted == LIMIT && count_of(sale, scope, id).held == LIMIT);
    close_sale(sale);
}

static _Atomic uint32_t inside;
static pthread_barrier_t all_have_called;

static void visit_the_lobby(uint32_t number)
{
    (void)stats_of(sale);
    pthread_barrier_wait(&all_have_called);
    for (uint64_t key = 1; key <= 50; key++) {
        hf_hold hold;
        const hf_request request = {1 + number, key, TTL, LINES(POOL(0, 1))};
        const hf_status answer = hf_sale_hold(sale, &request, &hold, NULL);
        if (answer != HF_OK) {
            CHECK(answer == HF_SOLD_OUT || answer == HF_FULL || answer == HF_BUSY);
            continue;
        }
        CHECK(atomic_fetch_add(&inside, 1) < SLOTS);
        CHECK(hf_sale_confirm_part(sale, CHANGE(hold.id, POOL(0, 1)), &hold, NULL) == HF_OK);
        inside--;
        granted++;
        CHECK(hf_sale_cancel(sale, hold.id, hold.revision) == HF_OK);
    }
}

static void a_tiny_sale_serves_many_threads(void)
{
    sale = open_sale((hf_sale_options){
        .venue = lobbies_venue(1), .buyer_limit = 1, .max_holds = SLOTS, .max_lines = 4});
    granted = 0;
    CHECK(pthread_barrier_init(&all_have_called, NULL, MANY_THREADS) == 0);
    run_threads(MANY_THREADS, visit_the_lobby);
    pthread_barrier_destroy(&all_have_called);
    CHECK(granted && stats_of(sale).grants == 2 * (uint64_t)granted);
    /* No record has stayed behind with a thread. */
    for (uint64_t buyer = 1; buyer <= SLOTS; buyer++)
        held(sale, ASK(buyer, POOL(0, 1)));
    close_sale(sale);
}

int main(void)
{
    for (hf_scope scope = HF_SCOPE_SALE; scope <= HF_SCOPE_QUOTA; scope++) {
        for (uint32_t threads = 2; threads <= 8; threads++)
            exactly_the_limit_is_granted(scope, threads);
        exactly_the_limit_is_granted(scope, MANY_THREADS);
    }
    a_tiny_sale_serves_many_threads();
    return 0;
}
