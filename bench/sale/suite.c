/* The sale's workloads. */
#include "driver/picks.h"
#include "sale/carts.h"
#include "sale/client.h"

enum {
    PACED_RATE = 500000,
    WANTED_SEATS = 1000,
    SOLD_PAIRS = 400, /* over all threads */
    PAIR = 2,
    SMALL_QUOTA = 1000,
    HOST_WORK_NS = 200,
};

typedef struct order {
    hf_hold_id id;
    uint32_t first_seat;
} order;

/* Each thread has a ring of orders, a whole number of cache lines from the next thread's. */
enum {
    RING_ROOM = SOLD_PAIRS
};
_Static_assert(RING_ROOM * sizeof(order) % CACHE_LINE == 0, "rings share no line");

static uint32_t wanted_seats(void)
{
    return venue_chosen()->seats < WANTED_SEATS ? venue_chosen()->seats : WANTED_SEATS;
}

static void prepare_rush(trial *t)
{
    picks_draw(t, wanted_seats(), 0);
    t->state = bench_allocate((size_t)t->threads * RING_ROOM, sizeof(order));
    sale_open(t, venue_chosen(), (hf_sale_options){0});
}

static void refund(sale_client c, const order *old)
{
    client_cancel(c, old->id);
    expect_refunded(c.worker, old->first_seat);
    expect_refunded(c.worker, old->first_seat + 1);
}

/* Each purchase is followed by a refund of the thread's oldest order, so most of the best seats
 * stay sold, but the venue never sells out. */
static bool rush(worker *w, uint32_t count)
{
    const sale_client c = sale_client_of(w);
    const bench_venue *venue = venue_chosen();
    const uint32_t ring_size =
        (SOLD_PAIRS - 1) * wanted_seats() / WANTED_SEATS / w->trial->threads + 1;
    order *ring = (order *)w->trial->state + (size_t)w->index * RING_ROOM;
    hf_line lines[PAIR] = {seat_line(0), seat_line(0)};
    const hf_request request = request_for(w, lines, PAIR);
    hf_hold hold;
    for (; count; count--) {
        const uint32_t even = venue->best_first[next_pick(w)] & ~1U;
        lines[0].id = even + PAIR <= venue->seats ? even : even - PAIR;
        lines[1].id = lines[0].id + 1;
        if (!client_hold(c, &request, &hold))
            continue;
        if (w->counts.grants % 3 == 0) {
            client_release(c, hold.id);
            continue;
        }
        sale_keep(w, hold.id, lines, PAIR, HF_SEAT_SOLD);
        order *slot = &ring[w->position++ % ring_size];
        if (slot->id)
            refund(c, slot);
        *slot = (order){hold.id, lines[0].id};
    }
    return true;
}

#define ON_SALE_SHAPE                                                                              \
    .units = 2, .quota = 40000, .capacity = 75000, .buyer_limit = true, .keys = true

static const cart_shape on_sale = {ON_SALE_SHAPE};
static const cart_shape presale = {ON_SALE_SHAPE, .presale = true};

#define ON_SALE_NEEDS (FEATURE_BUYERS | FEATURE_QUOTAS)

static const workload workloads[] = {
    {"on-sale", "two seats of 80,000, with a key, a buyer limit, a quota and a capacity",
     STADIUM_CARTS(&on_sale), .needs = ON_SALE_NEEDS, .paced_rate = PACED_RATE,
     .paced_every_round = true},
    {"on-sale-host", "on-sale, with 200 ns of the host's own work after each call",
     STADIUM_CARTS(&on_sale), .needs = ON_SALE_NEEDS, .host_ns = HOST_WORK_NS},
    {"on-sale-feed", "on-sale, with a feed of which another thread reads every entry",
     STADIUM_CARTS(&on_sale), .needs = ON_SALE_NEEDS | FEATURE_FEED, .compare_with = "on-sale"},
    {"presale", "on-sale, on a tariff with a channel and a buyer limit of its own",
     STADIUM_CARTS(&presale), .needs = FEATURE_NATIVE, .extra = true, .compare_with = "on-sale"},
    {"on-sale-stall", "on-sale, by the others while one thread is stopped for 1 ms in every 2",
     STADIUM_CARTS(&on_sale), .needs = ON_SALE_NEEDS, STALL_FIELDS, .paced_rate = PACED_RATE},
    {"sale-rush", "pairs among the venue's best 1,000 seats: hold, then buy or walk away",
     &(const workload_hooks){prepare_rush, NULL, sale_check_seats}, rush, .paced_rate = PACED_RATE},
    {"cart-1", "hold and release one seat of 80,000",
     STADIUM_CARTS(&(const cart_shape){.units = 1}), .paced_rate = PACED_RATE, .extra = true},
    {"cart-2", "hold and release two seats of 80,000",
     STADIUM_CARTS(&(const cart_shape){.units = 2}), .paced_rate = PACED_RATE},
    {"cart-6", "hold and release six seats of 80,000",
     STADIUM_CARTS(&(const cart_shape){.units = 6}), .paced_rate = PACED_RATE},
    {"sale-refusals", "everyone asks for pairs among 500 held seats", &cart_hooks, cart_steps,
     &(const cart_shape){.units = 2, .held_seats = 500}, .paced_rate = PACED_RATE,
     .every_call_is_useful = true, .extra = true},
    {"hot-pool", "hold and release two units of one pool", &cart_hooks, cart_steps,
     &(const cart_shape){.units = 2, .pooled = true}, FEATURE_POOLS, .paced_rate = PACED_RATE},
    {"quota", "cart-2, with every seat drawing on one quota",
     STADIUM_CARTS(&(const cart_shape){.units = 2, .quota = SMALL_QUOTA}), .needs = FEATURE_QUOTAS,
     .paced_rate = PACED_RATE, .extra = true},
    {"buyer-limit", "cart-2, with a limit a buyer",
     STADIUM_CARTS(&(const cart_shape){.units = 2, .buyer_limit = true}), .needs = FEATURE_BUYERS,
     .paced_rate = PACED_RATE, .extra = true},
    {"keys", "cart-2, with idempotency keys",
     STADIUM_CARTS(&(const cart_shape){.units = 2, .keys = true}), .needs = FEATURE_BUYERS,
     .paced_rate = PACED_RATE, .extra = true},
    {"buyer-limit-keys", "cart-2, with a limit a buyer and idempotency keys",
     STADIUM_CARTS(&(const cart_shape){.units = 2, .buyer_limit = true, .keys = true}),
     .needs = FEATURE_BUYERS, .paced_rate = PACED_RATE},
};

const suite sale_suite = {"sale", FAMILY_SALE, workloads, COUNT_OF(workloads)};
