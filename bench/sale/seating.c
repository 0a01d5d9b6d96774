/* Best available: its cost by the venue's size and state, its index, and a whole sell-out. */
#include "common/random.h"
#include "driver/picks.h"
#include "sale/carts.h"
#include "sale/client.h"

#include <string.h>

enum {
    PARTY = 4,
    WITHHELD = 1,    /* a channel */
    GAP_EVERY = 400, /* seats; however full the venue, a run of PARTY is left this often */
};

typedef struct venue_shape {
    uint32_t seats;
    uint32_t sold_tenths;
    uint32_t withheld_tenths; /* the best seats, in a channel that no tariff may take */
    uint32_t line_flags;
} venue_shape;

typedef struct party {
    hf_line line;
    hf_line seats[MAX_CART];
    hf_hold hold;
} party;

ALWAYS_INLINE bool seat_party(worker *w, party *p, uint32_t size, uint32_t flags)
{
    p->line = (hf_line){.kind = HF_LINE_BEST, .id = HF_ANY_AREA, .units = size, .flags = flags};
    hf_request request = request_for(w, &p->line, 1);
    request.granted = p->seats;
    request.room = MAX_CART;
    if (!client_hold(sale_client_of(w), &request, &p->hold))
        return false;
    if (p->hold.line_count != size || p->seats[size - 1].id != p->seats[0].id + size - 1)
        return bench_fail("mismatch: a party of %u was not seated together", size);
    return true;
}

static void sell_at_random(trial *t, uint32_t tenths)
{
    worker *w = t->main_worker;
    hf_line lines[MAX_CART];
    hf_request request = request_for(w, lines, 0);
    for (uint32_t seat = 0; seat < t->seats; seat++) {
        if (seat % GAP_EVERY >= PARTY && random_below(&w->random, 10) < tenths)
            lines[request.line_count++] = seat_line(seat);
        if (request.line_count < MAX_CART)
            continue;
        hf_hold hold;
        if (client_hold(sale_client_of(w), &request, &hold))
            sale_keep(w, hold.id, lines, MAX_CART, HF_SEAT_SOLD);
        request.line_count = 0;
    }
}

static bool seat_and_release(worker *w, uint32_t count)
{
    const venue_shape *shape = w->trial->workload->shape;
    party p;
    hf_count left;
    for (; count; count--) {
        if (!seat_party(w, &p, PARTY, shape->line_flags))
            continue;
        bench_expect_ok(hf_sale_count(w->handle, HF_SCOPE_SALE, 0, &left), "hf_sale_count");
        w->counts.others++;
        client_release(sale_client_of(w), p.hold.id);
    }
    return true;
}

static void prepare_venue(trial *t)
{
    const venue_shape *shape = t->workload->shape;
    const bench_venue *where = venue_generated(shape->seats);
    if (!sale_open(t, where, (hf_sale_options){0}))
        return;
    sell_at_random(t, shape->sold_tenths);
    for (uint32_t i = 0; i < shape->seats / 10 * shape->withheld_tenths; i++)
        bench_expect_ok(hf_sale_assign(t->store, where->best_first[i], WITHHELD), "hf_sale_assign");
    /* The first request builds the index, which a sale does once. */
    seat_and_release(t->main_worker, 1);
}

static void keep_one(worker *w)
{
    party p;
    if (!seat_party(w, &p, PARTY, 0))
        return;
    sale_keep(w, p.hold.id, p.seats, PARTY, HF_SEAT_HELD);
    uint8_t channels[PARTY] = {0};
    hf_sale_seat_channels(w->handle, p.seats[0].id, PARTY, channels);
    if (memchr(channels, WITHHELD, PARTY))
        bench_fail("mismatch: best available gave a withheld seat");
}

static void prepare_sell_out(trial *t)
{
    picks_draw(t, MIXED_PARTIES, 0);
    sale_open(t, venue_chosen(), (hf_sale_options){0});
}

