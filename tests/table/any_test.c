/* claim_any. */
#include "table/fixture.h"

#include <pthread.h>

enum {
    SEATS = 200
};

TestSuite(any, .fini = close_table);

/* Held with one millisecond to go, sold and blocked, by turns. */
static void take(uint32_t seat)
{
    if (seat % 3 == 0) {
        ANSWERS(hf_table_block(table, seat), HF_OK);
        return;
    }
    ANSWERS(hf_table_claim(table, seat, ANN, TTL_MS + 1), HF_OK);
    if (seat % 3 == 1)
        ANSWERS(hf_table_confirm(table, seat, ANN, NULL), HF_OK);
}

Test(any, the_last_free_or_lapsed_seat_is_found_wherever_it_is)
{
    for (uint32_t run = 0; run < 2 * SEATS; run++) {
        const uint32_t last = run / 2;
        open_table(SEATS + 2);
        for (uint32_t seat = 0; seat < SEATS; seat++)
            if (seat != last)
                take(1 + seat);
        if (run % 2)
            ANSWERS(hf_table_claim(table, 1 + last, BOB, TTL_MS), HF_OK);
        set_time(TTL_MS);

        uint32_t won = 0;
        ANSWERS(hf_table_claim_any(table, 1, SEATS, 7, TTL_MS, &won), HF_OK);
        ANSWERS(hf_table_claim_any(table, 1, SEATS, 8, TTL_MS, &won), HF_SOLD_OUT);
        cr_assert(won == 1 + last && seat_is(won, HF_SEAT_HELD, 7, TTL_MS));
    }
}

static void *claim_one(void *won)
{
    (void)hf_table_claim_any(table, 0, 1 << 20, *(uint32_t *)won, TTL_MS, won);
    return NULL;
}

Test(any, threads_start_far_apart)
{
    open_table(1 << 20);
    uint32_t sixteenths = 0;
    for (uint32_t holder = 1; holder <= 64; holder++) {
        uint32_t won = holder;
        pthread_t thread;
        cr_assert(pthread_create(&thread, NULL, claim_one, &won) == 0);
        cr_assert(pthread_join(thread, NULL) == 0);
        cr_assert(seat_is(won, HF_SEAT_HELD, holder, TTL_MS));
        sixteenths |= 1U << (won >> 16);
    }
    cr_assert(__builtin_popcount(sixteenths) >= 8);
}

Test(any, a_range_must_be_within_the_table_and_not_empty)
{
    uint32_t won = 77;
    open_table(SEATS);
    ANSWERS(hf_table_claim_any(table, 0, 0, ANN, TTL_MS, &won), HF_INVALID);
    ANSWERS(hf_table_claim_any(table, 1, SEATS, ANN, TTL_MS, &won), HF_INVALID);
    ANSWERS(hf_table_claim_any(table, 2, UINT32_MAX, ANN, TTL_MS, &won), HF_INVALID);
    ANSWERS(hf_table_claim_any(table, 0, SEATS, ANN, 0, &won), HF_INVALID);
    ANSWERS(hf_table_claim_any(table, 0, SEATS, ANN, TTL_MS, NULL), HF_INVALID);
    cr_assert(won == 77);
}
