/* What happens to an order once it is sold: it is looked up, passed on, or consumed. */
#include "driver/machine.h"
#include "driver/picks.h"
#include "sale/client.h"

#include <inttypes.h>

static uint32_t the_pool(void)
{
    return venue_generated(STADIUM_SEATS)->pool;
}

static hf_hold_id buy(worker *w, const hf_request *request)
{
    hf_hold hold = {0};
    hf_status status;
    while ((status = hf_sale_buy(w->handle, request, &hold, NULL)) == HF_BUSY)
        w->counts.retries++;
    bench_expect_ok(status, "hf_sale_buy");
    w->counts.grants++;
    return hold.id;
}

/* ---- a buyer's holds ---- */

enum {
    SMALL_BUYERS = 10000,
    HOLDS_A_BUYER = 4,
    OTHER_HOLDS = 100000,
    TIMINGS_A_BUYER = 3,
};

static void list_holds_of(hf_sale *sale, uint64_t buyer)
{
    uint64_t cursor = 0;
    uint32_t found = 0;
    hf_hold_id id;
    while (hf_sale_next_hold_of(sale, buyer, &cursor, &id) == HF_OK)
        found++;
    if (found != HOLDS_A_BUYER)
        bench_fail("mismatch: buyer %" PRIu64 " has %u holds", buyer, found);
}

static bool look_up(worker *w, uint32_t count)
{
    w->counts.others += count;
    for (; count; count--)
        list_holds_of(w->handle, next_pick(w) + 1);
    return true;
}

/* The shape says how many of the other holds each of the other buyers has. */
static void prepare_look_ups(trial *t)
{
    const uint32_t holds_each = *(const uint32_t *)t->workload->shape;
    const uint32_t small_holds = SMALL_BUYERS * HOLDS_A_BUYER, holds = small_holds + OTHER_HOLDS;
    picks_draw(t, SMALL_BUYERS, 0);
    if (!sale_open(t, venue_generated(STADIUM_SEATS),
                   (hf_sale_options){.max_holds = 2 * holds, .index_buyers = true}))
        return;
    bench_expect_ok(hf_sale_set_limit(t->store, HF_SCOPE_AREA, the_pool(), holds), "set_limit");
    const hf_line unit = pool_line(the_pool(), 1);
    hf_request request = {.lines = &unit, .line_count = 1};
    for (uint32_t i = 0; i < holds && !bench_has_failed(); i++) {
        request.buyer = 1 + (i < small_holds ? i / HOLDS_A_BUYER
                                             : SMALL_BUYERS + (i - small_holds) / holds_each);
        buy(t->main_worker, &request);
    }
}

/* A mean would hide one buyer who shares a chain with the big one. Taking the least of a few
 * timings leaves out the scheduler. */
static void find_slowest_buyer(trial *t)
{
    uint64_t slowest_ns = 0;
    for (uint64_t buyer = 1; buyer <= SMALL_BUYERS; buyer++) {
        uint64_t least_ns = UINT64_MAX;
        for (uint32_t i = 0; i < TIMINGS_A_BUYER; i++) {
            const uint64_t start_ns = stopwatch_ns();
            list_holds_of(t->store, buyer);
            const uint64_t took_ns = stopwatch_ns() - start_ns;
            least_ns = took_ns < least_ns ? took_ns : least_ns;
        }
        slowest_ns = least_ns > slowest_ns ? least_ns : slowest_ns;
    }
    trial_add_figure(t, "slowest_buyer_ns", (double)slowest_ns);
    sale_check_seats(t);
}

/* ---- moves ---- */

enum {
    PAIR = 2,
    SEATS_A_THREAD = 16, /* so that no two threads' seats share a cache line */
    BUYER_LIMIT = 8,
    BUYERS_A_THREAD = 1 << 16,
};
_Static_assert((MAX_THREADS * SEATS_A_THREAD) <= STADIUM_SEATS, "each thread has its own seats");

/* A thread's two sold pairs. */
typedef struct orders {
    alignas(CACHE_LINE) hf_hold_id ids[2];
    uint64_t buyers[2];
    hf_line seats[2][PAIR];
} orders;

static orders *orders_of(const worker *w)
{
    return (orders *)w->trial->state + w->index;
}

static uint64_t next_buyer(worker *w)
{
    return (uint64_t)holder_of(w) * BUYERS_A_THREAD + ++w->position % BUYERS_A_THREAD;
}

static void buy_pair(worker *w, orders *o, uint32_t which)
{
    o->buyers[which] = next_buyer(w);
    o->ids[which] = buy(
        w, &(hf_request){.buyer = o->buyers[which], .lines = o->seats[which], .line_count = PAIR});
}

static void prepare_moves(trial *t)
{
    t->state = bench_allocate(t->threads, sizeof(orders));
    if (!sale_open(t, venue_generated(STADIUM_SEATS),
                   (hf_sale_options){.buyer_limit = BUYER_LIMIT}))
        return;
    for (worker *w = t->workers; w < t->main_worker; w++) {
        orders *o = orders_of(w);
        for (uint32_t i = 0; i < 2 * PAIR; i++) {
            const uint32_t seat = w->index * SEATS_A_THREAD + i;
            o->seats[i / PAIR][i % PAIR] = seat_line(seat);
            expect_seat(w, seat, HF_SEAT_SOLD);
        }
        buy_pair(t->main_worker, o, 0);
        buy_pair(t->main_worker, o, 1);
    }
}

static void move(worker *w, const hf_move *moves, uint32_t count, hf_hold *out)
{
    hf_status status;
    while ((status = hf_sale_move(w->handle, moves, count, out, NULL)) == HF_BUSY)
        w->counts.retries++;
    expect_accepted(w, status, "move");
    w->counts.grants++;
}

