/* Wrong on purpose, to show the check failing: it reads, decides and writes with no guard. */
#include "table/rules.h"

#include <stdlib.h>

/* Stands for the trip to a database between a SELECT and its UPDATE. */
#define ROUND_TRIP_NS (50 * NS_PER_US)

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    _Atomic uint64_t *word = (_Atomic uint64_t *)store + seat;
    const uint64_t seen = atomic_load(word);
    uint64_t next = seen;
    const hf_status status = decide(call, &next);
    if (next != seen) {
        sleep_ns(ROUND_TRIP_NS);
        atomic_store(word, next);
    }
    return status;
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    return bench_allocate(seats_in(options), sizeof(_Atomic uint64_t));
}

static const variant unguarded = {
    .name = "unguarded",
    .summary = "no guard at all: shows the check failing",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .on_request = true,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(unguarded)
