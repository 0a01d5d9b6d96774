/* Random choices, drawn before the timing starts so that a timed step only reads the next one. */
#ifndef BENCH_DRIVER_PICKS_H
#define BENCH_DRIVER_PICKS_H

#include "driver/trial.h"

/* For `prepare`: gives every worker an endless series of numbers below `choices`. They follow
 * Zipf's law with the exponent `skew`, so 0 is the most popular; with a skew of 0 all are equally
 * likely. The workers share one cyclic series, and start evenly spread around it. */
void picks_draw(trial *t, uint32_t choices, double skew);

/* The same for the trial's seats in play and skew, over blocks of `block` adjacent seats. There is
 * always at least one block. */
void picks_draw_seats(trial *t, uint32_t block);

/* Frees the last series, which is kept because rivals run back to back on the same one. */
void picks_destroy(void);

ALWAYS_INLINE uint32_t next_pick(worker *w)
{
    return w->picks[w->next_pick++ & w->pick_mask];
}

#endif