/* A thread stops once not even a pair can be seated. */
static bool sell_out(worker *w, uint32_t count)
{
    party p;
    for (; count; count--) {
        const uint32_t size = mixed_parties[next_pick(w)];
        if (seat_party(w, &p, size, 0))
            sale_keep(w, p.hold.id, p.seats, size, HF_SEAT_SOLD);
        else if (size <= 2)
            return false;
    }
    return true;
}

/* Seats that are only sold on request were never on offer, so they are not stranded. */
static uint32_t count_stranded(const trial *t)
{
    const hf_venue *venue = venue_chosen()->venue;
    uint32_t stranded = 0;
    for (uint32_t seat = 0; seat < t->seats; seat++) {
        uint8_t state = HF_SEAT_FREE;
        hf_seat_info about = {0};
        hf_area area = {0};
        hf_sale_seat_states(t->store, seat, 1, &state);
        hf_venue_get_seat(venue, seat, &about);
        hf_venue_get_area(venue, about.area, &area, NULL);
        stranded += state == HF_SEAT_FREE && !area.on_request;
    }
    return stranded;
}

static void check_sell_out(trial *t)
{
    sale_check_seats(t);
    trial_add_figure(t, "sell_out_ms", trial_seconds(t) * 1000);
    trial_add_figure(t, "seats_stranded", count_stranded(t));
}

static const workload_hooks venue_hooks = {prepare_venue, keep_one, sale_check_seats};

#define BEST(name, about, versus, ...)                                                             \
    {                                                                                              \
        "best-" name, "hold the best four, count, release: " about, &venue_hooks,                  \
            seat_and_release, &(const venue_shape){__VA_ARGS__}, FEATURE_NATIVE,                   \
            .extra = true, .compare_with = (versus)                                                \
    }

static const workload workloads[] = {
    BEST("8k-empty", "8,000 seats, empty", NULL, 8000, .sold_tenths = 0),
    BEST("80k-empty", "80,000 seats, empty", "best-8k-empty", 80000, .sold_tenths = 0),
    BEST("800k-empty", "800,000 seats, empty", "best-8k-empty", 800000, .sold_tenths = 0),
    BEST("8k-half", "8,000 seats, half sold", NULL, 8000, .sold_tenths = 5),
    BEST("80k-half", "80,000 seats, half sold", "best-8k-half", 80000, .sold_tenths = 5),
    BEST("800k-half", "800,000 seats, half sold", "best-8k-half", 800000, .sold_tenths = 5),
    BEST("8k-fragmented", "8,000 seats, nine tenths sold", NULL, 8000, .sold_tenths = 9),
    BEST("80k-fragmented", "80,000 seats, nine tenths sold", "best-8k-fragmented", 80000,
         .sold_tenths = 9),
    BEST("800k-fragmented", "800,000 seats, nine tenths sold", "best-8k-fragmented", 800000,
         .sold_tenths = 9),
    BEST("8k-withheld", "8,000 seats, the best fifth withheld", NULL, 8000, .withheld_tenths = 2),
    BEST("80k-withheld", "80,000 seats, the best fifth withheld", "best-8k-withheld", 80000,
         .withheld_tenths = 2),
    BEST("800k-withheld", "800,000 seats, the best fifth withheld", "best-8k-withheld", 800000,
         .withheld_tenths = 2),
    BEST("8k-packed", "8,000 seats, half sold, with HF_PACK", "best-8k-half", 8000,
         .sold_tenths = 5, .line_flags = HF_PACK),
    BEST("80k-packed", "80,000 seats, half sold, with HF_PACK", "best-8k-packed", 80000,
         .sold_tenths = 5, .line_flags = HF_PACK),
    {"named-seats", "cart-2, in a sale that keeps the seating index and in one that does not",
     STADIUM_CARTS(&(const cart_shape){.units = 2}), .needs = FEATURE_NATIVE, .extra = true},
    {"sell-out", "parties of 1 to 8 buy the venue's best seats until no pair is left",
     &(const workload_hooks){prepare_sell_out, NULL, check_sell_out}, sell_out,
     .needs = FEATURE_NATIVE, .to_the_end = true, .extra = true},
};

const suite seating_suite = {"seating", FAMILY_SALE, workloads, COUNT_OF(workloads)};
