/* The table's workloads. */
#include "common/random.h"
#include "driver/picks.h"
#include "driver/venues.h"
#include "table/client.h"

#include <stdlib.h>

enum {
    PACED_RATE = 1000000,
    KEPT_SEATS = 32, /* that each thread tries for at the end */
    SEASON_SEATS = 250000,
    RUSH_WINDOW = 64,
    RUSH_BUYERS_A_SEAT = 8,
    BRIEF_TTL_MS = 1,
};

typedef struct table_shape {
    uint32_t seats;
    uint32_t held_every; /* the main worker holds every nth seat; 0: none */
} table_shape;

static void read_seats(const trial *t, uint8_t *states, uint32_t *holders)
{
    const table_client main_client = table_client_of(t->main_worker);
    for (uint32_t seat = 0; seat < t->seats; seat++) {
        const hf_seat seen = client_peek(main_client, seat);
        states[seat] = (uint8_t)seen.state;
        holders[seat] = seen.holder;
    }
}

static void check(trial *t)
{
    uint8_t *states = bench_allocate(t->seats, sizeof *states);
    uint32_t *holders = bench_allocate(t->seats, sizeof *holders);
    read_seats(t, states, holders);
    check_expected_seats(t, states, holders);
    free(states);
    free(holders);
}

static bool create_table(trial *t, uint32_t seats)
{
    const hf_table_options options = {.seats = seats, .clock = clock_for_engine()};
    if (!trial_create_store(t, &options, seats))
        return false;
    /* Writes to each page, so that no variant is timed while it faults its memory in. */
    const table_client main_client = table_client_of(t->main_worker);
    for (uint32_t seat = 0; seat < seats && !t->variant->slow; seat += 256)
        if (client_claim(main_client, seat, LONG_TTL_MS))
            client_release(main_client, seat);
    return true;
}

static void prepare(trial *t)
{
    const table_shape *shape = t->workload->shape;
    if (t->workload->seats_in_play)
        picks_draw_seats(t, 1);
    else
        picks_draw(t, shape->seats, 0);
    if (!create_table(t, shape->seats) || !shape->held_every)
        return;
    for (uint32_t seat = 0; seat < t->seats; seat += shape->held_every)
        if (client_claim(table_client_of(t->main_worker), seat, LONG_TTL_MS))
            expect_seat(t->main_worker, seat, HF_SEAT_HELD);
}

/* Every thread tries for the same seats and keeps those that it gets. */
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
            expect_seat(w, seat, HF_SEAT_HELD);
    }
}

static bool churn(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    for (; count; count--) {
        const uint32_t seat = next_pick(w);
        if (client_claim(c, seat, LONG_TTL_MS))
            client_release(c, seat);
    }
    return true;
}

static bool mostly_read(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    for (; count; count--) {
        const uint32_t seat = next_pick(w);
        if (++w->position % 32)
            client_peek(c, seat);
        else if (client_claim(c, seat, LONG_TTL_MS))
            client_release(c, seat);
    }
    return true;
}

/* Claims are left to lapse. One in 16 is confirmed, in a race with its own deadline, and a seat
 * that was sold that way must still be the buyer's when it is cancelled. */
static bool claim_briefly(worker *w, uint32_t count)
{
    const table_client c = table_client_of(w);
    for (; count; count--) {
        const uint32_t seat = next_pick(w);
        if (client_claim(c, seat, BRIEF_TTL_MS) && w->counts.grants % 16 == 0 &&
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

/* One on-sale is over in a millisecond, so the table holds many events in the same venue.
 * t->state lists every seat in the order in which buyers want them. */
static void prepare_rush(trial *t)
{
    const bench_venue *venue = venue_chosen();
    picks_draw(t, RUSH_WINDOW, 0);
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
        const uint32_t seat = wanted[front + next_pick(w)];
        if (!client_claim(c, seat, LONG_TTL_MS))
            continue;
        if (w->counts.grants % 3)
            client_buy_held(c, seat);
        else
            client_release(c, seat);
    }
    return true;
}

static const workload_hooks plain = {prepare, keep_some, check};

static const table_shape stadium = {.seats = STADIUM_SEATS};

static const workload workloads[] = {
    {"rush", "an on-sale in the venue, best seats first; a third of holders walk away",
     &(const workload_hooks){prepare_rush, NULL, check}, rush, .paced_rate = PACED_RATE},
    {"churn", "claim and release, evenly over 80,000 seats", &plain, churn, &stadium,
     .seats_in_play = STADIUM_SEATS, .paced_rate = PACED_RATE, .paced_every_round = true},
    {"zipf", "claim and release over 80,000 seats, with Zipf popularity", &plain, churn, &stadium,
     .seats_in_play = STADIUM_SEATS, .skew = 0.99, .paced_rate = PACED_RATE, .extra = true},
    {"hot-seat", "claim and release one seat", &plain, churn, &(const table_shape){.seats = 1},
     .paced_rate = PACED_RATE},
    {"refusals", "everyone asks for 500 held seats", &plain, churn,
     &(const table_shape){.seats = 500, .held_every = 1}, .paced_rate = PACED_RATE,
     .every_call_is_useful = true},
    {"reads", "31 peeks to a claim, over 80,000 seats with an eighth held", &plain, mostly_read,
     &(const table_shape){.seats = STADIUM_SEATS, .held_every = 8}, .seats_in_play = STADIUM_SEATS,
     .paced_rate = PACED_RATE, .every_call_is_useful = true, .extra = true},
    {"expiry", "80,000 seats whose holds lapse in waves, one each step of the clock",
     &(const workload_hooks){prepare, keep_some, check_once_lapsed}, claim_briefly, &stadium,
     FEATURE_EXPIRY, .seats_in_play = STADIUM_SEATS, .paced_rate = PACED_RATE, .extra = true},
    {"stall", "churn over 500 seats, by the others while one thread is stopped for 1 ms in every 2",
     &plain, churn, &(const table_shape){.seats = 500}, STALL_FIELDS, .paced_rate = PACED_RATE},
};

const suite table_suite = {"table", FAMILY_TABLE, workloads, COUNT_OF(workloads)};
