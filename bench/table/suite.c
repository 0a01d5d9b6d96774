/* The table's workloads. */
#include "driver/halls.h"
#include "table/client.h"

#include <math.h>
#include <stdlib.h>

enum {
    PACED_RATE = 1000000,
    KEPT_SEATS = 32, /* that each thread tries for at the end */
    ZIPF_PICKS = 1 << 18,
    SEASON_SEATS = 250000,
    RUSH_WINDOW = 64,
    RUSH_BUYERS_A_SEAT = 8,
    BRIEF_TTL_MS = 1,
};

#define ZIPF_EXPONENT 0.99

typedef struct table_shape {
    uint32_t seats;
    uint32_t held_every; /* the house holds every nth seat; 0: none */
} table_shape;

static void read_seats(const trial *t, uint8_t *states, uint32_t *holders)
{
    const table_client house = table_client_of(t->house);
    for (uint32_t seat = 0; seat < t->seats; seat++) {
        const hf_seat seen = client_peek(house, seat);
        states[seat] = (uint8_t)seen.state;
        holders[seat] = seen.holder;
    }
}

static void check(trial *t)
{
    uint8_t *states = bench_allocate(t->seats, sizeof *states);
    uint32_t *holders = bench_allocate(t->seats, sizeof *holders);
    read_seats(t, states, holders);
    ledger_check(t, states, holders);
    free(states);
    free(holders);
}

static bool create_table(trial *t, uint32_t seats)
{
    const hf_table_options options = {.seats = seats, .clock = clock_for_engine()};
    if (!trial_create_store(t, &options, seats))
        return false;
    /* Writes to each page, so that no variant is timed while it faults its memory in. */
    const table_client house = table_client_of(t->house);
    for (uint32_t seat = 0; seat < seats && !t->variant->slow; seat += 256)
        if (client_claim(house, seat, LONG_TTL_MS))
            client_release(house, seat);
    return true;
}

static void prepare(trial *t)
{
    const table_shape *shape = t->workload->shape;
    if (!create_table(t, shape->seats) || !shape->held_every)
        return;
    for (uint32_t seat = 0; seat < t->seats; seat += shape->held_every)
        if (client_claim(table_client_of(t->house), seat, LONG_TTL_MS))
            ledger_note(t->house, seat, HF_SEAT_HELD);
}

/* Every thread goes for the same seats. */
static void keep_some(worker *w)
{
    const table_client c = table_client_of(w);
    uint64_t random = w->trial->seed;
    for (uint32_t i = 0; i < KEPT_SEATS; i++) {
        const uint32_t seat = random_below(&random, w->trial->seats);
        if (!client_claim(c, seat, LONG_TTL_MS))
            continue;
        if (i % 2)
            client_buy_held(c, seat);
        else
            ledger_note(w, seat, HF_SEAT_HELD);
    }
}

static bool churn(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    const uint32_t seats = w->trial->seats;
    for (; count; count--) {
        const uint32_t seat = random_below(&w->random, seats);
        if (client_claim(c, seat, LONG_TTL_MS))
            client_release(c, seat);
    }
    return true;
}

/* Draws ahead of time, by inverting the continuous form of the distribution. */
static void prepare_zipf(trial *t)
{
    prepare(t);
    uint32_t *picks = t->state = bench_allocate(ZIPF_PICKS, sizeof *picks);
    const double power = 1 - ZIPF_EXPONENT, span = pow(t->seats + 1, power) - 1;
    for (uint32_t i = 0; i < ZIPF_PICKS; i++) {
        const double share = random_below(&t->house->random, 1U << 30) / (double)(1U << 30);
        picks[i] = (uint32_t)pow(1 + share * span, 1 / power) - 1;
    }
    for (uint32_t i = 0; i < t->threads; i++)
        t->workers[i].position = (uint64_t)ZIPF_PICKS * i / t->threads;
}

static bool churn_zipf(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    const uint32_t *picks = w->trial->state;
    for (; count; count--) {
        const uint32_t seat = picks[w->position++ % ZIPF_PICKS];
        if (client_claim(c, seat, LONG_TTL_MS))
            client_release(c, seat);
    }
    return true;
}

static bool mostly_read(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    const uint32_t seats = w->trial->seats;
    for (; count; count--) {
        const uint32_t seat = random_below(&w->random, seats);
        if (++w->position % 32)
            client_peek(c, seat);
        else if (client_claim(c, seat, LONG_TTL_MS))
            client_release(c, seat);
    }
    return true;
}

