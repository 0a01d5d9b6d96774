/* Deadlines, and clocks that are stale, step back or run out. */
#include "table/fixture.h"

#include <time.h>

#define LAST_MS ((UINT64_C(1) << 38) - 1)

static void (*during_next_reading)(void);
static unsigned readings;

/* Lets other calls run between a caller's reading of the time and its use of it. */
static uint64_t stalling_now_ms(void *context)
{
    const uint64_t now_ms = hf_clock_now_ms(hf_clock_tick(context));
    void (*const meanwhile)(void) = during_next_reading;
    during_next_reading = NULL;
    readings++;
    if (meanwhile)
        meanwhile();
    return now_ms;
}

static void ann_holds_the_seat(void)
{
    open_table_on(1, (hf_clock){.now_ms = stalling_now_ms, .context = &tick});
    ANSWERS(hf_table_claim(table, 0, ANN, TTL_MS), HF_OK);
}

TestSuite(time, .init = ann_holds_the_seat, .fini = close_table);

Test(time, a_hold_is_live_until_exactly_its_deadline)
{
    set_time(TTL_MS - 1);
    cr_assert(seat_is(0, HF_SEAT_HELD, ANN, 1));
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_TAKEN);
    set_time(TTL_MS);
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_OK);
    ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_GONE);
    cr_assert(seat_is(0, HF_SEAT_HELD, BOB, TTL_MS));
}

Test(time, renew_never_shortens_a_hold)
{
    set_time(10);
    ANSWERS(hf_table_renew(table, 0, ANN, 1), HF_OK);
    cr_assert(seat_is(0, HF_SEAT_HELD, ANN, TTL_MS - 10));
    ANSWERS(hf_table_renew(table, 0, ANN, UINT32_MAX), HF_OK);
    cr_assert(seat_is(0, HF_SEAT_HELD, ANN, UINT32_MAX));
    set_time(0);
    cr_assert(seat_is(0, HF_SEAT_HELD, ANN, UINT32_MAX), "ms_left saturates");
}

static int witness;
enum {
    WITNESSES = 5
};

/* One of the calls that tell of a lapse does so. */
static void the_lapse_is_reported(void)
{
    set_time(TTL_MS);
    if (witness == 0)
        cr_assert(seat_is(0, HF_SEAT_FREE, 0, 0));
    else if (witness == 1)
        ANSWERS(hf_table_renew(table, 0, ANN, TTL_MS), HF_GONE);
    else if (witness == 2)
        ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_GONE);
    else if (witness == 3)
        ANSWERS(hf_table_release(table, 0, ANN), HF_GONE);
    else
        ANSWERS(hf_table_cancel(table, 0, ANN), HF_GONE);
}

Test(time, gone_is_final_even_with_a_stale_clock)
{
    for (witness = 0; witness < WITNESSES; witness++) {
        ann_holds_the_seat();
        during_next_reading = the_lapse_is_reported;
        ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_GONE);
        ann_holds_the_seat();
        during_next_reading = the_lapse_is_reported;
        ANSWERS(hf_table_renew(table, 0, ANN, 2 * TTL_MS), HF_GONE);
        ann_holds_the_seat();
        during_next_reading = the_lapse_is_reported;
        ANSWERS(hf_table_release(table, 0, ANN), HF_GONE);
    }
}

Test(time, a_clock_that_steps_back_revives_nothing)
{
    for (witness = 0; witness < WITNESSES; witness++) {
        ann_holds_the_seat();
        the_lapse_is_reported();
        hf_tick_set(&tick, 0);
        ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_GONE);
        ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_OK);
        cr_assert(seat_is(0, HF_SEAT_HELD, BOB, TTL_MS));
    }
}

static void ann_confirms_in_time(void)
{
    set_time(TTL_MS - 1);
    ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_OK);
}

static void next_call_thinks_it_lapsed_but_loses(void)
{
    ann_holds_the_seat();
    set_time(TTL_MS);
    during_next_reading = ann_confirms_in_time;
}

