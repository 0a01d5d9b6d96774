/* What each call answers, and what it refuses. */
#include "table/fixture.h"

#include <string.h>

static void open_four_seats(void)
{
    open_table(4);
}

TestSuite(calls, .init = open_four_seats, .fini = close_table);

Test(calls, a_held_seat_is_taken_even_for_its_holder)
{
    ANSWERS(hf_table_claim(table, 0, ANN, TTL_MS), HF_OK);
    ANSWERS(hf_table_claim(table, 0, ANN, 2 * TTL_MS), HF_TAKEN);
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_TAKEN);
    ANSWERS(hf_table_block(table, 0), HF_TAKEN);
    ANSWERS(hf_table_cancel(table, 0, ANN), HF_NOT_SOLD);
    cr_assert(seat_is(0, HF_SEAT_HELD, ANN, TTL_MS));
    cr_assert(seat_is(1, HF_SEAT_FREE, 0, 0));
}

Test(calls, only_cancel_undoes_a_sale)
{
    bool repeat = true;
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_OK);
    ANSWERS(hf_table_confirm(table, 0, BOB, &repeat), HF_OK);
    cr_assert(!repeat);
    set_time(UINT64_C(1) << 50);
    ANSWERS(hf_table_confirm(table, 0, BOB, &repeat), HF_OK);
    cr_assert(repeat);
    ANSWERS(hf_table_release(table, 0, BOB), HF_ALREADY_SOLD);
    ANSWERS(hf_table_renew(table, 0, BOB, TTL_MS), HF_ALREADY_SOLD);
    ANSWERS(hf_table_claim(table, 0, ANN, TTL_MS), HF_TAKEN);
    ANSWERS(hf_table_block(table, 0), HF_TAKEN);
    ANSWERS(hf_table_unblock(table, 0), HF_OK);
    cr_assert(seat_is(0, HF_SEAT_SOLD, BOB, 0));
    ANSWERS(hf_table_cancel(table, 0, BOB), HF_OK);
    ANSWERS(hf_table_cancel(table, 0, BOB), HF_GONE);
    cr_assert(seat_is(0, HF_SEAT_FREE, 0, 0));
}

Test(calls, a_strangers_calls_are_gone_and_change_nothing)
{
    ANSWERS(hf_table_claim(table, 0, BOB, TTL_MS), HF_OK);
    ANSWERS(hf_table_claim(table, 1, BOB, TTL_MS), HF_OK);
    ANSWERS(hf_table_confirm(table, 1, BOB, NULL), HF_OK);
    ANSWERS(hf_table_block(table, 2), HF_OK);
    for (uint32_t seat = 0; seat < 4; seat++) {
        bool repeat = true;
        ANSWERS(hf_table_renew(table, seat, ANN, 2 * TTL_MS), HF_GONE);
        ANSWERS(hf_table_confirm(table, seat, ANN, &repeat), HF_GONE);
        ANSWERS(hf_table_release(table, seat, ANN), HF_GONE);
        ANSWERS(hf_table_cancel(table, seat, ANN), HF_GONE);
        cr_assert(repeat, "a refusal leaves its output alone");
    }
    cr_assert(seat_is(0, HF_SEAT_HELD, BOB, TTL_MS) && seat_is(1, HF_SEAT_SOLD, BOB, 0));
    cr_assert(seat_is(2, HF_SEAT_BLOCKED, 0, 0) && seat_is(3, HF_SEAT_FREE, 0, 0));
}

Test(calls, blocking_and_unblocking_can_be_repeated)
{
    ANSWERS(hf_table_block(table, 3), HF_OK);
    ANSWERS(hf_table_block(table, 3), HF_OK);
    ANSWERS(hf_table_claim(table, 3, ANN, TTL_MS), HF_TAKEN);
    ANSWERS(hf_table_unblock(table, 3), HF_OK);
    ANSWERS(hf_table_claim(table, 3, ANN, TTL_MS), HF_OK);
    ANSWERS(hf_table_unblock(table, 3), HF_OK);
    cr_assert(seat_is(3, HF_SEAT_HELD, ANN, TTL_MS));
}

static void holder_calls_are_invalid(hf_table *of, uint32_t seat, uint64_t holder)
{
    uint32_t won;
    ANSWERS(hf_table_claim(of, seat, holder, TTL_MS), HF_INVALID);
    ANSWERS(hf_table_claim_any(of, seat, 1, holder, TTL_MS, &won), HF_INVALID);
    ANSWERS(hf_table_renew(of, seat, holder, TTL_MS), HF_INVALID);
    ANSWERS(hf_table_confirm(of, seat, holder, NULL), HF_INVALID);
    ANSWERS(hf_table_release(of, seat, holder), HF_INVALID);
    ANSWERS(hf_table_cancel(of, seat, holder), HF_INVALID);
}

static void seat_calls_are_invalid(hf_table *of, uint32_t seat)
{
    hf_seat seen;
    holder_calls_are_invalid(of, seat, ANN);
    ANSWERS(hf_table_block(of, seat), HF_INVALID);
    ANSWERS(hf_table_unblock(of, seat), HF_INVALID);
    ANSWERS(hf_table_peek(of, seat, &seen), HF_INVALID);
}

Test(calls, a_holder_out_of_range_is_refused_not_truncated)
{
    ANSWERS(hf_table_claim(table, 0, ANN, TTL_MS), HF_OK);
    const uint64_t holders[] = {0, HF_HOLDER_MAX + 1, (1 << 24) + ANN, (1ULL << 32) + ANN, ~0ULL};
    for (size_t i = 0; i < sizeof holders / sizeof *holders; i++)
        holder_calls_are_invalid(table, 0, holders[i]);
    cr_assert(seat_is(0, HF_SEAT_HELD, ANN, TTL_MS));
}

Test(calls, bad_arguments_are_invalid)
{
    seat_calls_are_invalid(NULL, 0);
    seat_calls_are_invalid(table, 4);
    seat_calls_are_invalid(table, UINT32_MAX);
    ANSWERS(hf_table_claim(table, 0, ANN, 0), HF_INVALID);
    ANSWERS(hf_table_renew(table, 0, ANN, 0), HF_INVALID);
    ANSWERS(hf_table_peek(table, 0, NULL), HF_INVALID);
    cr_assert(hf_table_seat_count(table) == 4 && hf_table_seat_count(NULL) == 0);
}

Test(calls, creation_names_what_is_wrong)
{
    hf_table *none = NULL;
    hf_error error;
    ANSWERS(hf_table_create(NULL, &none, NULL), HF_INVALID);
    ANSWERS(hf_table_create(&(hf_table_options){.seats = 1}, NULL, NULL), HF_INVALID);
    ANSWERS(hf_table_create(&(hf_table_options){0}, &none, &error), HF_INVALID);
    cr_assert(strstr(error.message, "at least one seat") && !none);
}

Test(calls, a_table_takes_a_hundred_million_seats)
{
    const uint32_t seats = 100000000;
    uint32_t won = 0;
    open_table(seats);
    ANSWERS(hf_table_claim(table, seats - 1, ANN, TTL_MS), HF_OK);
    ANSWERS(hf_table_claim_any(table, seats - 2, 2, BOB, TTL_MS, &won), HF_OK);
    cr_assert(won == seats - 2 && seat_is(seats - 1, HF_SEAT_HELD, ANN, TTL_MS));
    ANSWERS(hf_table_claim(table, seats, ANN, TTL_MS), HF_INVALID);
}
