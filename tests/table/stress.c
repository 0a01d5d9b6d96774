/* Real threads on one table. What they write under a hold is plain memory, and the test adds no
 * ordering of its own, so ThreadSanitizer reports a missing acquire or release in the table. */
#include "support/check.h"
#include "support/random.h"

#include <holdfast/holdfast.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    THREADS = 6,
    HOT_SEATS = 4,
    TURNS = 200000,
    SEATS = 100000,
};

typedef struct worker {
    pthread_t thread;
    uint32_t holder;
    uint64_t random;
    uint64_t wins;
} worker;

static hf_tick tick;
static hf_table *table;
static uint64_t seed;
static pthread_barrier_t barrier;
static volatile uint64_t ledger[SEATS];

static void open_table(uint32_t seats)
{
    hf_table_destroy(table);
    const hf_table_options options = {.seats = seats, .clock = hf_clock_tick(&tick)};
    CHECK(hf_table_create(&options, &table, NULL) == HF_OK);
    for (uint32_t seat = 0; seat < SEATS; seat++)
        ledger[seat] = 0;
}

/* Returns the sum of the workers' wins. */
static uint64_t run(void *(*work)(void *))
{
    worker workers[THREADS];
    uint64_t wins = 0;
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.holder = i + 1, .random = random_next(&seed)};
        CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        CHECK(pthread_join(workers[i].thread, NULL) == 0);
        wins += workers[i].wins;
    }
    return wins;
}

static void count_under_hold(worker *self, uint32_t seat, uint32_t way)
{
    ledger[seat]++;
    self->wins++;
    if (way & 2)
        CHECK(hf_table_renew(table, seat, self->holder, 2) == HF_OK);
    if (way & 4) {
        CHECK(hf_table_confirm(table, seat, self->holder, NULL) == HF_OK);
        ledger[seat]++;
        self->wins++;
        CHECK(hf_table_cancel(table, seat, self->holder) == HF_OK);
    } else {
        CHECK(hf_table_release(table, seat, self->holder) == HF_OK);
    }
}

static void *churn(void *argument)
{
    worker *self = argument;
    pthread_barrier_wait(&barrier);
    for (int turn = 0; turn < TURNS; turn++) {
        uint32_t seat = random_below(&self->random, HOT_SEATS);
        const uint32_t way = random_below(&self->random, 9);
        if (way == 8) {
            (void)hf_table_block(table, seat);
            CHECK(hf_table_unblock(table, seat) == HF_OK);
        } else if (way & 1 ? hf_table_claim(table, seat, self->holder, 1) == HF_OK
                           : !hf_table_claim_any(table, 0, HOT_SEATS, self->holder, 1, &seat)) {
            count_under_hold(self, seat, way);
        }
    }
    return NULL;
}

static void a_holders_writes_reach_the_next_claimant(void)
{
    open_table(HOT_SEATS);
    const uint64_t wins = run(churn);
    uint64_t counted = 0;
    for (uint32_t seat = 0; seat < HOT_SEATS; seat++)
        counted += ledger[seat];
    CHECK(wins > 0 && counted == wins);
}

static void *buy_until_sold_out(void *argument)
{
    worker *self = argument;
    uint32_t seat;
    hf_seat seen;
    pthread_barrier_wait(&barrier);
    while (hf_table_claim_any(table, 0, SEATS, self->holder, 1, &seat) == HF_OK) {
        ledger[seat] = self->holder;
        CHECK(hf_table_confirm(table, seat, self->holder, NULL) == HF_OK);
        self->wins++;
        seat = random_below(&self->random, SEATS);
        CHECK(hf_table_peek(table, seat, &seen) == HF_OK);
        CHECK(seen.state != HF_SEAT_SOLD || ledger[seat] == seen.holder);
    }
    for (seat = 0; seat < SEATS; seat++)
        CHECK(hf_table_peek(table, seat, &seen) == HF_OK && seen.state != HF_SEAT_FREE);
    return NULL;
}

static void a_rush_sells_each_seat_once(void)
{
    open_table(SEATS);
    CHECK(run(buy_until_sold_out) == SEATS);
}

