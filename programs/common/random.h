/* A seeded pseudo-random generator, SplitMix64. It is predictable: never use it for secrets.
 *
 * The state is one uint64_t that the caller owns, and any value is a good seed. Give each thread a
 * state of its own. The sequence must never change, because the simulator promises the same results
 * from the same --seed.
 */
#ifndef COMMON_RANDOM_H
#define COMMON_RANDOM_H

#include <stdint.h>

/* Scrambles the bits of `x`. Distinct inputs give distinct outputs. Use it to derive unrelated
 * seeds from one seed and a thread's number. */
static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static inline uint64_t random_next(uint64_t *state)
{
    return random_mix(*state += UINT64_C(0x9e3779b97f4a7c15));
}

/* From 0 to bound - 1, or 0 if `bound` is 0. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    return (uint32_t)((random_next(state) >> 32) * bound >> 32);
}

/* Uniform, and strictly between 0 and 1, so that its logarithm is finite. */
static inline double random_fraction(uint64_t *state)
{
    return ((double)(random_next(state) >> 12) + 0.5) * 0x1p-52;
}

#endif
