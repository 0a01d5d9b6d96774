#include "driver/picks.h"

#include "common/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_PICKS = 1 << 18,
    LEAST_PICKS_A_CHOICE = 3, /* so that an even series leaves out few of the choices */
};

static struct series {
    uint64_t seed;
    uint32_t choices;
    double skew;
    uint32_t length; /* a power of two */
    uint32_t *picks;
} last;

/* Inverts the continuous form of Zipf's distribution at `fraction`. */
static uint32_t zipf_pick(uint32_t choices, double skew, double fraction)
{
    const double power = 1 - skew, top = choices + 1.0;
    const double rank =
        power == 0 ? pow(top, fraction) : pow(1 + fraction * (pow(top, power) - 1), 1 / power);
    return (uint32_t)fmin(fmax(rank - 1, 0), choices - 1);
}

static void draw_series(uint64_t seed, uint32_t choices, double skew)
{
    picks_destroy();
    last = (struct series){.seed = seed, .choices = choices, .skew = skew, .length = LEAST_PICKS};
    while (last.length / LEAST_PICKS_A_CHOICE < choices)
        last.length *= 2;
    last.picks = bench_allocate(last.length, sizeof *last.picks);
    for (uint32_t i = 0; i < last.length; i++)
        last.picks[i] = skew > 0 ? zipf_pick(choices, skew, random_fraction(&seed))
                                 : random_below(&seed, choices);
}

void picks_draw(trial *t, uint32_t choices, double skew)
{
    if (!last.picks || last.seed != t->seed || last.choices != choices || last.skew != skew)
        draw_series(t->seed, choices, skew);
    for (worker *w = t->workers; w <= t->main_worker; w++) {
        w->picks = last.picks;
        w->pick_mask = last.length - 1;
        w->next_pick = (uint32_t)((uint64_t)last.length * w->index / t->threads);
    }
}

void picks_draw_seats(trial *t, uint32_t block)
{
    const uint32_t blocks = (uint32_t)t->point.at[AXIS_SEATS] / block;
    picks_draw(t, blocks ? blocks : 1, t->point.at[AXIS_SKEW]);
}

void picks_destroy(void)
{
    free(last.picks);
    last.picks = NULL;
}