/* Nobody releases. Some race their own deadline to confirm, and what they buy must stay theirs. */
static bool outlast(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    const uint32_t seats = w->trial->seats;
    for (; count; count--) {
        const uint32_t seat = random_below(&w->random, seats);
        if (client_claim(c, seat, BRIEF_TTL_MS) && w->tally.grants % 16 == 0 &&
            client_confirm(c, seat) == HF_OK)
            client_cancel(c, seat);
    }
    return true;
}

static void check_once_lapsed(trial *t)
{
    const uint64_t lapsed_ms = clock_now_ms() + BRIEF_TTL_MS;
    for (; clock_now_ms() < lapsed_ms; clock_update_tick())
        sleep_ns(NS_PER_MS);
    check(t);
}

/* One on-sale is over in a millisecond, so the table holds a season of them in the same venue.
 * The state lists every seat in the order in which buyers want them. */
static void prepare_rush(trial *t)
{
    const hall *venue = hall_chosen();
    const uint32_t events = t->variant->slow ? 1 : SEASON_SEATS / venue->seats + 1;
    if (!create_table(t, events * venue->seats))
        return;
    uint32_t *wanted = t->state = bench_allocate(t->seats + RUSH_WINDOW, sizeof *wanted);
    for (uint32_t i = 0; i < t->seats + RUSH_WINDOW; i++) {
        const uint32_t event = i / venue->seats % events;
        wanted[i] = event * venue->seats + venue->best_first[i % venue->seats];
    }
}

/* Each thread's buyers pick among the next few best seats. A thread that falls behind meets only
 * refusals, which are quick, so the threads bunch up where the free seats are. */
static bool rush(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    const uint32_t *wanted = w->trial->state;
    const uint64_t buyers = (uint64_t)w->trial->seats * RUSH_BUYERS_A_SEAT;
    for (; count; count--) {
        if (w->position == buyers)
            return false;
        const uint64_t front = w->position++ / RUSH_BUYERS_A_SEAT;
        const uint32_t seat = wanted[front + random_below(&w->random, RUSH_WINDOW)];
        if (!client_claim(c, seat, LONG_TTL_MS))
            continue;
        if (w->tally.grants % 3)
            client_buy_held(c, seat);
        else
            client_release(c, seat);
    }
    return true;
}

static const workload_hooks plain = {prepare, keep_some, check};

static const workload workloads[] = {
    {"rush", "an on-sale in the venue, best seats first; a third of holders walk away",
     &(const workload_hooks){prepare_rush, NULL, check}, rush, .paced_rate = PACED_RATE},
    {"churn", "claim and release, evenly over 80,000 seats", &plain, churn,
     &(const table_shape){.seats = STADIUM_SEATS}, .paced_rate = PACED_RATE,
     .paced_every_round = true},
    {"zipf", "claim and release over 80,000 seats, with Zipf popularity",
     &(const workload_hooks){prepare_zipf, keep_some, check}, churn_zipf,
     &(const table_shape){.seats = STADIUM_SEATS}, .paced_rate = PACED_RATE},
    {"hot-seat", "claim and release one seat", &plain, churn, &(const table_shape){.seats = 1},
     .paced_rate = PACED_RATE},
    {"refusals", "everyone asks for 500 held seats", &plain, churn,
     &(const table_shape){.seats = 500, .held_every = 1}, .paced_rate = PACED_RATE},
    {"reads", "31 peeks to a claim, over 80,000 seats with an eighth held", &plain, mostly_read,
     &(const table_shape){.seats = STADIUM_SEATS, .held_every = 8}, .paced_rate = PACED_RATE},
    {"expiry", "80,000 seats whose holds lapse in waves, one each step of the clock",
     &(const workload_hooks){prepare, keep_some, check_once_lapsed}, outlast,
     &(const table_shape){.seats = STADIUM_SEATS}, FEATURE_EXPIRY, .paced_rate = PACED_RATE},
    {"stall", "churn over 500 seats while one thread is stopped for 1 ms in every 2", &plain, churn,
     &(const table_shape){.seats = 500}, .min_threads = 2, .paced_rate = PACED_RATE,
     .stalls = true},
};

const suite table_suite = {"table", FAMILY_TABLE, workloads, COUNT_OF(workloads)};