Test(time, a_confirm_that_beats_the_expiry_is_what_everyone_hears)
{
    bool repeat = false;
    next_call_thinks_it_lapsed_but_loses();
    cr_assert(seat_is(0, HF_SEAT_SOLD, ANN, 0));
    next_call_thinks_it_lapsed_but_loses();
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_TAKEN);
    next_call_thinks_it_lapsed_but_loses();
    ANSWERS(hf_table_block(table, 0), HF_TAKEN);
    next_call_thinks_it_lapsed_but_loses();
    ANSWERS(hf_table_release(table, 0, ANN), HF_ALREADY_SOLD);
    next_call_thinks_it_lapsed_but_loses();
    ANSWERS(hf_table_renew(table, 0, ANN, TTL_MS), HF_ALREADY_SOLD);
    next_call_thinks_it_lapsed_but_loses();
    ANSWERS(hf_table_cancel(table, 0, ANN), HF_OK);
    next_call_thinks_it_lapsed_but_loses();
    ANSWERS(hf_table_confirm(table, 0, ANN, &repeat), HF_OK);
    cr_assert(repeat);
}

Test(time, a_deadline_past_the_word_is_refused_not_wrapped)
{
    uint32_t won;
    set_time(LAST_MS - TTL_MS);
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS + 1), HF_CLOCK_RANGE);
    ANSWERS(hf_table_claim_any(table, 0, 1, BOB, TTL_MS + 1, &won), HF_CLOCK_RANGE);
    ANSWERS(hf_table_claim_any(table, 0, 1, BOB, TTL_MS, &won), HF_OK);
    ANSWERS(hf_table_renew(table, 0, BOB, TTL_MS + 1), HF_CLOCK_RANGE);
    cr_assert(seat_is(0, HF_SEAT_HELD, BOB, TTL_MS));
    hf_tick_set(&tick, UINT64_MAX);
    ANSWERS(hf_table_claim(table, 0, ANN, UINT32_MAX), HF_CLOCK_RANGE);
    cr_assert(seat_is(0, HF_SEAT_FREE, 0, 0));
}

Test(time, answers_that_no_time_could_change_read_no_clock)
{
    ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_OK);
    readings = 0;
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_TAKEN);
    ANSWERS(hf_table_release(table, 0, BOB), HF_GONE);
    ANSWERS(hf_table_confirm(table, 0, ANN, NULL), HF_OK);
    ANSWERS(hf_table_cancel(table, 0, ANN), HF_OK);
    cr_assert(seat_is(0, HF_SEAT_FREE, 0, 0));
    cr_assert(readings == 0);
}

static uint64_t libc_ms(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * UINT64_C(1000) + now.tv_nsec / 1000000;
}

Test(time, the_system_clocks_agree_with_libc)
{
    const hf_clock clocks[] = {{0}, hf_clock_precise()};
#ifdef HOLDFAST_POSIX
    const clockid_t ids[] = {CLOCK_MONOTONIC, CLOCK_MONOTONIC};
#else
    const clockid_t ids[] = {CLOCK_MONOTONIC_COARSE, CLOCK_MONOTONIC};
#endif
    for (int i = 0; i < 2; i++) {
        const uint64_t before_ms = libc_ms(ids[i]);
        const uint64_t now_ms = hf_clock_now_ms(clocks[i]);
        cr_assert(before_ms <= now_ms && now_ms <= libc_ms(ids[i]));
    }
}

Test(time, holds_lapse_on_the_system_clocks, .timeout = 60)
{
    const hf_clock clocks[] = {{0}, hf_clock_precise()};
    for (int i = 0; i < 2; i++) {
        open_table_on(1, clocks[i]);
        const uint64_t before_ms = hf_clock_now_ms(clocks[i]);
        ANSWERS(hf_table_claim(table, 0, ANN, 20), HF_OK);
        while (hf_table_claim(table, 0, BOB, UINT32_MAX) == HF_TAKEN) {
        }
        cr_assert(hf_clock_now_ms(clocks[i]) >= before_ms + 20);
        ANSWERS(hf_table_release(table, 0, BOB), HF_OK);
    }
}
