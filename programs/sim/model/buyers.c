#include "model/buyers.h"

#include "common/random.h"
#include "support/fail.h"

#include <math.h>
#include <stdlib.h>

/* Log-normal, by the Box-Muller transform. */
static double draw_checkout_ms(const scenario *s, uint64_t *random)
{
    const double radius = sqrt(-2 * log(random_fraction(random)));
    const double normal = radius * cos(2 * M_PI * random_fraction(random));
    return s->checkout_median_ms * exp(s->checkout_sigma * normal);
}

static uint16_t draw_party(const scenario *s, uint32_t largest, uint64_t *random)
{
    double total = 0;
    for (uint32_t size = 1; size <= largest; size++)
        total += s->party_weights[size];
    double left = total * random_fraction(random);
    uint16_t size = 1;
    for (; size < largest && left >= s->party_weights[size]; size++)
        left -= s->party_weights[size];
    return size;
}

buyer *buyers_draw(const scenario *s)
{
    buyer *buyers = require_memory(calloc(s->buyers, sizeof *buyers));
    uint64_t random = s->seed;
    const uint32_t largest = scenario_largest_party(s);
    const double mean_ms = s->arrival_mean_ms;
    const double share_in_time = -expm1(-(double)s->duration_ms / mean_ms);
    double share_to_come = 1;
    for (uint32_t i = 0; i < s->buyers; i++) {
        /* Arrivals are drawn already sorted. If U is uniform, U^(1/n) is distributed as the largest
         * of n uniform draws, so this product runs down through a sorted uniform sample. The
         * inverse of the exponential distribution, cut off at the close, turns each value into a
         * time. */
        share_to_come *= pow(random_fraction(&random), 1.0 / (s->buyers - i));
        const double arrives_ms = -mean_ms * log1p(-(1 - share_to_come) * share_in_time);
        const double checkout_ms = draw_checkout_ms(s, &random);
        const double progress = random_fraction(&random);
        buyer *b = &buyers[i];
        b->arrives_ms = (uint32_t)fmin(arrives_ms, s->duration_ms - 1);
        b->walks_away = random_fraction(&random) < s->abandon;
        b->stays_ms = (uint32_t)fmin(checkout_ms * (b->walks_away ? progress : 1), s->duration_ms);
        b->party = draw_party(s, largest, &random);
    }
    return buyers;
}
