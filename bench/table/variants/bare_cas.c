/* The physical limit: an array of words and a compare-and-swap loop, with nothing checked. */
#include "table/rules.h"

#include <stdlib.h>

ALWAYS_INLINE hf_status apply(void *store, uint32_t seat, seat_call *call)
{
    _Atomic uint64_t *word = (_Atomic uint64_t *)store + seat;
    uint64_t seen = atomic_load_explicit(word, memory_order_acquire);
    for (;;) {
        uint64_t next = seen;
        const hf_status status = decide(call, &next);
        if (next == seen || atomic_compare_exchange_weak_explicit(
                                word, &seen, next, memory_order_acq_rel, memory_order_acquire))
            return status;
    }
}

DEFINE_TABLE_CALLS(apply);

static void *create(const void *options)
{
    return bench_allocate(seats_in(options), sizeof(_Atomic uint64_t));
}

static const variant bare_cas = {
    .name = "bare-cas",
    .summary = "a bare compare-and-swap loop: the physical limit",
    .family = FAMILY_TABLE,
    .calls = &apply_calls,
    .features = FEATURE_EXPIRY,
    .baseline = true,
    .create = create,
    .destroy = free,
};
REGISTER_VARIANT(bare_cas)
