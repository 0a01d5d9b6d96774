/* Real threads mix every call. Whoever has a seat sold writes its number beside it with a plain
 * store, so a seat sold twice, or a write that the next buyer cannot see, is a data race. */
#include "sale_concurrency/workers.h"
#include "support/random.h"

#include <stdatomic.h>

enum {
    SLOTS = 8,
    MOST_LINES = 32
};

static hf_sale *sale;
static uint64_t seed;
static uint32_t calls;
static uint32_t seat_owner[SEATS];
static _Atomic hf_hold_id slots[SLOTS]; /* holds that every thread meddles with */
static atomic_ulong notices, purchases;

static uint32_t random_lines(uint64_t *random, hf_line *lines)
{
    const uint32_t count = 1 + random_below(random, random_below(random, 4) ? 2 : 6);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t units = 1 + random_below(random, 4);
        const hf_line kinds[] = {SEAT(i + 6 * random_below(random, 6)),
                                 POOL(PIT, units),
                                 BEST(units, HF_MAY_SPLIT),
                                 {HF_LINE_POOL_IN_CATEGORY, 1, units}};
        lines[i] = kinds[random_below(random, 2) ? 0 : random_below(random, 4)];
    }
    return count;
}

static void own_for_a_moment(hf_request request, uint32_t number)
{
    hf_line granted[MOST_LINES];
    hf_hold hold;
    request.key = 0;
    request.granted = granted;
    request.room = MOST_LINES;
    if (hf_sale_buy(sale, &request, &hold, NULL) != HF_OK)
        return;
    for (uint32_t pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < hold.line_count; i++)
            if (granted[i].kind == HF_LINE_SEAT) {
                CHECK(seat_owner[granted[i].id] == pass * (number + 1));
                seat_owner[granted[i].id] = pass ? 0 : number + 1;
            }
    CHECK(hf_sale_cancel(sale, hold.id, 1) == HF_OK);
    atomic_fetch_add_explicit(&purchases, 1, memory_order_relaxed);
}

static void meddle(uint64_t *random, const hf_request *request)
{
    _Atomic hf_hold_id *slot = &slots[random_below(random, SLOTS)];
    const hf_hold_id id = atomic_load_explicit(slot, memory_order_relaxed);
    const hf_change change = {id, HF_ANY_REVISION, request->lines, request->line_count};
    hf_hold out;
    hf_line lines[MOST_LINES];
    switch (random_below(random, 12)) {
    case 0:
        (void)hf_sale_confirm(sale, id, HF_ANY_REVISION, &out);
        break;
    case 1:
        (void)hf_sale_release(sale, id, HF_ANY_REVISION);
        CHECK(hf_sale_release(sale, id, HF_ANY_REVISION) != HF_OK);
        break;
    case 2:
        (void)hf_sale_amend(sale, &change, &out, NULL);
        break;
    case 3:
        (void)hf_sale_exchange(sale, &change, &out, NULL);
        break;
    case 4:
        (void)hf_sale_renew(sale, id, 5, NULL);
        break;
    case 5:
        if (hf_sale_take_expired(sale, &out, lines, MOST_LINES) == HF_OK)
            atomic_fetch_add_explicit(&notices, 1, memory_order_relaxed);
        break;
    case 6:
        (void)hf_sale_block(sale, 39);
        CHECK(count_of(sale, HF_SCOPE_AREA, PIT).held <= PIT_UNITS);
        (void)hf_sale_unblock(sale, 39);
        break;
    case 7:
        pass_ms(1);
        break;
    default:
        if (hf_sale_hold(sale, request, &out, NULL) == HF_OK)
            (void)hf_sale_cancel(sale, atomic_exchange_explicit(slot, out.id, memory_order_relaxed),
                                 HF_ANY_REVISION);
    }
}

static void mix_calls(uint32_t number)
{
    uint64_t random = seed + number * UINT64_C(1000003);
    for (uint32_t i = 0; i < calls; i++) {
        hf_line lines[6];
        hf_request request = {.buyer = 1 + random_below(&random, 6), .lines = lines};
        request.key = random_below(&random, 2) ? random_below(&random, 4) : 0;
        request.ttl_ms = 1 + random_below(&random, 6);
        request.line_count = random_lines(&random, lines);
        if (i % 4 == 0)
            own_for_a_moment(request, number);
        else
            meddle(&random, &request);
        if (number == 0 && i == calls * 3 / 4)
            CHECK(hf_sale_set_limit(sale, HF_SCOPE_SALE, 0, 50) == HF_OK);
    }
}

static void run(hf_sale_options options, uint32_t threads)
{
    options.max_expired = 4;
    sale = open_sale(options);
    calls = 160000 / threads;
    notices = purchases = 0;
    run_threads(threads, mix_calls);
    audit(sale);
    for (hf_hold out; hf_sale_take_expired(sale, &out, NULL, 0) == HF_OK;)
        notices++;
    const hf_sale_stats stats = stats_of(sale);
    CHECK(stats.expiries == notices + stats.dropped_notices && notices > 0 && purchases > 0);
    close_sale(sale);
}

int main(void)
{
    const uint32_t quota = 0, limit = 45;
    seed = test_seed("sale_stress");
    run((hf_sale_options){0}, 4);
    run((hf_sale_options){.quota_limits = &limit,
                          .quota_count = 1,
                          .tariffs = &(hf_tariff){&quota, 1},
                          .tariff_count = 1,
                          .buyer_limit = 12,
                          .max_holds = 12},
        4);
    /* More threads than there are private thread states. */
    run((hf_sale_options){0}, 160);
    return 0;
}