static bool cancel_and_buy(worker *w, uint32_t count)
{
    orders *o = orders_of(w);
    for (; count; count--) {
        expect_accepted(w, hf_sale_cancel(w->handle, o->ids[0], HF_ANY_REVISION), "cancel");
        w->counts.others++;
        buy_pair(w, o, 0);
    }
    return true;
}

static bool transfer(worker *w, uint32_t count)
{
    orders *o = orders_of(w);
    hf_hold received = {0};
    for (; count; count--) {
        const hf_move all = {
            .from = o->ids[0], .revision = HF_ANY_REVISION, .buyer = next_buyer(w)};
        move(w, &all, 1, &received);
        o->ids[0] = received.id;
    }
    return true;
}

static bool trade(worker *w, uint32_t count)
{
    orders *o = orders_of(w);
    hf_hold received[2] = {0};
    for (; count; count--) {
        const hf_move both[2] = {
            {.from = o->ids[0], .revision = HF_ANY_REVISION, .buyer = o->buyers[1]},
            {.from = o->ids[1], .revision = HF_ANY_REVISION, .buyer = o->buyers[0]},
        };
        move(w, both, 2, received);
        o->ids[1] = received[0].id;
        o->ids[0] = received[1].id;
    }
    return true;
}

/* ---- a shop that never closes ---- */

enum {
    SHOP_SALES = 10000000, /* over all threads */
    SHOP_HOLDS = 4096,     /* beside one for each thread */
    RESTOCK_UNITS = 100,
    SETTLING_SHARE = 10, /* memory is first read after one sale in so many */
};

static void prepare_shop(trial *t)
{
    t->state = bench_allocate(1, sizeof(memory_use));
    sale_open(t, venue_generated(STADIUM_SEATS),
              (hf_sale_options){.buyer_limit = BUYER_LIMIT, .max_holds = SHOP_HOLDS + t->threads});
}

static bool sell_and_consume(worker *w, uint32_t count)
{
    const trial *t = w->trial;
    const uint32_t pool = the_pool();
    const uint32_t sales = t->settings->steps ? t->settings->steps : SHOP_SALES / t->threads;
    const hf_line unit = pool_line(pool, 1);
    hf_request request = {.lines = &unit, .line_count = 1};
    for (; count && w->position < sales; count--) {
        if (w->index == 0 && w->position == sales / SETTLING_SHARE)
            *(memory_use *)t->state = machine_memory_use();
        if (w->position % RESTOCK_UNITS == 0) {
            bench_expect_ok(hf_sale_add_units(w->handle, HF_SCOPE_AREA, pool, RESTOCK_UNITS),
                            "hf_sale_add_units");
            w->units += RESTOCK_UNITS;
            w->counts.others++;
        }
        request.buyer = next_buyer(w);
        request.key = w->position;
        expect_accepted(w, hf_sale_consume(w->handle, buy(w, &request), HF_ANY_REVISION),
                        "consume");
        w->counts.others++;
    }
    return w->position < sales;
}

static void check_shop(trial *t)
{
    const double growth = machine_memory_use().resident - ((memory_use *)t->state)->resident;
    const uint64_t sales = trial_total(t).grants;
    uint64_t stock = VENUE_POOL_UNITS;
    for (const worker *w = t->workers; w < t->main_worker; w++)
        stock += w->units;
    hf_count count = {0};
    bench_expect_ok(hf_sale_count(t->store, HF_SCOPE_AREA, the_pool(), &count), "hf_sale_count");
    if (count.free != stock - sales || count.limit != count.free)
        bench_fail("mismatch: %u of %u units are free, but %" PRIu64 " should be left", count.free,
                   count.limit, stock - sales);
    sale_check_seats(t);
    trial_add_figure(t, "sales", (double)sales);
    trial_add_figure(t, "resident_growth_bytes", growth);
}

static const workload_hooks look_up_hooks = {prepare_look_ups, NULL, find_slowest_buyer};
static const workload_hooks move_hooks = {prepare_moves, NULL, sale_check_seats};
static const workload_hooks shop_hooks = {prepare_shop, NULL, check_shop};

static const workload workloads[] = {
    {"look-up", "list a buyer's four holds, beside 100,000 holds of buyers with four each",
     &look_up_hooks, look_up, &(const uint32_t){HOLDS_A_BUYER}, FEATURE_NATIVE,
     .every_call_is_useful = true, .extra = true},
    {"look-up-beside-100k", "list a buyer's four holds, beside one buyer with 100,000",
     &look_up_hooks, look_up, &(const uint32_t){OTHER_HOLDS}, FEATURE_NATIVE,
     .every_call_is_useful = true, .extra = true, .compare_with = "look-up"},
    {"cancel-and-buy", "pass a sold pair to another buyer through free stock", &move_hooks,
     cancel_and_buy, .needs = FEATURE_NATIVE, .extra = true},
    {"move", "pass a sold pair to another buyer with one move", &move_hooks, transfer,
     .needs = FEATURE_NATIVE, .extra = true, .compare_with = "cancel-and-buy"},
    {"trade", "two buyers swap their sold pairs, with two moves in one call", &move_hooks, trade,
     .needs = FEATURE_NATIVE, .extra = true, .compare_with = "move"},
    {"shop", "buy and consume ten million units, restocking a hundred at a time", &shop_hooks,
     sell_and_consume, .needs = FEATURE_NATIVE, .to_the_end = true, .extra = true},
};

const suite orders_suite = {"orders", FAMILY_SALE, workloads, COUNT_OF(workloads)};