enum {
    RACE_SEATS = 2000,
    RACES = 50,
    BUYER = 100,
    HEARD_SOLD = 1,
    HEARD_GONE = 2,
    FIRST_CONFIRM = 4,
};

static _Thread_local uint64_t own_now_ms;
static _Atomic uint32_t heard[RACE_SEATS];

static uint64_t read_own_time(void *context)
{
    (void)context;
    return own_now_ms;
}

/* Half the threads think that the holds have lapsed, and half that they have not. */
static void *confirm_or_expire(void *argument)
{
    worker *self = argument;
    own_now_ms = self->holder % 2;
    pthread_barrier_wait(&barrier);
    for (uint32_t seat = 0; seat < RACE_SEATS; seat++) {
        bool sold, repeat = true;
        hf_seat seen;
        if (own_now_ms && random_below(&self->random, 2))
            sold = hf_table_peek(table, seat, &seen) == HF_OK && seen.state == HF_SEAT_SOLD;
        else
            sold = hf_table_confirm(table, seat, BUYER, &repeat) == HF_OK;
        atomic_fetch_or_explicit(&heard[seat], sold ? HEARD_SOLD : HEARD_GONE,
                                 memory_order_relaxed);
        if (!repeat)
            atomic_fetch_add_explicit(&heard[seat], FIRST_CONFIRM, memory_order_relaxed);
    }
    return NULL;
}

static void of_a_confirm_and_an_expiry_everyone_hears_the_same(void)
{
    const hf_table_options options = {.seats = RACE_SEATS, .clock.now_ms = read_own_time};
    for (int race = 0; race < RACES; race++) {
        hf_table_destroy(table);
        CHECK(hf_table_create(&options, &table, NULL) == HF_OK);
        for (uint32_t seat = 0; seat < RACE_SEATS; seat++) {
            CHECK(hf_table_claim(table, seat, BUYER, 1) == HF_OK);
            heard[seat] = 0;
        }
        run(confirm_or_expire);
        for (uint32_t seat = 0; seat < RACE_SEATS; seat++)
            CHECK(heard[seat] == HEARD_GONE || heard[seat] == HEARD_SOLD + FIRST_CONFIRM);
    }
}

enum {
    SWAPS = 50000
};

static _Atomic uint32_t arrivals;
static bool got_other_seat[2][SWAPS];

/* In each round two threads hold a pair of seats. They meet, so that their calls overlap. */
static void *swap_seats(void *argument)
{
    const uint32_t side = *(const uint32_t *)argument;
    for (uint32_t round = 0; round < SWAPS; round++) {
        atomic_fetch_add_explicit(&arrivals, 1, memory_order_relaxed);
        for (int spins = 0; spins < 1000; spins++)
            if (atomic_load_explicit(&arrivals, memory_order_relaxed) >= 2 * (round + 1))
                break;
        CHECK(hf_table_release(table, side * SWAPS + round, side + 1) == HF_OK);
        got_other_seat[side][round] =
            hf_table_claim(table, (1 - side) * SWAPS + round, side + 1, 1) == HF_OK;
    }
    return NULL;
}

/* Only a processor that can move a load before an earlier compare-and-swap could fail this. */
static void of_two_threads_that_swap_seats_at_least_one_succeeds(void)
{
    open_table(2 * SWAPS);
    for (uint32_t seat = 0; seat < 2 * SWAPS; seat++)
        CHECK(hf_table_claim(table, seat, seat / SWAPS + 1, 1) == HF_OK);
    pthread_t other;
    uint32_t sides[2] = {0, 1};
    CHECK(pthread_create(&other, NULL, swap_seats, &sides[1]) == 0);
    swap_seats(&sides[0]);
    CHECK(pthread_join(other, NULL) == 0);
    for (uint32_t round = 0; round < SWAPS; round++)
        CHECK(got_other_seat[0][round] || got_other_seat[1][round]);
}

int main(void)
{
    seed = test_seed("table stress");
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
    a_holders_writes_reach_the_next_claimant();
    a_rush_sells_each_seat_once();
    of_a_confirm_and_an_expiry_everyone_hears_the_same();
    of_two_threads_that_swap_seats_at_least_one_succeeds();
    hf_table_destroy(table);
    return 0;
}
