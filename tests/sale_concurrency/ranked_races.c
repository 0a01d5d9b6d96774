/* The score trees under the deterministic scheduler, in a hall with just enough rows to use
 * them. Only the last rows have good seats free, and one of those is given back during the
 * searches. */
#include "sale_calls/ranked.h"
#include "schedule/schedule.h"

enum {
    ROWS = 12,
    WIDTH = 4,
    GOOD_SEAT = 9 * WIDTH + 1
};

static const ranked_hall hall = {ROWS, WIDTH, 0, BY_COLUMN};
static hf_venue *venue;
static hf_sale *sale;
static hf_hold_id given_back;

static void setup(void *context)
{
    (void)context;
    const hf_sale_options options = {.venue = venue,
                                     .max_holds = 64,
                                     .max_lines = 2,
                                     .clock = schedule_clock(),
                                     .allocator = schedule_allocator()};
    schedule_assert(hf_sale_create(&options, &sale, NULL) == HF_OK);
    for (uint32_t row = 0; row < ROWS; row++) {
        const hf_hold_id id = held(sale, ASK(1, SEAT(row * WIDTH + 1), SEAT(row * WIDTH + 2)));
        if (row == GOOD_SEAT / WIDTH)
            given_back = id;
    }
}

static void run(void *context, unsigned thread)
{
    (void)context;
    if (thread == 0)
        schedule_assert(hf_sale_release(sale, given_back, 1) == HF_OK);
    else
        schedule_assert(try_hold(sale, ASK(2, BEST(1, 0))) == HF_OK);
}

/* Whoever froze, every seat that is free by name is sold in the end; if nobody did, best first. */
static void check(void *context)
{
    (void)context;
    const bool frozen = schedule_is_frozen(0) || schedule_is_frozen(1) || schedule_is_frozen(2);
    schedule_assert(frozen || hf_sale_audit(sale, NULL) == HF_OK);
    schedule_advance(2 * (uint64_t)HF_STALL_MS);
    for (hf_status answer = HF_OK; answer == HF_OK;) {
        uint8_t states[ROWS * WIDTH];
        schedule_assert(hf_sale_seat_states(sale, 0, ROWS * WIDTH, states) == HF_OK);
        const uint32_t expected = best_by_brute_force(&hall, states, HF_ANY_AREA, 1);
        hf_line granted;
        answer = try_hold(
            sale, &(hf_request){.ttl_ms = TTL, .granted = &granted, .room = 1, LINES(BEST(1, 0))});
        schedule_assert(answer == (expected == UINT32_MAX ? HF_NO_RUN : HF_OK));
        schedule_assert(answer != HF_OK || frozen || granted.id == expected);
    }
}

static void teardown(void *context)
{
    (void)context;
    hf_sale_destroy(sale);
}

int main(void)
{
    venue = ranked_venue(&hall);
    schedule_case test = {.name = "a release beside a ranked search",
                          .setup = setup,
                          .run = run,
                          .check = check,
                          .teardown = teardown,
                          .threads = 2,
                          .preemptions = 1,
                          .freeze = true,
                          .max_steps = 200000};
    bool passed = schedule_explore(&test);
    test.name = "a release beside a ranked search, on weak memory";
    test.freeze = false;
    test.stale_reads = 1;
    passed &= schedule_explore(&test);
    test.freeze = true;
    test.name = "a release beside two ranked searches";
    test.threads = 3;
    test.only_random = true;
    test.random_runs = 1000;
    passed &= schedule_explore(&test);
    schedule_print_totals();
    hf_venue_destroy(venue);
    return !passed;
}
