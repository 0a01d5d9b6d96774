#include "driver/histogram.h"

enum {
    STEPS = 1 << HISTOGRAM_STEP_BITS
};

static uint32_t bucket_of(uint64_t ns)
{
    const uint32_t shift = 63 - HISTOGRAM_STEP_BITS - (uint32_t)__builtin_clzll(ns | STEPS);
    return shift * STEPS + (uint32_t)(ns >> shift);
}

static uint64_t top_of(uint32_t bucket)
{
    const uint32_t shift = bucket < STEPS ? 0 : bucket / STEPS - 1;
    return ((uint64_t)(bucket - shift * STEPS + 1) << shift) - 1;
}

void histogram_add(histogram *h, uint64_t ns)
{
    h->counts[bucket_of(ns)]++;
    h->total++;
    if (ns > h->max_ns)
        h->max_ns = ns;
}

void histogram_merge(histogram *into, const histogram *from)
{
    for (uint32_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        into->counts[bucket] += from->counts[bucket];
    into->total += from->total;
    if (from->max_ns > into->max_ns)
        into->max_ns = from->max_ns;
}

uint64_t histogram_quantile_ns(const histogram *h, double fraction)
{
    uint64_t seen = 0;
    for (uint32_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        seen += h->counts[bucket];
        if ((double)seen >= fraction * (double)h->total)
            return top_of(bucket) < h->max_ns ? top_of(bucket) : h->max_ns;
    }
    return h->max_ns;
}
