#include "report/spread.h"

#include <math.h>

#define WANTED_CONFIDENCE 0.95

typedef struct interval_choice {
    uint32_t dropped; /* rounds left out at each end */
    double confidence;
} interval_choice;

/* Each round falls below the true median with a chance of one half. The interval misses that median
 * if at most `dropped` rounds fall below it, or at most so many above: two binomial tails. */
static interval_choice choose_interval(uint32_t rounds)
{
    double chance = pow(0.5, rounds), tail = chance;
    interval_choice choice = {0, 1 - 2 * tail};
    for (uint32_t dropped = 1; dropped < rounds / 2; dropped++) {
        chance *= (double)(rounds - dropped + 1) / dropped;
        tail += chance;
        if (1 - 2 * tail < WANTED_CONFIDENCE)
            break;
        choice = (interval_choice){dropped, 1 - 2 * tail};
    }
    return choice;
}

double confidence_of(uint32_t rounds)
{
    return choose_interval(rounds).confidence;
}

spread spread_of_ratio(const cell *above, const cell *below, metric m)
{
    double sorted[MAX_REPEATS];
    uint32_t count = 0;
    for (uint32_t round = 0; round < above->round_count; round++) {
        const double value = above->rounds[round][m] / (below ? below->rounds[round][m] : 1);
        if (isnan(value))
            continue;
        uint32_t at = count++;
        for (; at > 0 && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    if (!count)
        return (spread){0, NAN, NAN, NAN, NAN, NAN};
    const uint32_t dropped = choose_interval(count).dropped;
    return (spread){.rounds = count,
                    .median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
                    .min = sorted[0],
                    .max = sorted[count - 1],
                    .low = sorted[dropped],
                    .high = sorted[count - 1 - dropped]};
}

spread spread_of(const cell *c, metric m)
{
    return spread_of_ratio(c, NULL, m);
}

uint32_t saturated_rounds(const cell *c)
{
    uint32_t saturated = 0;
    for (uint32_t round = 0; round < c->round_count; round++)
        saturated += c->rounds[round][METRIC_SATURATED] == 1;
    return saturated;
}
