/* Real threads trade in a sold-out sale, run a shop, serve a waiting list and move seats between
 * channels. Each part has one thing that must never be seen, and a sum that must come out. */
#include "sale_concurrency/workers.h"
#include "support/random.h"

#include <stdatomic.h>

enum {
    THREADS = 4,
    ROUNDS = 24000 / FEWER,
    PLAYERS = 5,
    PLAYERS_LIMIT = 20,
    PARTIES = 12000 / FEWER,
    HOUSE_SEATS = 10 /* the first row */
};

static hf_sale *sale;
static uint64_t seed;
static atomic_ulong successes;

static uint64_t random_for(uint32_t number)
{
    return seed + number * UINT64_C(1000003);
}

static void count_success(bool success)
{
    atomic_fetch_add_explicit(&successes, success, memory_order_relaxed);
}

static void run(void (*work)(uint32_t number))
{
    successes = 0;
    run_threads(THREADS, work);
    CHECK(successes > 0);
    audit(sale);
}

/* ---- nothing that moves is ever free ---- */

static hf_hold_id holder_of(uint32_t seat)
{
    hf_hold_id id;
    CHECK(hf_sale_seat_holder(sale, seat, &id) == HF_OK);
    CHECK(state_of(sale, seat) == HF_SEAT_SOLD);
    return id;
}

static void trade(uint32_t number)
{
    uint64_t random = random_for(number);
    for (uint32_t i = 0; i < ROUNDS; i++) {
        const uint32_t seats[] = {random_below(&random, SEATS), random_below(&random, SEATS)};
        const hf_hold_id a = holder_of(seats[0]), b = holder_of(seats[1]);
        const hf_line lines[] = {SEAT(seats[1]), SEAT(seats[0]), POOL(PIT, 1)};
        const hf_move moves[] = {{a, HF_ANY_REVISION, lines + 1, random_below(&random, 3),
                                  1 + random_below(&random, PLAYERS),
                                  .into = random_below(&random, 2) ? b : 0},
                                 {b, HF_ANY_REVISION, lines, 1, .into = a}};
        hf_hold out[2];
        uint64_t cursor = 0;
        count_success(hf_sale_move(sale, moves, 1 + random_below(&random, 2), out, NULL) == HF_OK);
        CHECK(try_hold(sale, ASK(99, SEAT(seats[0]))) == HF_TAKEN);
        CHECK(try_hold(sale, ASK(99, POOL(PIT, 1))) == HF_SOLD_OUT);
        for (hf_hold_id id; i % 8 == 0 && hf_sale_next_hold_of(sale, 1, &cursor, &id) == HF_OK;)
            CHECK(hf_sale_inspect(sale, id, out, NULL, 0) == HF_GONE || out->buyer == 1);
    }
}

static uint32_t units_of(uint64_t buyer)
{
    uint32_t units = 0;
    uint64_t cursor = 0;
    hf_line lines[SEATS + PIT_UNITS];
    hf_hold hold;
    for (hf_hold_id id; hf_sale_next_hold_of(sale, buyer, &cursor, &id) == HF_OK;) {
        CHECK(hf_sale_inspect(sale, id, &hold, lines, SEATS + PIT_UNITS) == HF_OK);
        for (uint32_t i = 0; i < hold.line_count; i++)
            units += lines[i].units;
    }
    return units;
}

static void trades_lose_nothing(void)
{
    uint32_t units = 0;
    sale = open_sale((hf_sale_options){.buyer_limit = PLAYERS_LIMIT, .max_holds = 100});
    for (uint32_t i = 0; i < PIT_UNITS; i++)
        bought(sale, ASK(1 + i % PLAYERS, SEAT(4 * i), SEAT(4 * i + 1), SEAT(4 * i + 2),
                         SEAT(4 * i + 3), POOL(PIT, 1)));
    run(trade);
    for (uint64_t buyer = 1; buyer <= PLAYERS; buyer++) {
        CHECK(units_of(buyer) <= PLAYERS_LIMIT);
        units += units_of(buyer);
    }
    CHECK(units == SEATS + PIT_UNITS);
    close_sale(sale);
}

/* ---- a shop sells what it was given, and no more ---- */

static void keep_shop(uint32_t number)
{
    for (uint32_t i = 0; i < ROUNDS; i++) {
        hf_hold hold;
        if (i % 4 == 0)
            CHECK(hf_sale_add_units(sale, HF_SCOPE_AREA, LAWN, 3) == HF_OK);
        if (hf_sale_buy(sale, ASK(1 + number / 2, POOL(LAWN, 1)), &hold, NULL) != HF_OK)
            continue;
        CHECK(hf_sale_consume(sale, hold.id, 1) == HF_OK);
        count_success(true);
    }
}

