/* Latencies, counted in buckets that are at most 3% wide. */
#ifndef BENCH_DRIVER_HISTOGRAM_H
#define BENCH_DRIVER_HISTOGRAM_H

#include <stdint.h>

enum {
    HISTOGRAM_STEP_BITS = 5,
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_STEP_BITS + 1) << HISTOGRAM_STEP_BITS,
};

typedef struct histogram {
    uint64_t total;
    uint64_t max_ns;
    uint64_t counts[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *h, uint64_t ns);
void histogram_merge(histogram *into, const histogram *from);

/* The top of the bucket in which `fraction` of the latencies is reached. */
uint64_t histogram_quantile_ns(const histogram *h, double fraction);

#endif
