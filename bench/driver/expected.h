/* The check after a run: the inventory must be exactly what the threads were told. */
#ifndef BENCH_DRIVER_EXPECTED_H
#define BENCH_DRIVER_EXPECTED_H

#include "driver/trial.h"

ALWAYS_INLINE uint32_t holder_of(const worker *w)
{
    return w->index + 1;
}

/* Records that the worker keeps a seat, held or sold, to the end of the run. */
ALWAYS_INLINE void expect_seat(worker *w, uint32_t seat, hf_seat_state state)
{
    const uint64_t bit = UINT64_C(1) << seat % 64;
    if (UNLIKELY((w->held[seat / 64] | w->sold[seat / 64]) & bit))
        bench_fail("mismatch: seat %u was granted twice to holder %u", seat, holder_of(w));
    (state == HF_SEAT_SOLD ? w->sold : w->held)[seat / 64] |= bit;
}

ALWAYS_INLINE void expect_refunded(worker *w, uint32_t seat)
{
    w->sold[seat / 64] &= ~(UINT64_C(1) << seat % 64);
}

/* Fails the benchmark if a call on stock that the worker was granted is refused. */
ALWAYS_INLINE void expect_accepted(const worker *w, hf_status status, const char *call)
{
    if (UNLIKELY(status != HF_OK))
        bench_fail("mismatch: holder %u was granted stock, but its %s got %s", holder_of(w), call,
                   hf_status_name(status));
}

/* Compares what all workers recorded with the store's hf_seat_state for each seat and, unless
 * `holders` is NULL, with the seat's holder. */
void check_expected_seats(const trial *t, const uint8_t *states, const uint32_t *holders);

#endif