static void restocks_add_up(void)
{
    sale = open_sale((hf_sale_options){
        .tariffs = &(hf_tariff){.buyer_limit = 2}, .tariff_count = 1, .max_holds = 16});
    run(keep_shop);
    const hf_count left = count_of(sale, HF_SCOPE_AREA, LAWN);
    CHECK(left.free == left.limit &&
          left.limit + successes == LAWN_UNITS + THREADS * ROUNDS / 4 * 3);
    close_sale(sale);
}

/* ---- each party has one offer, and no passer-by comes first ---- */

static uint8_t offers_to[PARTIES + 1]; /* plain: a second offer would be a data race */
static hf_hold_id last_entry;

static hf_hold_id joined(const hf_request *request)
{
    hf_hold entry;
    return hf_sale_join(sale, request, &entry, NULL) == HF_OK ? entry.id : 0;
}

static void serve(uint32_t number)
{
    hf_hold hold;
    for (bool waiting = true; waiting;) {
        const hf_hold_id brief = joined(ASK(PARTIES + 1, POOL(LAWN, LAWN_UNITS + 1 + number)));
        const bool passed =
            hf_sale_hold(sale, ASK(PARTIES + 2, POOL(PIT, 1)), &hold, NULL) == HF_OK;
        waiting = hf_sale_get_place(sale, last_entry, NULL, NULL) == HF_OK;
        CHECK(!passed || (!waiting && hf_sale_release(sale, hold.id, 1) == HF_OK));
        if (hf_sale_offer(sale, TTL, &hold, NULL, 0) == HF_OK) {
            offers_to[hold.buyer]++;
            count_success(true);
            CHECK(hf_sale_release(sale, hold.id, 1) == HF_OK);
        }
        CHECK(!brief || hf_sale_release(sale, brief, HF_ANY_REVISION) == HF_OK);
    }
}

static void parties_are_served_once(void)
{
    sale = open_sale((hf_sale_options){.max_waiting_lists = 3, .max_holds = 2 * PARTIES});
    bought(sale, ASK(0, POOL(PIT, PIT_UNITS - 3)));
    for (uint64_t party = 1; party <= PARTIES; party++) {
        last_entry = joined(ASK(party, POOL(PIT, 1)));
        CHECK(last_entry);
    }
    run(serve);
    for (uint64_t party = 1; party <= PARTIES; party++)
        CHECK(offers_to[party] == 1);
    CHECK(stats_of(sale).waiting == 0);
    close_sale(sale);
}

/* ---- the public never gets a house seat ---- */

static void reassign(uint32_t number)
{
    uint64_t random = random_for(number);
    for (uint32_t i = 0; i < ROUNDS; i++) {
        const uint32_t seat = random_below(&random, SEATS), tariff = random_below(&random, 2);
        const hf_line line = {HF_LINE_BEST, HF_ANY_AREA, 2, tariff, i % 2 ? HF_PACK : 0};
        hf_line got[2];
        hf_hold hold;
        CHECK(hf_sale_assign(sale, seat, random_below(&random, 2) + (seat < HOUSE_SEATS)) == HF_OK);
        const hf_request request = {
            .ttl_ms = TTL, .lines = &line, .line_count = 1, .granted = got, .room = 2};
        if (hf_sale_hold(sale, &request, &hold, NULL) != HF_OK)
            continue;
        CHECK(tariff || got->id >= HOUSE_SEATS);
        CHECK(hf_sale_release(sale, hold.id, 1) == HF_OK);
        count_success(true);
    }
}

static void house_seats_stay_withheld(void)
{
    sale = open_sale((hf_sale_options){.tariffs = (hf_tariff[]){{.channels = 1}, {.channels = 6}},
                                       .tariff_count = 2});
    for (uint32_t seat = 0; seat < HOUSE_SEATS; seat++)
        CHECK(hf_sale_assign(sale, seat, 1) == HF_OK);
    run(reassign);
    /* The index of runs must have followed every move. */
    for (uint32_t seat = 0; seat < SEATS; seat++)
        CHECK(hf_sale_assign(sale, seat, 0) == HF_OK);
    for (uint32_t row = 0; row < 4; row++)
        held(sale, ASK(0, BEST(10, 0)));
    close_sale(sale);
}

int main(void)
{
    seed = test_seed("sale_market_stress");
    trades_lose_nothing();
    restocks_add_up();
    parties_are_served_once();
    house_seats_stay_withheld();
    return 0;
}
