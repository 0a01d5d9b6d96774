#include "crowd.h"

#include "fail.h"

#include <math.h>
#include <stdlib.h>

/* SplitMix64, scaled to lie strictly between 0 and 1. */
static double uniform(uint64_t *state)
{
    uint64_t x = *state += 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return ((double)((x ^ x >> 31) >> 12) + 0.5) * 0x1p-52;
}

/* Log-normal, by the Box-Muller transform. */
static double draw_checkout_ms(const scenario *s, uint64_t *random)
{
    const double radius = sqrt(-2 * log(uniform(random)));
    const double normal = radius * cos(2 * M_PI * uniform(random));
    return s->checkout_median_ms * exp(s->checkout_sigma * normal);
}

static uint16_t draw_party(const scenario *s, uint32_t largest, uint64_t *random)
{
    double total = 0;
    for (uint32_t size = 1; size <= largest; size++)
        total += s->party_weights[size];
    double left = total * uniform(random);
    uint16_t size = 1;
    for (; size < largest && left >= s->party_weights[size]; size++)
        left -= s->party_weights[size];
    return size;
}

buyer *crowd_draw(const scenario *s)
{
    buyer *crowd = require_memory(calloc(s->buyers, sizeof *crowd));
    uint64_t random = s->seed;
    const uint32_t largest = scenario_largest_party(s);
    const double mean_ms = s->arrival_mean_ms;
    const double share_in_time = -expm1(-(double)s->duration_ms / mean_ms);
    double share_to_come = 1;
    for (uint32_t i = 0; i < s->buyers; i++) {
        /* The largest of n uniform draws is U^(1/n), which yields the sample already sorted. The
         * inverse of the exponential distribution, cut off at the close, turns it into times. */
        share_to_come *= pow(uniform(&random), 1.0 / (s->buyers - i));
        const double arrives_ms = -mean_ms * log1p(-(1 - share_to_come) * share_in_time);
        const double checkout_ms = draw_checkout_ms(s, &random);
        const double progress = uniform(&random);
        buyer *b = &crowd[i];
        b->arrives_ms = (uint32_t)fmin(arrives_ms, s->duration_ms - 1);
        b->walks_away = uniform(&random) < s->abandon;
        b->stays_ms = (uint32_t)fmin(checkout_ms * (b->walks_away ? progress : 1), s->duration_ms);
        b->party = draw_party(s, largest, &random);
    }
    return crowd;
}
